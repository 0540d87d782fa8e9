"""The end of a game: the appointment checked against both personas, and what to practise."""

from typing import Literal

import msgspec

from dialogue_manager.log import SYSTEM, USER
from simulator.tutor.cards import weak_cards
from simulator.tutor.game import Game
from simulator.tutor.levels import Verdict, verdict
from simulator.tutor.phrasing import label
from simulator.tutor.records import Card, Entry
from simulator.tutor.seats import understood
from simulator.tutor.texts import texts

Result = Literal["agreed", "wrong", "missed", "impossible", "unfinished"]


class Check(msgspec.Struct, frozen=True):
    passed: bool
    text: str


class Review(msgspec.Struct, frozen=True):
    """`clean` counts the learner's `turns` that were understood, with no correction and no hint that was asked for."""

    result: Result
    checks: list[Check]
    turns: int
    clean: int
    verdict: Verdict
    practise: list[Card]


def review(game: Game) -> Review:
    own = [entry for entry in game.record.entries if entry.source != "partner"]
    own = [entry for entry in own if entry.source != "spoken" or _understood(entry)]  # it may be Whisper's fault
    clean, result = sum(_understood(entry) and not entry.remarks and not entry.helped for entry in own), _result(game)
    judged = "unfinished" if result == "unfinished" else verdict(result in ("agreed", "impossible"), clean, len(own))
    return Review(result, _checks(game), len(own), clean, judged, weak_cards(game.record))


def _understood(entry: Entry) -> bool:
    return understood(entry.turn.heard_acts, entry.turn.confidence)


def _result(game: Game) -> Result:
    outcome, ground = game.outcome(), game.ground
    if outcome.result != "none":
        return "agreed" if outcome.result == "agreed" else "wrong"
    return "unfinished" if not ground.theirs.closed else "missed" if outcome.possible else "impossible"


def _checks(game: Game) -> list[Check]:
    if not (plan := game.outcome().appointments[USER]):
        return []
    say, checks = texts(game.setup.native), []
    for side in USER, SYSTEM:
        options = game.options[side]
        words = {"name": options.persona.name, "activity": label(game.setup.native, "activity", plan["activity"])}
        willing = plan["activity"] not in options.persona.dislikes
        free = options.fits(plan, options.activity(plan["activity"]))
        checks.append(Check(willing, say("check_willing" if willing else "check_unwilling", **words)))
        checks.append(Check(free, say("check_free" if free else "check_busy", **words)))
    return checks
