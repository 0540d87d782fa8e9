"""Semantic classification trees (Kuhn and De Mori), as Angelini et al. use them in section 5.

A node knows a pattern of keywords and gaps, at first the single gap `+`. A question puts one keyword into one gap.
The yes child knows the longer pattern; the no child knows the same one, so a run of no's is kept as one list.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple, Self

import numpy as np

from dialogue_manager.context import wording
from dialogue_manager.context.classifying import Classifier, ClassifierAlone, count_acts, held_out
from dialogue_manager.context.corpus import Corpus, Script
from dialogue_manager.context.model import Model

PENALTIES = (0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 8.0)  # the impurity, in segments, that a question must remove to stay
MIN_SEGMENTS = 2
MAX_KEYWORDS = 8
PARENT_WEIGHT = 2.0  # segments' worth of its parent's distribution in each node's

Words = tuple[str, ...]
Gaps = tuple[Words, ...]  # the words in each gap of a pattern; a gap holds at least one
Question = tuple[int, bool, str, bool]  # the gap; whether words precede; the keyword; whether words follow


def questions(gaps: Gaps) -> set[Question]:
    """All the questions to which these words answer yes."""
    return {
        (gap, place > 0, word, place < len(words) - 1)
        for gap, words in enumerate(gaps)
        for place, word in enumerate(words)
    }


def fill(gaps: Gaps, question: Question) -> Gaps:
    """The gaps left once the keyword is bound, to the first place where it fits."""
    gap, before, keyword, after = question
    words = gaps[gap]
    place = words.index(keyword, before) if after else len(words) - 1
    return (*gaps[:gap], *filter(None, (words[:place], words[place + 1 :])), *gaps[gap + 1 :])


def impurity(counts: np.ndarray) -> float:
    """Gini's impurity times the number of segments."""
    return float(counts.sum() - counts @ counts / counts.sum())


class Grown(NamedTuple):
    """A node before pruning. `rests[n]` counts the acts of the segments that say no to its first n questions."""

    branches: list[tuple[Question, Grown]]
    rests: list[np.ndarray]


def grow(texts: Sequence[Gaps], counts: np.ndarray, keywords: int = 0) -> Grown:
    """Keep asking the question that most lowers impurity, of the texts that have said no so far."""
    from scipy.sparse import csr_array

    rest = counts.sum(axis=0)
    node = Grown([], [rest])
    if len(texts) < 2 or keywords == MAX_KEYWORDS or impurity(rest) <= PENALTIES[0]:
        return node
    numbers: dict[Question, int] = {}
    rows = [[numbers.setdefault(question, len(numbers)) for question in questions(gaps)] for gaps in texts]
    starts, columns = np.cumsum([0, *map(len, rows)]), np.array([column for row in rows for column in row], int)
    answers = csr_array((np.ones(len(columns)), columns, starts), shape=(len(texts), len(numbers)))
    common = answers.T @ counts.sum(axis=1) >= MIN_SEGMENTS
    asked = sorted(question for question, number in numbers.items() if common[number])  # sets have no fixed order
    answers = answers[:, [numbers[question] for question in asked]]
    by_question, yes, waiting = answers.tocsc(), answers.T @ counts, np.ones(len(texts), bool)
    while (best := _best_question(yes, rest)) is not None:
        members = by_question.indices[by_question.indptr[best] : by_question.indptr[best + 1]]
        members = members[waiting[members]]
        child = grow([fill(texts[member], asked[best]) for member in members], counts[members], keywords + 1)
        waiting[members] = False
        rest = rest - yes[best]
        yes -= answers[members].T @ counts[members]
        node.branches.append((asked[best], child))
        node.rests.append(rest)
    return node


def _best_question(yes: np.ndarray, total: np.ndarray) -> int | None:
    """`yes` counts the acts (columns) of the segments that say yes to each question (rows)."""
    size, sizes, squares = total.sum(), yes.sum(axis=1), np.einsum("ij,ij->i", yes, yes)
    others = total @ total - 2 * (yes @ total) + squares
    gains = squares / np.maximum(sizes, 1) + others / np.maximum(size - sizes, 1) - total @ total / size
    gains[sizes < MIN_SEGMENTS] = 0
    return int(gains.argmax()) if gains.max(initial=0) > PENALTIES[0] else None


