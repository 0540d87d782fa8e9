"""The rules of the learning classifier system: their form, extraction and matching (Wu and Seneff, section 5)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Self

import msgspec

CACHED_CONTEXTS = 50_000

Context = tuple[str, ...]
Condition = tuple[str | None, ...]  # None is the paper's "#", don't care


class Rule(msgspec.Struct, frozen=True, array_like=True):
    """The paper's M1 M2 ... Mn : R, C. The score counts the training turns that the rule matches."""

    condition: Condition
    result: str
    score: int

    def __str__(self) -> str:
        condition = " ".join("#" if symbol is None else symbol for symbol in self.condition)
        return f"{condition} : {self.result}, {self.score}"


def generalisations(condition: Condition) -> Iterator[Condition]:
    """The condition itself and every one made from it by putting in don't-cares."""
    return product(*[(None,) if symbol is None else (symbol, None) for symbol in condition])


def is_specific(condition: Condition) -> bool:
    """Whether it asks for anything at all."""
    return condition.count(None) < len(condition)


def extract(rules: Iterable[Rule], size: int) -> list[Rule]:
    """The highest-scoring distinct rules, best first (section 5.2).

    Left out are those that match nothing, have only don't-cares, or score the same as a more specific rule.
    """
    useful = {rule for rule in rules if rule.score and is_specific(rule.condition)}
    redundant = {
        Rule(condition, rule.result, rule.score)
        for rule in useful
        for condition in generalisations(rule.condition)
        if condition != rule.condition
    }
    return sorted(useful - redundant, key=lambda rule: (-rule.score, str(rule)))[:size]


class RuleSet(msgspec.Struct, dict=True):
    """Rules, best first, with a name for each position of their conditions. Prints one rule a line."""

    positions: tuple[str, ...]
    rules: list[Rule]

    def __str__(self) -> str:
        return "\n".join([f"{' '.join(self.positions)} : result, score", *map(str, self.rules)])

    def matching(self, context: Context) -> list[Rule]:
        """The rules that match, without any that is more general than another match with its result (section 5.3)."""
        matches = [rule for condition in generalisations(context) for rule in self._by_condition.get(condition, ())]
        covered: set[Rule] = set().union(*[self._more_general[rule] for rule in matches])
        return [rule for rule in matches if rule not in covered]

    def confidences(self, context: Context) -> Mapping[str, float]:
        """The confidence of each result that has a matching rule."""
        if (found := self._confidences.get(context)) is None:
            if len(self._confidences) >= CACHED_CONTEXTS:
                self._confidences.clear()
            by_result = defaultdict(list)
            for rule in self.matching(context):
                by_result[rule.result].append(rule)
            found = self._confidences[context] = {result: self._weigh(rules) for result, rules in by_result.items()}
        return found

    def share(self, context: Context, result: str) -> float:
        """The result's part of all confidence in this context, with one added to each side so that it is never zero."""
        sums = self.confidences(context)
        return (sums.get(result, 0) + 1) / (sum(sums.values()) + 2)

    def _weigh(self, rules: Sequence[Rule]) -> float:
        return sum(rule.score for rule in rules)

    @cached_property
    def _by_condition(self) -> Mapping[Condition, Sequence[Rule]]:
        index = defaultdict(list)
        for rule in self.rules:
            index[rule.condition].append(rule)
        return dict(index)

    @cached_property
    def _more_general(self) -> Mapping[Rule, set[Rule]]:
        return {
            rule: {
                other
                for condition in generalisations(rule.condition)
                for other in self._by_condition.get(condition, ())
                if other.result == rule.result and other != rule
            }
            for rule in self.rules
        }

    @cached_property
    def _confidences(self) -> dict[Context, dict[str, float]]:
        return {}


class RelativeRuleSet(RuleSet):
    """Rules whose scores are divided by how often their conditions held, so that confidence is a relative frequency.

    Raw scores let a general rule for a wrong result outvote the specific rule for the right one, and the more
    positions there are, the more such rules match.
    """

    occasions: list[int]  # for each rule, the training turns that met its condition
    turns: int

    @classmethod
    def of(cls, positions: tuple[str, ...], rules: list[Rule], contexts: Counter[Context]) -> Self:
        held = dict.fromkeys([rule.condition for rule in rules], 0)
        for context, count in contexts.items():
            for condition in held.keys() & generalisations(context):
                held[condition] += count
        return cls(positions, rules, [held[rule.condition] for rule in rules], contexts.total())

    def __str__(self) -> str:
        lines = [f"{rule} of {self._occasions[rule]}" for rule in self.rules]
        return "\n".join([f"{' '.join(self.positions)} : result, score of occasions", *lines])

    def share(self, context: Context, result: str) -> float:
        """A result without a matching rule counts as half as frequent, over all turns, as the weakest rule."""
        return self.confidences(context).get(result) or (self.rules[-1].score if self.rules else 1) / (2 * self.turns)

    def _weigh(self, rules: Sequence[Rule]) -> float:
        return super()._weigh(rules) / sum(self._occasions[rule] for rule in rules)

    @cached_property
    def _occasions(self) -> Mapping[Rule, int]:
        return dict(zip(self.rules, self.occasions, strict=True))
