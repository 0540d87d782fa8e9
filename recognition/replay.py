"""Playing recorded dialogues to listeners, who are shown only what a listener could have had."""

import datetime
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.context.listener import Found, Heard, Listener
from dialogue_manager.log import SYSTEM, Dialogue, Hypothesis, Turn
from recognition.listening import Request, listen

if TYPE_CHECKING:
    from recognition.whisper_recogniser import WhisperRecogniser

Evidence = Literal["audio", "nbest"]


class OwnTurn(msgspec.Struct, frozen=True):
    """The listener's own turn."""

    speaker: str
    text: str
    acts: Sequence[Act] | None


class OtherTurn(msgspec.Struct, frozen=True):
    """Another's turn: a clip, an N-best list or, only if there is neither, typed words. It has no field for truth."""

    speaker: str
    evidence: Path | Sequence[Hypothesis] | str


class Overheard(msgspec.Struct, frozen=True):
    """A dialogue from the seat of the speaker named `system`."""

    today: datetime.date
    turns: list[OwnTurn | OtherTurn]


class Hearing(msgspec.Struct, frozen=True):
    """What each listener made of a turn, and the plain list that they were given (None for typed words)."""

    nbest: Sequence[Hypothesis] | None
    heard: list[Heard]


Commit = Callable[[int, int, Listener, Heard], None]  # given the indices of the dialogue and the turn


def overhear(dialogue: Dialogue, folder: Path, prefer: Evidence) -> Overheard:
    """Audio paths are taken from `folder`. `prefer` settles turns that have both a clip and a list."""
    return Overheard(dialogue.today or datetime.date.today(), [_view(turn, folder, prefer) for turn in dialogue.turns])


def _view(turn: Turn, folder: Path, prefer: Evidence) -> OwnTurn | OtherTurn:
    if turn.speaker == SYSTEM and turn.text is not None:
        return OwnTurn(turn.speaker, turn.text, turn.acts)
    if turn.audio is not None and (prefer == "audio" or turn.nbest is None):
        return OtherTurn(turn.speaker, folder / turn.audio)
    return OtherTurn(turn.speaker, (turn.text or "") if turn.nbest is None else turn.nbest)


def replay(
    dialogues: Sequence[Overheard],
    listeners: Sequence[Sequence[Listener]],
    recogniser: Callable[[], WhisperRecogniser],
    commit: Commit | None = None,
) -> list[list[Hearing | None]]:
    """Play each dialogue to its listeners. The result has None for their own turns.

    The dialogues advance side by side, so that their clips fill batches; `recogniser` is called only if there are any.
    A listener's history is what it heard, unless `commit` moves it on in some other way.
    """
    results: list[list[Hearing | None]] = [[] for _ in dialogues]

    def play(number: int, speaker: str, evidence: Sequence[Hypothesis] | str, found: Sequence[Found | None]) -> None:
        heard = [each.decide(speaker, evidence, more) for each, more in zip(listeners[number], found, strict=True)]
        for listener, choice in zip(listeners[number], heard, strict=True):
            if commit:
                commit(number, len(results[number]), listener, choice)
            else:
                listener.accept(speaker, choice)
        results[number].append(Hearing(None if isinstance(evidence, str) else evidence, heard))

    def next_clip(number: int) -> tuple[str, Path] | None:
        turns, done = dialogues[number].turns, results[number]
        while len(done) < len(turns):
            turn = turns[len(done)]
            if isinstance(turn, OwnTurn):
                for listener in listeners[number]:
                    listener.know(turn.speaker, turn.text, turn.acts)
                done.append(None)
            elif isinstance(turn.evidence, Path):
                return turn.speaker, turn.evidence
            else:
                play(number, turn.speaker, turn.evidence, [None] * len(listeners[number]))
        return None

    while waiting := {number: clip for number in range(len(dialogues)) if (clip := next_clip(number))}:
        from recognition.audio import read_audio

        requests = [Request(read_audio(path), speaker, listeners[n]) for n, (speaker, path) in waiting.items()]
        for number, request, recognised in zip(waiting, requests, listen(recogniser(), requests), strict=True):
            play(number, request.speaker, *recognised)
    return results
