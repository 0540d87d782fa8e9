"""The decision tree that Qu et al. propose in section 6: where parser and discourse disagree, whom to trust."""

from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.context.plan.cases import Cases
from dialogue_manager.context.plan.combining import Combiner, PlanDecoder
from dialogue_manager.context.plan.processor import AMBIGUITIES, COLUMNS, SCORES

DEPTH, SMALLEST_LEAF, PRUNING = 5, 5, 0.003
TIE_BREAK = 0.1  # the weight of the parser's score in the discourse processor's own choice
FEATURES = (
    *[f"{name} of the parser's choice" for name in SCORES],
    *[f"{name} of the discourse's choice" for name in SCORES],
    *[f"the ambiguity is {name}" for name in AMBIGUITIES],
)


class Question(msgspec.Struct, frozen=True):
    """Whether a feature is above a threshold. A leaf is True to trust the discourse processor."""

    feature: int
    threshold: float
    yes: Question | bool
    no: Question | bool


class Trust(Combiner):
    name: ClassVar[str] = "plan-tree"

    root: Question | bool

    @classmethod
    def train(cls, corpus: Corpus, model: Model) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        cases = model[Cases]
        rivals, features = _disputes(cases.tables)
        wins = cases.hits(rivals)
        if not (decisive := wins != cases.right[:, 0]).any():
            return cls(False)
        learner = DecisionTreeClassifier(
            max_depth=DEPTH, min_samples_leaf=SMALLEST_LEAF, ccp_alpha=PRUNING, random_state=0
        )
        return cls(_exported(learner.fit(features[decisive], wins[decisive]), 0))

    def pick(self, tables: np.ndarray) -> np.ndarray:
        rivals, features = _disputes(tables)
        return np.where([self._trusts_discourse(row) for row in features], rivals, 0)

    def _trusts_discourse(self, features: np.ndarray) -> bool:
        node = self.root
        while isinstance(node, Question):
            node = node.yes if features[node.feature] > node.threshold else node.no
        return node

    def __str__(self) -> str:
        return _written(self.root, "")


class PlanTrust(PlanDecoder):
    """The discourse processor with the decision tree."""

    combiner = Trust
    parts = (Trust,)


def _disputes(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The discourse processor's own choice for each turn, and the `FEATURES` of its dispute with the parser."""
    tables = tables[..., : COLUMNS.index("ambiguity") + 1]
    _, _, parser, flag, focusing, graded, _ = np.moveaxis(tables, -1, 0)
    rivals = (flag + focusing + graded + TIE_BREAK * parser).argmin(axis=1)
    rows = tables[np.arange(len(tables)), rivals]
    return rivals, np.hstack([tables[:, 0, :-1], rows[:, :-1], rows[:, -1:] == np.arange(len(AMBIGUITIES))])


def _exported(learner: Any, node: int) -> Question | bool:
    tree = learner.tree_
    if tree.children_left[node] < 0:
        return bool(learner.classes_[tree.value[node].argmax()])
    yes, no = _exported(learner, tree.children_right[node]), _exported(learner, tree.children_left[node])
    return yes if yes == no else Question(int(tree.feature[node]), float(tree.threshold[node]), yes, no)


def _written(node: Question | bool, indent: str) -> str:
    if isinstance(node, bool):
        return f"{indent}trust the {'discourse processor' if node else 'parser'}"
    test = FEATURES[node.feature] + (f" > {node.threshold:.2f}" if node.feature < 2 * len(SCORES) else "")
    deeper = f"{indent}  "
    return f"{indent}if {test}:\n{_written(node.yes, deeper)}\n{indent}else:\n{_written(node.no, deeper)}"
