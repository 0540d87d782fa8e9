"""Plan operators for scheduling, their elimination constraints, and the inference chains that they allow."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from dialogue_manager.acts import Act
from dialogue_manager.agent.ground import differences


class Node(NamedTuple):
    """An action in the plan tree, with the speaker and the act that began it."""

    action: str
    speaker: str
    act: Act
    parent: Node | None


Elimination = Callable[[Node, str, Act], bool]  # whether this speaker's act may continue this node


def anyone(node: Node, speaker: str, act: Act) -> bool:
    return True


def owner(node: Node, speaker: str, act: Act) -> bool:
    return speaker == node.speaker


def partner(node: Node, speaker: str, act: Act) -> bool:
    return speaker != node.speaker


def responds(node: Node, speaker: str, act: Act) -> bool:
    """No one responds to their own proposal, or accepts what contradicts it."""
    return speaker != node.speaker and not (act.act == "accept" and differences(act.slots, node.act.slots))


def answers(node: Node, speaker: str, act: Act) -> bool:
    topic = "likes" if "stance" in act.slots else act.slots.get("topic")
    return speaker != node.speaker and topic == node.act.slots.get("topic")


def answers_yes_or_no(node: Node, speaker: str, act: Act) -> bool:
    return speaker != node.speaker and (node.act.act == "confirm" or "activity" in node.act.slots)


def gives_a_reason(node: Node, speaker: str, act: Act) -> bool:
    return speaker == node.speaker and "stance" in act.slots


class Operator(NamedTuple):
    """`steps`, acts or actions, may continue `action` if the constraint holds, and may begin it if `begin`."""

    action: str
    steps: str
    constraint: Elimination | None = None
    begin: bool = False


ROOT = "dialogue"
HOW_ARE_YOU = "how-are-you"
AWAITING = frozenset({"question", "request", "proposal", "repair"})  # open threads, until the partner answers
_REPLIES = "accept affirm reject negate state-constraint"

OPERATORS = (
    Operator(ROOT, "question remark negotiation farewell repair", anyone),
    Operator("question", f"request-information {HOW_ARE_YOU}", begin=True),
    Operator("question", "information", answers),
    Operator("question", "affirm negate", answers_yes_or_no),
    Operator("question", "repair", partner),
    Operator("remark", "information state-constraint", begin=True),
    Operator("negotiation", "request proposal", anyone, begin=True),
    Operator("negotiation", "state-constraint", anyone),
    Operator("request", "request-suggestion", begin=True),
    Operator("request", "proposal repair", partner),
    Operator("proposal", "suggest task-definition confirm-appointment", begin=True),
    Operator("proposal", "request-response", owner),
    Operator("proposal", "response", responds),
    Operator("proposal", "repair", partner),
    Operator("response", _REPLIES, owner, begin=True),
    Operator("response", "information", gives_a_reason),
    Operator("response", "repair", partner),
    Operator("repair", "confirm request-clarification", begin=True),
    Operator("repair", "affirm negate", answers_yes_or_no),
    Operator("repair", "clarification", partner),
    Operator("farewell", "closing", anyone, begin=True),
)
ASIDES = frozenset({"opening", "acknowledge", "deliberation", "address"})  # they fit anywhere, and keep the focus


class Chain(NamedTuple):
    """An inference chain: the actions that an act would begin, innermost first, and the one they continue."""

    begins: tuple[str, ...]
    continues: str
    constraint: Elimination


def step_of(act: Act) -> str:
    return HOW_ARE_YOU if act.act == "opening" and "topic" in act.slots else act.act


@cache
def chains(step: str) -> dict[str, list[Chain]]:
    """Every inference chain from a step, by the action that it continues, shortest first."""
    found: dict[str, list[Chain]] = {}
    for chain in sorted(_climb(step, ()), key=lambda chain: len(chain.begins)):
        found.setdefault(chain.continues, []).append(chain)
    return found


def _climb(step: str, begun: tuple[str, ...]) -> Iterator[Chain]:
    for operator in OPERATORS:
        if step in operator.steps.split():
            if operator.constraint:
                yield Chain(begun, operator.action, operator.constraint)
            if operator.begin:
                yield from _climb(operator.action, (*begun, operator.action))
