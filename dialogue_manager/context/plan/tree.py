"""The plan tree, and the focusing heuristics that attach an inference chain to it (Qu et al., section 4.1)."""

from collections.abc import Iterator
from typing import NamedTuple

from dialogue_manager.acts import Act
from dialogue_manager.context.plan.operators import ASIDES, AWAITING, ROOT, Node, chains, step_of

MAX_THREADS = 4  # older ones are taken to be dropped

# The distance of an attachment: for each node climbed past, more if it awaits this speaker; and for each action begun.
CLIMB, CLIMB_UNANSWERED, BEGIN, OFF_FRONTIER, ASIDE = 0.1, 1.0, 0.1, 1.0, 0.3


class Attachment(NamedTuple):
    """Where an act goes, and the two focusing scores. `node` is None if it does not attach."""

    node: Node | None
    begins: tuple[str, ...]
    flag: int
    score: float


UNATTACHED = Attachment(None, (), 1, 1.0)


class PlanTree(NamedTuple):
    """Immutable, so that each hypothesis can grow its own. The rightmost frontier runs from `focus` to the root.

    `threads` are the proposals and questions that still await an answer, latest first, on the frontier or off it.
    """

    focus: Node = Node(ROOT, "", Act(ROOT), None)
    threads: tuple[Node, ...] = ()

    def frontier(self) -> list[Node]:
        nodes = [self.focus]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes

    def attach(self, speaker: str, act: Act) -> Attachment:
        """The most coherent place for an act: the lowest on the frontier, and failing that the latest open thread."""
        step = step_of(act)
        if step in ASIDES:
            return Attachment(self.focus, (), 0, _score(ASIDE))
        ways = chains(step)
        for node, flag, distance in self._places(speaker):
            for chain in ways.get(node.action, ()):
                if chain.constraint(node, speaker, act):
                    return Attachment(node, chain.begins, flag, _score(distance + BEGIN * len(chain.begins)))
        return UNATTACHED

    def _places(self, speaker: str) -> Iterator[tuple[Node, int, float]]:
        distance = 0.0
        node: Node | None = self.focus
        while node:
            awaits = node.speaker != speaker and any(thread is node for thread in self.threads)
            yield node, 0, distance
            distance += CLIMB_UNANSWERED if awaits else CLIMB
            node = node.parent
        for age, thread in enumerate(self.threads, 1):
            yield thread, 1, OFF_FRONTIER * age

    def grown(self, speaker: str, act: Act, attachment: Attachment) -> PlanTree:
        """The tree with the act in it. One that does not attach changes nothing, so a stray act cannot derail it."""
        node, threads = attachment.node, self.threads
        if node is None or step_of(act) in ASIDES:
            return self
        if node.speaker != speaker and "repair" not in attachment.begins:
            threads = tuple([thread for thread in threads if thread is not node])
        if node.action == "repair" and node.parent:
            return self._repaired(node, node.parent, act, threads)
        if node.action == "request" and node.parent and "proposal" in attachment.begins:
            node = node.parent  # the request is met, and its answer is a thread in its own right
        for action in reversed(attachment.begins):
            node = Node(action, speaker, act, node)
            if action in AWAITING:
                threads = (node, *threads[: MAX_THREADS - 1])
        return PlanTree(node, threads)

    def _repaired(self, repair: Node, about: Node, act: Act, threads: tuple[Node, ...]) -> PlanTree:
        """After a repair the focus returns to what it was about, as corrected."""
        if act.act == "negate":
            return PlanTree(repair, threads)
        if act.act == "clarification" and about.action == "proposal":
            mended = about._replace(act=Act(about.act.act, about.act.slots | act.slots))
            return PlanTree(mended, tuple([mended if thread is about else thread for thread in threads]))
        return PlanTree(about, threads)


def _score(distance: float) -> float:
    return distance / (distance + 1)
