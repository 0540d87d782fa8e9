"""The second step of reading: neighbouring pieces join into one expression."""

from collections.abc import Iterator

import msgspec

from dialogue_manager.acts import Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.times.days import DAY_FIELDS, NAMED_DAY
from dialogue_manager.language.times.lexicon import Word
from dialogue_manager.language.times.pieces import Option, Piece
from dialogue_manager.language.times.resolving import Resolver, When
from dialogue_manager.language.times.schema import Fields

MAX_GAP = 4  # words between two pieces, or before the first
MAX_READINGS = 4


class _Draft(msgspec.Struct, frozen=True, gc=False):
    """An expression so far. `last` is the other end of a range; a draft is dropped unless both its edges are firm."""

    first: Fields
    last: Fields | None
    firm_start: bool
    firm_end: bool
    bare: bool = False  # so far a single doubtful piece


class Joiner:
    """Reads the pieces of one sentence."""

    def __init__(self, words: list[Word], origins: list[int], focus: Focus, past: bool) -> None:
        self._words, self._origins, self._focus = words, origins, focus
        self._resolver = Resolver(focus, past)
        self._moving = min([at for at, word in enumerate(words) if "moving" in word.classes], default=len(words))

    def whens(self, pieces: list[Piece]) -> Iterator[When]:
        index = floor = 0
        while index < len(pieces):
            start = pieces[index].start
            count, drafts = self._chain(pieces, index)
            index += count
            end = pieces[index - 1].end
            if drafts and self._origins[start] >= floor and self._whole(start, end):
                start = self._with_leads(start, floor, drafts[0])
                if readings := self._readings(drafts, start):
                    floor = self._origins[end - 1] + 1
                    yield When(self._origins[start], floor, readings)

    def _chain(self, pieces: list[Piece], index: int) -> tuple[int, list[_Draft]]:
        """How many pieces from `index` on form the longest firm expression, and its drafts."""
        piece = pieces[index]
        opened = not self._words[piece.start - 1].classes.isdisjoint(("edge", "opener"))
        drafts = [
            _Draft(*_ends(option.fields), opened or not option.doubtful, self._firm(option, piece), option.doubtful)
            for option in piece.options
        ]
        count, best = 0, (1, list[_Draft]())
        while drafts:
            count += 1
            if firm := [draft for draft in drafts if draft.firm_start and draft.firm_end]:
                best = count, firm
            if index + count == len(pieces):
                break
            drafts = self._extended(drafts, pieces[index + count - 1], pieces[index + count])
        return best

    def _extended(self, drafts: list[_Draft], previous: Piece, piece: Piece) -> list[_Draft]:
        if piece.start - previous.end > MAX_GAP:
            return []
        gap = self._words[previous.end : piece.start]
        comma = any(word.text == "," for word in gap)
        link = next((word for word in gap if "to" in word.classes or "and" in word.classes), None)
        joins = all("lead" in word.classes or "glue" in word.classes or "from" in word.classes for word in gap)
        ranges = link is not None and not comma and self._is_range(link, gap, previous)
        extended: list[_Draft] = []
        for draft in drafts:
            new = [self._ranged(draft, option) for option in piece.options] if ranges else []
            if joins and not any(new):
                new = [self._joined(draft, option, piece, comma) for option in piece.options]
            extended += filter(None, new)
        return extended[:MAX_READINGS]

    def _is_range(self, link: Word, gap: list[Word], previous: Piece) -> bool:
        if self._moving < previous.start:
            return False  # "move it from Monday to Tuesday" is no range
        if any(word is not link and word.classes.isdisjoint(("lead", "until")) for word in gap):
            return False
        if "to" not in link.classes:
            return any("between" in word.classes for word in self._before(previous.start, 2 * MAX_GAP))
        return link.text == "-" or all(word.text != link.text for word in self._before(previous.start, 1))

    def _before(self, start: int, count: int) -> list[Word]:
        return self._words[max(start - count, 0) : start]

    def _ranged(self, draft: _Draft, option: Option) -> _Draft | None:
        first, last = draft.first, _ends(option.fields)[0]
        both_days = not NAMED_DAY.isdisjoint(first) and not NAMED_DAY.isdisjoint(last)
        if draft.last is not None or not (both_days or ("hour" in first and "hour" in last)):
            return None
        if option.doubtful and both_days and "weekday" not in last and ("day" not in first or "hour" in first):
            return None
        return _Draft(first, last, True, True) if first != last or not option.doubtful else None

    def _joined(self, draft: _Draft, option: Option, piece: Piece, comma: bool) -> _Draft | None:
        more, until = _ends(option.fields)
        so_far = draft.first if draft.last is None else draft.last
        if not so_far.keys().isdisjoint(more) or (until and draft.last is not None):
            return None
        if option.doubtful and (draft.bare or ("day" in more and "weekday" not in so_far)):
            return None
        fields = so_far | more
        if not DAY_FIELDS.isdisjoint(more):
            if draft.last is not None and DAY_FIELDS.isdisjoint(so_far) and not DAY_FIELDS.isdisjoint(draft.first):
                return None
            if not DAY_FIELDS.isdisjoint(so_far) and not self._same_day(so_far, more, comma or option.doubtful):
                return None
        if "hour" in fields and "same_time" in fields:
            return None
        settles = "hour" in so_far and ("half" in more or "part" in more)
        firm = draft.firm_start or settles, self._firm(option, piece)
        return _Draft(fields, until, *firm) if draft.last is None else _Draft(draft.first, fields, *firm)

    def _same_day(self, one: Fields, other: Fields, strict: bool) -> bool:
        """Whether two pieces describe one day, as in "tomorrow, Friday", or two, as in "not tomorrow, Friday"."""
        if "unit" in one or "unit" in other:
            return not strict
        if NAMED_DAY.isdisjoint(one) or NAMED_DAY.isdisjoint(other):
            return "offset" not in one and "offset" not in other
        both = one | other
        if not strict and "agrees" not in both and NAMED_DAY & both.keys() == {"weekday", "day"}:
            return True
        if "weekday" in other:
            one, other = other, one
        days = self._resolver.days(other)
        if "weekday" in one and "day" not in one:
            return any(day.weekday() == one["weekday"] for day, _ in days)
        return days == self._resolver.days(one)

    def _firm(self, option: Option, piece: Piece) -> bool:
        return not option.doubtful or not self._words[piece.end].classes.isdisjoint(("edge", "follower"))

    def _whole(self, start: int, end: int) -> bool:
        """Whether the words are more than a part of some digit group, such as a telephone number."""
        origins, words = self._origins, self._words
        cut_start = start > 0 and origins[start - 1] == origins[start] and not words[start - 1].text.isalpha()
        cut_end = end < len(origins) and origins[end] == origins[end - 1] and words[end - 1].text.isdecimal()
        return not cut_start and not cut_end

    def _with_leads(self, start: int, floor: int, draft: _Draft) -> int:
        leads = ("lead",) if draft.last is None else ("lead", "from")
        least = max(start - MAX_GAP, 0)
        while start > least and self._origins[start - 1] >= floor:
            classes = self._words[start - 1].classes
            if classes.isdisjoint(leads) and ("hour" not in draft.first or classes.isdisjoint(("until", "hour_lead"))):
                break
            start -= 1
        return start

    def _readings(self, drafts: list[_Draft], start: int) -> tuple[Slots, ...]:
        if len(drafts) > 1 and any(act.slots and act.slots.get("topic") == "date" for act in self._focus.previous):
            drafts = sorted(drafts, key=lambda draft: "day" not in draft.first)
        readings: list[Slots] = []
        for draft in drafts:
            for slots in self._resolver.slots(draft.first, draft.last or {}):
                if "until" in self._words[start].classes and slots.keys() == {"time"}:
                    readings.append({"end_time": slots["time"]})
                if slots and slots not in readings:
                    readings.append(slots)
        return tuple(readings[:MAX_READINGS])


def _ends(fields: Fields) -> tuple[Fields, Fields | None]:
    """A piece's fields with "330" unpacked, and the other end if the piece is a range itself."""
    if "packed" not in fields and "until" not in fields:
        return fields, None
    fields = dict(fields)
    if "packed" in fields:
        fields["hour"], fields["minute"] = divmod(fields.pop("packed"), 100)
    return fields, {"hour": fields.pop("until")} if "until" in fields else None
