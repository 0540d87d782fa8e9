"""Slots into words. A phrase is a form filled with a day phrase and a clock phrase, which are cached apart."""

import functools
import itertools
import re
from bisect import bisect
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from random import Random

from dialogue_manager.focus import Focus
from dialogue_manager.language.templates import expand
from dialogue_manager.language.times import hours
from dialogue_manager.language.times.days import FAR_DAYS, monday_of
from dialogue_manager.language.times.schema import Fields, TimesFile, Wording
from personas.files import InputError

CACHED_SIDES = 30_000

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_DAY_FACTS = frozenset({"dates", "offset", "ago", "weekday", "day", "month", "year", "week", "focus", "far", "past"})
_CLOCK_FACTS = frozenset({"times", "part", "hour", "hour12", "next12", "minute", "before", "length"})

Weighted = list[tuple[str, float]]


class _Words(dict[str, str]):
    """The words for the facts of one day or one clock time, by placeholder."""

    __slots__ = ("end", "facts", "grammar")

    def __init__(self, grammar: _Grammar, facts: Fields, end: Fields) -> None:
        self.grammar, self.facts, self.end = grammar, facts, end

    def __missing__(self, name: str) -> str:
        facts = self.end if name.startswith("end.") else self.facts
        word = self[name] = self.grammar.word(name.removeprefix("end."), facts)
        return word


class _Side(dict[str, tuple[list[str], list[float]]]):
    """For one day or one clock time, each symbol's phrases and the bounds between their shares of [0, 1)."""

    __slots__ = ("allowed", "end_allowed", "forms", "words")

    def __init__(self, grammar: _Grammar, facts: Fields, end: Fields) -> None:
        self.words = _Words(grammar, facts, end)
        self.allowed = grammar.allowed(facts)
        self.end_allowed = self.allowed if end is facts else grammar.allowed(end)
        self.forms = self.allowed & ((1 << len(grammar.forms)) - 1)

    def __missing__(self, symbol: str) -> tuple[list[str], list[float]]:
        words = self.words
        try:
            templates, bounds = words.grammar.templates(symbol, self.allowed, self.end_allowed)
        except InputError as error:
            raise InputError(f"{error} {words.facts}") from error
        self[symbol] = entry = words.grammar.agreeing([template % words for template in templates]), bounds
        return entry


