"""What an evaluation's figures must be read with, in words."""

from collections.abc import Iterator

from simulator.evaluation.result import Evaluation
from simulator.evaluation.scores import WITH_CONTEXT, WITHOUT_CONTEXT
from simulator.models import by_reason

FEW_DIALOGUES = 20
VOICES_NAMED = 5


def notes(result: Evaluation, *, labelled: bool, no_listener: str | None) -> Iterator[str]:
    if no_listener:
        yield no_listener
    yield from _overlap(result)
    contents = result.contents
    if not contents.spoken:
        yield "No turn has both a true text and a list or a clip, so there is no ladder, SER or WER."
    elif contents.typed:
        yield f"{contents.typed:,} typed turns do not count towards SER or WER."
    if untranscribed := contents.turns - contents.spoken - contents.typed:
        yield f"{untranscribed:,} spoken turns have no true text, and do not count towards SER or WER."
    if not contents.labelled:
        yield "The log has no acts, so critical errors, act and slot accuracy and calibration cannot be computed."
    elif not labelled:
        yield "The log's acts are not the model's, so no figure that needs acts is computed."
    if contents.without_scores:
        yield f"{contents.without_scores:,} lists lack scores; their order stands in for them."
    if result.ladder:
        if result.ladder.rungs[-1].ser is None:
            yield "No list has more than one entry, so there is no oracle."
        for name in WITHOUT_CONTEXT, WITH_CONTEXT:
            if name not in result.methods:
                yield f"The rung of {name} is empty: {result.unavailable.get(name, 'it was not among the methods')}."
    yield from _left_out(result)
    if contents.dialogues < FEW_DIALOGUES:
        yield f"Intervals from fewer than {FEW_DIALOGUES} dialogues tend to be too narrow."


def _left_out(result: Evaluation) -> Iterator[str]:
    """Why a method is missing is known only for a model that was trained just now."""
    if result.folding:
        for reason, names in by_reason(result.unavailable).items():
            yield f"Left out {', '.join(names)}: {reason}."
    elif result.unavailable:
        yield f"The model was not trained for {', '.join(result.unavailable)}."


def _overlap(result: Evaluation) -> Iterator[str]:
    overlap = result.overlap
    if overlap is None:
        if len(result.methods) > 1:
            yield "The model does not record what it was trained on, so overlap with this log was not checked."
        return
    if overlap.dialogues:
        yield (
            f"Training and test data overlap: {overlap.dialogues:,} of these {result.contents.dialogues:,} dialogues "
            "were trained on, so the figures flatter the model."
        )
    if voices := overlap.voices:
        named = ", ".join(voices[:VOICES_NAMED]) + (", ..." if len(voices) > VOICES_NAMED else "")
        yield f"Training and test voices overlap: the model was trained on {len(voices)} of this log's ({named})."
