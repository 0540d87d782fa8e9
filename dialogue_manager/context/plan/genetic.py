"""Combining the six scores by a formula that genetic programming evolves (Koza)."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import ClassVar, Self

import numpy as np

from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.context.plan.cases import Cases
from dialogue_manager.context.plan.combining import Combiner, PlanDecoder
from dialogue_manager.context.plan.processor import SCORES

POPULATION, GENERATIONS, TOURNAMENT = 250, 25, 4
CROSSOVER = 0.6  # other children are mutants
FIRST_DEPTH, MAX_SIZE = 4, 25
PARSIMONY = 0.0003  # the accuracy that a symbol must earn
CONSTANTS = ("0.25", "0.5", "2", "3", "5")
FUNCTIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}

Program = tuple[str, ...]  # in prefix order


class Formula(Combiner):
    """The choice for which the formula is lowest wins."""

    name: ClassVar[str] = "plan-gp"

    program: Program

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        cases = model[Cases]
        scores = np.ascontiguousarray(np.moveaxis(cases.tables[..., : len(SCORES)], -1, 0))

        @cache
        def fitness(program: Program) -> float:
            return float(cases.hits(_picks(program, scores)).mean()) - PARSIMONY * len(program)

        return cls(evolve(fitness, Random(0)))

    def pick(self, tables: np.ndarray) -> np.ndarray:
        return _picks(self.program, np.moveaxis(tables, -1, 0))

    def __str__(self) -> str:
        return _written(iter(self.program))


class PlanGenetic(PlanDecoder):
    """The discourse processor with the evolved formula."""

    combiner = Formula
    parts = (Formula,)


def evolve(fitness: Callable[[Program], float], rng: Random) -> Program:
    """Tournament selection, subtree crossover and mutation. The fittest always survives."""
    population = [_grow(1 + n % FIRST_DEPTH, rng) for n in range(POPULATION)]

    def parent() -> Program:
        return max(rng.sample(population, TOURNAMENT), key=fitness)

    def child() -> Program:
        mother, father = parent(), parent() if rng.random() < CROSSOVER else _grow(2, rng)
        cut, graft = _subtree(mother, rng), _subtree(father, rng)
        program = mother[: cut.start] + father[graft] + mother[cut.stop :]
        return program if len(program) <= MAX_SIZE else mother

    for _ in range(GENERATIONS):
        population = [max(population, key=fitness), *[child() for _ in range(POPULATION - 1)]]
    return max(population, key=fitness)


def _grow(depth: int, rng: Random) -> Program:
    if depth == 0 or rng.random() < 0.15:
        return (rng.choice(SCORES if rng.random() < 0.75 else CONSTANTS),)
    return (rng.choice(["+", "+", *FUNCTIONS]), *_grow(depth - 1, rng), *_grow(depth - 1, rng))


def _subtree(program: Program, rng: Random) -> slice:
    start = end = rng.randrange(len(program))
    missing = 1
    while missing:
        missing += 1 if program[end] in FUNCTIONS else -1
        end += 1
    return slice(start, end)


def _picks(program: Program, scores: np.ndarray) -> np.ndarray:
    return np.broadcast_to(_value(iter(program), scores), scores.shape[1:]).argmin(axis=1)


def _value(symbols: Iterator[str], scores: np.ndarray) -> np.ndarray:
    if (symbol := next(symbols)) in FUNCTIONS:
        return FUNCTIONS[symbol](_value(symbols, scores), _value(symbols, scores))
    return scores[SCORES.index(symbol)] if symbol in SCORES else np.array(float(symbol), np.float32)


def _written(symbols: Iterator[str], *, inside: bool = False) -> str:
    if (symbol := next(symbols)) not in FUNCTIONS:
        return symbol
    if symbol.isalpha():
        return f"{symbol}({_written(symbols)}, {_written(symbols)})"
    text = f"{_written(symbols, inside=True)} {symbol} {_written(symbols, inside=True)}"
    return f"({text})" if inside else text