class _Grammar:
    """The wordings of days, or of clock times. A set of them is a bit mask, in which the forms come first.

    Most days allow the same wordings as many others, so each set is expanded once, into templates for the days' words.
    """

    def __init__(self, file: TimesFile, name: str, facts: frozenset[str]) -> None:
        self.forms = (*file.say.adverbial, *file.say.bare)
        self.symbols = file.say.day if name == "day" else file.say.clock
        self._name, self._facts, self._agreement = name, facts, file.say.agreement
        self._words = {
            kind: {value: expand(pattern)[0] for value, pattern in file.valued(kind).items()} for kind in file.values
        }
        self._disagreement = re.compile("|".join(rf"\b{re.escape(text)}\b" for text in self._agreement) or "(?!)")
        for symbol in self.symbols:
            self._check(symbol, ())
        self._wordings = [("", form) for form in self.forms]
        self._wordings += [(symbol, wording) for symbol, wordings in self.symbols.items() for wording in wordings]
        self._allowed_by = functools.lru_cache(CACHED_SIDES)(self._permitted)
        self.templates = functools.lru_cache(CACHED_SIDES)(self._templates)

    def allowed(self, facts: Fields) -> int:
        """The wordings whose conditions hold."""
        mask = -1
        for name in self._facts:
            mask &= self._allowed_by(name, facts.get(name))
        return mask

    def word(self, name: str, facts: Fields) -> str:
        fact, _, kind = name.partition(":")
        if fact not in facts:
            raise InputError(f"say.{self._name}: {{{name}}} is used where there is no {fact}")
        return self._words.get(kind or fact, {}).get(facts[fact], str(facts[fact]))

    def agreeing(self, texts: list[str]) -> list[str]:
        if not self._agreement:
            return texts
        return [self._disagreement.sub(lambda match: self._agreement[match[0]], text) for text in texts]

    def _permitted(self, name: str, value: int | None) -> int:
        mask = 0
        for bit, (_, wording) in enumerate(self._wordings):
            wanted = wording.when.get(name)
            low, high = (wanted, wanted) if wanted is None or isinstance(wanted, int) else wanted
            if low is None or high is None or (value is not None and low <= value <= high):
                mask |= 1 << bit
        return mask

    def _templates(self, symbol: str, allowed: int, end_allowed: int) -> tuple[list[str], list[float]]:
        phrases = self._expanded(symbol, allowed, end_allowed, "")
        return [text for text, _ in phrases], _bounds(share for _, share in phrases)

    def _expanded(self, name: str, allowed: int, end_allowed: int, prefix: str) -> Weighted:
        if name.startswith("end."):
            return self._expanded(name.removeprefix("end."), end_allowed, end_allowed, "end.")
        if name not in self.symbols:
            return [(f"%({prefix}{name})s", 1.0)]
        wordings = [one for bit, (symbol, one) in enumerate(self._wordings) if symbol == name and allowed >> bit & 1]
        if not wordings:
            raise InputError(f"say.{self._name}.{name}: no wording fits")
        total = sum(wording.weight for wording in wordings)
        phrases: Weighted = []
        for wording in wordings:
            literal, *rest = _PLACEHOLDER.split(wording.text.replace("%", "%%"))
            partial = [(literal, wording.weight / total)]
            for inner, literal in zip(rest[::2], rest[1::2], strict=True):
                fillers = self._expanded(inner, allowed, end_allowed, prefix)
                partial = [(text + filler + literal, p * q) for text, p in partial for filler, q in fillers]
            phrases += partial
        return phrases

    def _check(self, symbol: str, within: tuple[str, ...]) -> None:
        where = f"say.{self._name}.{symbol}"
        if symbol in within:
            raise InputError(f"{where}: is made of itself")
        for wording in self.symbols[symbol]:
            if unknown := wording.when.keys() - self._facts:
                raise InputError(f"{where}: {min(unknown)!r} is not one of {', '.join(sorted(self._facts))}")
            for name in _PLACEHOLDER.findall(wording.text):
                fact, _, kind = (name := name.removeprefix("end.")).partition(":")
                if name in self.symbols:
                    self._check(name, (*within, symbol))
                elif fact not in self._facts or (kind and kind not in self._words):
                    raise InputError(f"{where}: {{{name}}} is neither a phrase nor a fact")


class _Form:
    """A whole phrase: a literal opening, then (is it a day phrase, its symbol, the literal after it) for each gap."""

    __slots__ = ("gaps", "opening", "weight")

    def __init__(self, wording: Wording, days: _Grammar, clocks: _Grammar) -> None:
        self.weight = wording.weight
        self.opening, *rest = _PLACEHOLDER.split(wording.text)
        self.gaps: list[tuple[bool, str, str]] = []
        if unknown := wording.when.keys() - _DAY_FACTS - _CLOCK_FACTS:
            raise InputError(f"say: {wording.text!r}: there is no fact {min(unknown)!r}")
        for name, literal in zip(rest[::2], rest[1::2], strict=True):
            side, _, symbol = name.partition(".")
            if side not in ("day", "clock") or symbol not in (days if side == "day" else clocks).symbols:
                raise InputError(f"say: {wording.text!r}: there is no phrase {{{name}}}")
            self.gaps.append((side == "day", symbol, literal))


