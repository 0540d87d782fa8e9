"""Dividing one time expression among its slots: "on Friday from two to four" has a date, a time and an end time."""

import datetime
from collections.abc import Callable, Iterator
from functools import lru_cache

from dialogue_manager.acts import Slots
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.templates import expand
from dialogue_manager.language.times.schema import TimesFile
from dialogue_manager.language.tokens import unaccented
from personas.files import checked, read_toml
from personas.spans import minutes

DAY_SLOTS = ("date", "end_date")
LINKS = ("to", "and")  # word classes of times.toml
EDGES = ("lead", "glue", "from", "between", "until", *LINKS)
DIAL = 12 * 60  # minutes
SHARED_WORDS = 2  # "tonight" and "this evening" state a day and a part of it with the same words
CACHED = 20_000
ANY_DAY = datetime.date(2027, 3, 1)

Tokens = tuple[str, ...]
Value = tuple[tuple[str, str], ...]  # slots, as a key


class TimeDivider:
    """A cut is made only where each side, read alone, still means its own slots."""

    def __init__(self, pack: Pack) -> None:
        self._times = pack.times
        path = pack.files("times.toml")[-1]
        classes = checked(read_toml(path), TimesFile, path).words
        self._links, self._edges = (
            {unaccented(word) for name in names if name in classes for word in expand(classes[name])}
            for names in (LINKS, EDGES)
        )
        self._core = lru_cache(CACHED)(self._without_edges)
        self._means_clock = lru_cache(CACHED)(self._means_on_any_day)

    def divide(
        self, tokens: Tokens, words: range, slots: Slots, focus: Focus, past: bool
    ) -> Iterator[tuple[str, range]]:
        """The tokens of each slot that can be told apart, given that `words` together mean `slots`."""
        day = {name: value for name, value in slots.items() if name in DAY_SLOTS}
        clock = {name: value for name, value in slots.items() if name not in day}
        if not (core := self._trimmed(tokens, words)) or not slots:
            return

        def means(some: range, value: Slots, with_part: bool = False) -> bool:
            own = tokens[some.start : some.stop]
            if "date" in value:
                return self._means(own, value, focus, past, with_part)
            return self._means_clock(own, tuple(value.items()))

        if day and clock:
            halves = [(words[:cut], words[cut:]) for cut in range(1, len(words))]
            for day_words, clock_words in sorted([*halves, *[pair[::-1] for pair in halves]], key=lambda x: len(x[0])):
                if means(clock_words, clock) and means(day_words, day, "time" in clock):
                    yield from self.divide(tokens, day_words, day, focus, past)
                    yield from self.divide(tokens, clock_words, clock, focus, past)
                    return
            if len(core) <= SHARED_WORDS and slots.keys() == {"date", "part"}:
                yield from ((name, core) for name in slots)
        elif len(slots) > 1:
            yield from self._ends(tokens, core, slots, means)
        elif clock:
            yield next(iter(clock)), core
        else:  # "in three days" needs its first word, and "on Friday" does not
            *shorter, whole = [range(start, core.stop) for start in range(core.start, words.start - 1, -1)]
            yield next(iter(day)), next((some for some in shorter if means(some, day, True)), whole)

    def _ends(
        self, tokens: Tokens, words: range, slots: Slots, means: Callable[[range, Slots], bool]
    ) -> Iterator[tuple[str, range]]:
        """The two ends of a range. The second is read without the first, which may lend it a month or a week."""
        name = min(slots, key=len)
        if slots.keys() != {name, f"end_{name}"}:
            return
        links = [index for index in words if unaccented(tokens[index]) in self._links]
        if len(links) > 1:
            links = [
                link
                for link in links
                if means(range(words.start, link), {name: slots[name]})
                and means(range(link + 1, words.stop), {name: slots[f"end_{name}"]})
            ]
        if len(links) == 1:
            yield name, self._trimmed(tokens, range(words.start, links[0]))
            yield f"end_{name}", self._trimmed(tokens, range(links[0], words.stop))

    def _means(self, tokens: Tokens, slots: Slots, focus: Focus, past: bool, with_part: bool) -> bool:
        """`with_part` lets the words name a part of the day too, as in "this afternoon" before "at three"."""
        core, wanted = self._core(tokens), _on_a_dial(slots)
        return bool(core) and any(
            _on_a_dial({name: value for name, value in reading.items() if name != "part" or not with_part}) == wanted
            for when in self._times.find(tokens, focus, past)
            if when.start <= core.start and when.end >= core.stop
            for reading in when.readings
        )

    def _means_on_any_day(self, tokens: Tokens, clock: Value) -> bool:
        """Hours do not depend on the day, so the answer can be kept. The focus is there for "the same time"."""
        slots = dict(clock)
        return self._means(tokens, slots, Focus(ANY_DAY, ANY_DAY.isoformat(), time=slots.get("time")), False, False)

    def _without_edges(self, tokens: Tokens) -> range:
        kept = [index for index, token in enumerate(tokens) if unaccented(token) not in self._edges]
        return range(kept[0], kept[-1] + 1) if kept else range(0)

    def _trimmed(self, tokens: Tokens, words: range) -> range:
        core = self._core(tokens[words.start : words.stop])
        return words[core.start : core.stop]


def _on_a_dial(slots: Slots) -> Slots:
    """Clock times without their half of the day, which other words may have given."""
    return {name: minutes(value) % DIAL if name.endswith("time") else value for name, value in slots.items()}