def prune(node: Grown, penalty: float) -> tuple[Grown, float]:
    """The subtree with the least impurity plus `penalty` for each question (Breiman et al.), and that cost."""
    branches, spent, costs = [], 0.0, [impurity(node.rests[0])]
    for (question, child), rest in zip(node.branches, node.rests[1:], strict=True):
        pruned, cost = prune(child, penalty)
        branches.append((question, pruned))
        spent += cost + penalty
        costs.append(spent + impurity(rest))
    kept = costs.index(min(costs))
    return Grown(branches[:kept], node.rests[: kept + 1]), costs[kept]


class SemanticTree(Classifier):
    """Node 0 is the root. A text follows the first of a node's branches to which it says yes, or else ends there."""

    name: ClassVar[str] = "semantic-tree"

    branches: list[list[tuple[Question, int]]]
    leaves: np.ndarray  # (nodes, acts): the distribution of the texts that end at each node
    penalty: float

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        """Grow on all the dialogues, and prune as hard as served best on held-out ones."""
        learning, testing = held_out([script for script in corpus.scripts if script])
        acts, root = _grow_from(learning)
        trials = [cls._flatten(acts, root, penalty) for penalty in reversed(PENALTIES)]
        tested = count_acts(testing)
        return cls.fit(corpus.scripts, min(trials, key=lambda tree: tree._squared_error(*tested)).penalty)

    @classmethod
    def fit(cls, scripts: Sequence[Script], penalty: float) -> Self:
        """Grow a tree, and prune it with a given penalty."""
        return cls._flatten(*_grow_from(scripts), penalty)

    @classmethod
    def _flatten(cls, acts: list[str], root: Grown, penalty: float) -> Self:
        branches: list[list[tuple[Question, int]]] = []
        leaves: list[np.ndarray] = []

        def add(node: Grown, parent: np.ndarray) -> int:
            reaching, ending = (
                (counts + PARENT_WEIGHT * parent) / (counts.sum() + PARENT_WEIGHT)
                for counts in (node.rests[0], node.rests[-1])
            )
            number = len(leaves)
            leaves.append(ending)
            branches.append([])
            branches[number] = [(question, add(child, reaching)) for question, child in node.branches]
            return number

        add(prune(root, penalty)[0], root.rests[0] / root.rests[0].sum())
        return cls(acts, branches, np.array(leaves, np.float32), penalty)

    def _squared_error(self, acts: list[str], texts: list[str], counts: np.ndarray) -> float:
        """Brier's score, less a constant: the held-out counterpart of Gini's impurity."""
        predicted = np.array([self.distribution(text) for text in texts])
        hits = sum(counts[:, n] @ predicted[:, self.index[act]] for n, act in enumerate(acts) if act in self.index)
        return float(counts.sum(axis=1) @ (predicted**2).sum(axis=1) - 2 * hits)

    @cached_property
    def distribution(self) -> Callable[[str], np.ndarray]:
        ranks = [{question: rank for rank, (question, _) in enumerate(branches)} for branches in self.branches]

        @lru_cache(wording.CACHED_TEXTS)
        def classify(text: str) -> np.ndarray:
            node = 0
            gaps: Gaps = (wording.tokens(text),)
            while ranks[node] and (yes := [ranks[node][each] for each in questions(gaps) if each in ranks[node]]):
                question, node = self.branches[node][min(yes)]
                gaps = fill(gaps, question)
            return self.leaves[node]  # type: ignore[no-any-return]

        return classify

    def __str__(self) -> str:
        """Each pattern in the order it is tried, indented below the one it refines, with its likeliest act."""
        return "\n".join(self._lines(0, ["+"], 0))

    def _lines(self, node: int, pattern: list[str], depth: int) -> Iterator[str]:
        best = self.leaves[node].argmax()
        yield f"{'  ' * depth}{' '.join(pattern)}  ->  {self.acts[best]} {self.leaves[node, best]:.2f}"
        gaps = [place for place, item in enumerate(pattern) if item == "+"]
        for (gap, before, keyword, after), child in self.branches[node]:
            filled = ["+"] * before + [keyword] + ["+"] * after
            yield from self._lines(child, pattern[: gaps[gap]] + filled + pattern[gaps[gap] + 1 :], depth + 1)


def _grow_from(scripts: Sequence[Script]) -> tuple[list[str], Grown]:
    acts, texts, counts = count_acts(scripts)
    return acts, grow([(wording.tokens(text),) for text in texts], counts.astype(np.float64))


class TreeAlone(ClassifierAlone):
    """The semantic classification tree without history: the first row of the paper's Table 6."""

    classifier = SemanticTree
    parts = (SemanticTree,)
