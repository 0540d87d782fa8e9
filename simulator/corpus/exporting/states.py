"""The dialogue state after each turn, from replaying the true acts through the agent's common ground."""

from typing import Any

from dialogue_manager.acts import CLUSTER_OF
from dialogue_manager.agent.ground import Ground
from dialogue_manager.log import Dialogue

State = dict[str, Any]


def is_scheduling(dialogue: Dialogue) -> bool:
    """Whether the dialogue has a date, and acts that are all ours, with text for their values."""
    acts = [act for turn in dialogue.turns for act in turn.acts or ()]
    return dialogue.today is not None and all(
        act.act in CLUSTER_OF and all(isinstance(value, str) for value in act.slots.values()) for act in acts
    )


def states(dialogue: Dialogue) -> list[State | None]:
    """One for each turn. It is None outside scheduling, and from the first turn whose acts cannot be followed."""
    found: list[State | None] = []
    speakers = list(dict.fromkeys(turn.speaker for turn in dialogue.turns))
    if dialogue.today and len(speakers) <= 2 and is_scheduling(dialogue):
        ground = Ground(dialogue.today)
        for turn in dialogue.turns:
            if turn.acts is None:
                break
            try:
                ground.record(turn.acts, mine=turn.speaker == speakers[0])
            except ValueError, LookupError, OverflowError:  # a date or time that is not in our notation
                break
            found.append(_state(ground, speakers))
    return found + [None] * (len(dialogue.turns) - len(found))


def _state(ground: Ground, speakers: list[str]) -> State:
    sides = sorted(zip(speakers, (ground.mine, ground.theirs), strict=False))
    return {
        "agreed": dict(ground.agreed),
        "offers": {name: dict(side.offer) for name, side in sides if side.offer},
        "stances": {name: dict(side.stances) for name, side in sides if side.stances},
        "settled": ground.settled,
        "abandoned": ground.abandoned,
    }
