"""Evolutionary rule discovery (Wu and Seneff, section 5.2): variation, evaluation and selection."""

from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice, product

import msgspec
import numpy as np

from dialogue_manager.context.lcs_rules import Condition, Context, Rule, extract

Example = tuple[Context, str]  # what came before a turn, and what the turn was
Genome = int  # a rule without its score: a field of bits for each position and then the result; 0 is don't care
Mask = int  # all the bits of some fields


class Settings(msgspec.Struct, frozen=True):
    """The first three are the paper's N, generations and P. It does not say how many rules a generation tries."""

    runs: int = 5
    generations: int = 10_000
    rules: int = 300
    combinations: int = 2
    mutations: int = 4
    newcomers: int = 1
    seed: int = 0


class Genetics:
    """How the rules over some examples are written as genomes, and what each scores."""

    def __init__(self, examples: Mapping[Example, int]) -> None:
        self._symbols = [None, *sorted({symbol for context, result in examples for symbol in (*context, result)})]
        self._numbers = {symbol: number for number, symbol in enumerate(self._symbols)}
        self._width = len(self._symbols).bit_length()
        self._shifts = [self._width * place for place in range(len(next(iter(examples))[0]) + 1)]
        self.fields: list[Mask] = [(2**self._width - 1) << shift for shift in self._shifts]
        self._examples = Counter({self.genome(*example): count for example, count in examples.items()})
        masks = [sum(kept) + self.fields[-1] for kept in product(*[(0, field) for field in self.fields[:-1]])]
        self.scores: dict[Genome, int] = {}  # the examples that each rule matches, so that evaluating is one look-up
        for (example, count), mask in product(self._examples.items(), masks):
            self.scores[example & mask] = self.scores.get(example & mask, 0) + count

    def genome(self, condition: Condition, result: str) -> Genome:
        return sum(self._numbers[each] << shift for each, shift in zip((*condition, result), self._shifts, strict=True))

    def rule(self, genome: Genome) -> Rule:
        *condition, result = [self._symbols[(genome >> shift) % 2**self._width] for shift in self._shifts]
        return Rule(tuple(condition), str(result), self.scores.get(genome, 0))

    def cares(self, genome: Genome) -> Mask:
        """The fields that have a symbol."""
        return sum([field for field in self.fields if genome & field])

    def random(self, count: int, rng: np.random.Generator) -> list[Genome]:
        """Half of the positions are don't-cares; symbols come as often as they do in the examples."""
        examples, shares = np.array(list(self._examples), object), np.array(list(self._examples.values()))
        genomes = np.zeros(count, object)  # Python's integers, which hold any number of symbols
        for field in self.fields:
            symbols, places = np.unique(examples & field, return_inverse=True)
            drawn = rng.choice(symbols, count, p=np.bincount(places, shares) / shares.sum())
            genomes += drawn if field == self.fields[-1] else np.where(rng.random(count) < 0.5, drawn, 0)
        return list(genomes)


def evolve(examples: Iterable[Example], settings: Settings) -> list[Rule]:
    """The best rules of several independent runs."""
    if not (counts := Counter(examples)):
        return []
    genetics, rng = Genetics(counts), np.random.default_rng(settings.seed)
    survivors = {genome for _ in range(settings.runs) for genome in _run(genetics, settings, rng)}
    return extract(map(genetics.rule, survivors), settings.rules)


def combine(first: Genome, cares: Mask, second: Genome) -> Genome:
    """The first rule with its don't-cares filled from the second: VS##:S and ##SQ:S give VSSQ:S."""
    return first | second & ~cares


def mutate(genome: Genome, field: Mask, donor: Genome) -> Genome:
    """The rule with the donor's symbol in one field: VD#V:S may become VD##:S or VDSV:S."""
    return genome & ~field | donor & field


class Population:
    """The rule set of one run. It admits no rule twice, and none that extraction would leave out."""

    def __init__(self, genetics: Genetics, size: int) -> None:
        self._genetics, self._size = genetics, size
        self.members: list[Genome] = []  # best first
        self.cares: dict[Genome, Mask] = {}  # of the members, and of those found redundant, which need no second trial
        self._bar = -1  # the score to beat: any will do while there is room

    def select(self, genomes: Iterable[Genome]) -> None:
        """Let each rule replace the lowest-scoring member, if it scores higher."""
        scores = self._genetics.scores
        for genome in genomes:
            if (score := scores.get(genome, 0)) > self._bar and genome not in self.cares:
                self._admit(genome, score)

    def _admit(self, genome: Genome, score: int) -> None:
        cares = self.cares[genome] = self._genetics.cares(genome)
        start, end = bisect_left(self.members, -score, key=self._rank), bisect(self.members, -score, key=self._rank)
        equals = self.members[start:end]
        if cares == self._genetics.fields[-1] or genome in [member & cares for member in equals]:
            return  # it asks for nothing, or a more specific member scores the same
        self.members[start:end] = [member for member in equals if genome & self.cares[member] != member] + [genome]
        if len(self.members) > self._size:
            del self.cares[self.members.pop()]
        self._bar = -self._rank(self.members[-1]) if len(self.members) == self._size else -1

    def _rank(self, genome: Genome) -> int:
        return -self._genetics.scores.get(genome, 0)


def _run(genetics: Genetics, settings: Settings, rng: np.random.Generator) -> list[Genome]:
    """All that is left to chance is drawn beforehand. A parent is drawn as a share of the way down the members."""
    population = Population(genetics, settings.rules)
    members, cares = population.members, population.cares
    while not members:
        population.select(genetics.random(settings.rules, rng))
    pairs, mutants = settings.generations * settings.combinations, settings.generations * settings.mutations
    couples = zip(rng.random(pairs).tolist(), rng.random(pairs).tolist(), strict=True)
    fields = rng.choice(np.array(genetics.fields, object), mutants)
    changes = zip(rng.random(mutants).tolist(), fields, genetics.random(mutants, rng), strict=True)
    newcomers = iter(genetics.random(settings.generations * settings.newcomers, rng))
    for _ in range(settings.generations):
        size, offspring = len(members), []
        for one, other in islice(couples, settings.combinations):
            first = members[int(one * size)]
            offspring.append(combine(first, cares[first], members[int(other * size)]))
        for one, field, donor in islice(changes, settings.mutations):
            offspring.append(mutate(members[int(one * size)], field, donor))
        offspring += islice(newcomers, settings.newcomers)
        population.select(offspring)
    return members