class Sayer:
    """Says times in one language."""

    def __init__(self, file: TimesFile) -> None:
        self._days, self._clocks = _Grammar(file, "day", _DAY_FACTS), _Grammar(file, "clock", _CLOCK_FACTS)
        self._all_forms = [_Form(wording, self._days, self._clocks) for wording in self._days.forms]
        adverbial = (1 << len(file.say.adverbial)) - 1
        self._masks = adverbial, ~adverbial
        self._day = functools.lru_cache(CACHED_SIDES)(self._day_side)
        self._clock = functools.lru_cache(CACHED_SIDES)(self._clock_side)
        self._forms = functools.cache(self._fitting_forms)
        self._far_from = functools.lru_cache(CACHED_SIDES)(_far_from)

    def say(
        self, slots: Mapping[str, str], focus: Focus, rng: Random, *, bare: bool = False, past: bool = False
    ) -> str:
        """A phrase for the time in `slots`: with its preposition, or as a noun phrase if `bare`. No time gives ""."""
        day, clock = self._sides(slots, focus, past)
        forms, bounds = self._forms(day.forms & clock.forms & self._masks[bare])
        form = forms[bisect(bounds, rng.random())] if bounds else forms[0]
        text = form.opening
        for is_day, symbol, literal in form.gaps:
            phrases, bounds = (day if is_day else clock)[symbol]
            text += (phrases[bisect(bounds, rng.random())] if bounds else phrases[0]) + literal
        return text

    def phrases(self, slots: Mapping[str, str], focus: Focus, *, bare: bool = False, past: bool = False) -> Weighted:
        """Everything that `say` may return with its probability, likeliest first."""
        day, clock = self._sides(slots, focus, past)
        forms, _ = self._forms(day.forms & clock.forms & self._masks[bare])
        total = sum(form.weight for form in forms)
        shares: dict[str, float] = {}
        for form in forms:
            partial = [(form.opening, form.weight / total)]
            for is_day, symbol, literal in form.gaps:
                phrases, bounds = (day if is_day else clock)[symbol]
                fillers = list(zip(phrases, itertools.pairwise([0.0, *bounds, 1.0]), strict=True))
                partial = [(text + more + literal, p * (b - a)) for text, p in partial for more, (a, b) in fillers]
            for text, share in partial:
                shares[text] = shares.get(text, 0.0) + share
        return sorted(shares.items(), key=lambda entry: -entry[1])

    def _sides(self, slots: Mapping[str, str], focus: Focus, past: bool) -> tuple[_Side, _Side]:
        get, today, discussed = slots.get, focus.today, focus.date
        day = get("date")
        far = discussed is not None and discussed >= self._far_from(today)
        return (
            self._day(today, day, get("end_date"), day == discussed, far, past),
            self._clock(get("part"), get("time"), get("end_time")),
        )

    def _day_side(self, today: date, first: str | None, last: str | None, focus: bool, far: bool, past: bool) -> _Side:
        days = [date.fromisoformat(day) for day in dict.fromkeys((first, last)) if day]
        far = far or (len(days) == 2 and days[0] < today)  # a weekday that ends a range is counted from its start
        common = {"dates": len(days), "focus": int(focus), "far": int(far), "past": int(past)}
        facts = [common | _day_facts(day, today) for day in days] or [{"dates": 0}]
        return _Side(self._days, facts[0], facts[-1])

    def _clock_side(self, part: str | None, first: str | None, last: str | None) -> _Side:
        times = [hours.minutes(time) for time in (first, last) if time]
        if not times:
            return _Side(self._clocks, {"times": 0, "part": hours.PART_NAMES.index(part) if part else -1}, {})
        common = {"times": len(times), "length": (times[-1] - times[0]) % hours.DAY}
        return _Side(self._clocks, common | _clock_facts(times[0]), common | _clock_facts(times[-1]))

    def _fitting_forms(self, mask: int) -> tuple[list[_Form], list[float]]:
        forms = [form for bit, form in enumerate(self._all_forms) if mask >> bit & 1]
        if not forms:
            raise InputError("say: the forms do not cover every combination of dates, times and part")
        return forms, _bounds(form.weight for form in forms)


def _day_facts(day: date, today: date) -> Fields:
    offset, week = (day - today).days, (monday_of(day) - monday_of(today)).days // 7
    named = {"weekday": day.weekday(), "day": day.day, "month": day.month, "year": day.year}
    return named | {"offset": offset, "ago": -offset, "week": week}


def _clock_facts(time: int) -> Fields:
    hour, minute = divmod(time % hours.DAY, 60)
    spoken = {"hour": hour, "hour12": (hour - 1) % 12 + 1, "next12": hour % 12 + 1}
    return spoken | {"minute": minute, "before": 60 - minute, "part": hours.part_of(time % hours.DAY)}


def _bounds(weights: Iterable[float]) -> list[float]:
    *sums, total = itertools.accumulate(weights)
    return [partial / total for partial in sums]


def _far_from(today: date) -> str:
    return str(min(today, date.max - timedelta(FAR_DAYS)) + timedelta(FAR_DAYS))
