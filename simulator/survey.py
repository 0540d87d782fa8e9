"""The one pass over a log before it is decoded or scored: what it holds. Bad lines and clips are met here."""

import datetime
from collections import Counter
from pathlib import Path

import msgspec

from dialogue_manager.acts import CLUSTER_OF
from dialogue_manager.focus import Focus
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.parser import Parser
from dialogue_manager.log import SYSTEM, Turn
from recognition.replay import Evidence, OwnTurn, overhear
from simulator.corpus.logs import Log
from simulator.models import OneLanguage

SAMPLED_TEXTS = 300
TEXTS_A_DIALOGUE = 30
SCHEDULING_SLOTS = frozenset({"date", "time", "part", "activity"})
SCHEDULING_SHARE = 0.1  # of turns that name one of those


class Contents(msgspec.Struct, frozen=True):
    """Turns are counted if the listener has to make them out. `spoken` ones have a list or a clip, and a true text."""

    dialogues: int = 0
    turns: int = 0
    spoken: int = 0
    typed: int = 0
    labelled: int = 0
    without_scores: int = 0


class Survey(msgspec.Struct, frozen=True):
    contents: Contents
    language: str
    act_names: set[str]
    own_acts: dict[str, str]  # those of the listener's own turns, each with its first place
    texts: list[str]  # of the first turns, as a 1-best listener has them
    speakers: set[str]
    typists: set[str]  # those with a turn that the listener has to make out from its text
    clips: int  # that are to be listened to


def survey(log: Log, prefer: Evidence) -> Survey:
    counts: Counter[str] = Counter()
    language = OneLanguage()
    names: set[str] = set()
    own_acts: dict[str, str] = {}
    texts: list[str] = []
    speakers: set[str] = set()
    typists: set[str] = set()
    clips = 0
    for line in log.lines():
        language.add(line)
        turns = line.dialogue.turns
        counts["dialogues"] += 1
        if len(texts) < SAMPLED_TEXTS:
            texts += [turn.nbest[0].text if turn.nbest else turn.text or "" for turn in turns[:TEXTS_A_DIALOGUE]]
        for turn, view in zip(turns, overhear(line.dialogue, log.folder, prefer).turns, strict=True):
            names.update([act.act for act in turn.acts or ()])
            speakers.add(turn.speaker)
            if isinstance(view, OwnTurn):
                for act in view.acts or ():
                    own_acts.setdefault(act.act, line.place)
                continue
            _count(turn, counts)
            if isinstance(view.evidence, str):
                typists.add(turn.speaker)
            if isinstance(view.evidence, Path):
                from simulator.transcribing import Clip

                Clip({}, view.evidence, place=f"{line.place}: ").check()
                clips += 1
    return Survey(Contents(**counts), language.code, names, own_acts, [*filter(None, texts)], speakers, typists, clips)


def _count(turn: Turn, counts: Counter[str]) -> None:
    counts["turns"] += 1
    counts["labelled"] += turn.acts is not None
    if turn.nbest is None and turn.audio is None:
        counts["typed"] += 1
    else:
        counts["spoken"] += turn.text is not None
        counts["without_scores"] += any(entry.score is None for entry in turn.nbest or ())


def no_listener(found: Survey) -> str | None:
    """A doubt, if the log's system seems to go by another name: some speak, some only type, and none is `system`."""
    if SYSTEM in found.speakers or not found.typists or found.typists == found.speakers:
        return None
    return (
        f"No speaker is named {SYSTEM!r}, so the turns of {min(found.typists)!r} are not taken as the listener's own: "
        "their acts are guessed, not known. Rename that speaker if it is the listener."
    )


def other_domain(found: Survey, pack: Pack | None) -> str | None:
    """Why the log seems not to be about scheduling, if it does: by its acts or, without any, by its words."""
    if foreign := sorted(found.act_names - CLUSTER_OF.keys()):
        return f"{foreign[0]!r} is not a scheduling act"
    return None if found.act_names or pack is None else other_topic(found.texts, pack)


def other_topic(texts: list[str], pack: Pack) -> str | None:
    """Why these words seem not to be about scheduling, if they do."""
    parser, focus = Parser(pack), Focus(datetime.date.today())
    readings = [parser.parse(text, focus)[0] for text in texts]
    naming = sum(any(SCHEDULING_SLOTS & act.slots.keys() for act in reading.acts) for reading in readings)
    if naming < SCHEDULING_SHARE * len(readings):
        few = f"only {naming}" if naming else "none"
        return f"{few} of its first {len(readings)} turns name a day, a time or an activity"
    return None
