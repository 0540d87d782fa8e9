"""The whole loop in one call: self-play, training, speech, and the measured gain."""

from collections.abc import Callable
from pathlib import Path

from personas.files import InputError
from simulator.corpus.writing import simulate
from simulator.evaluation.evaluating import evaluate
from simulator.evaluation.result import Evaluation
from simulator.training import train

TRAINING_DIALOGUES = 1_000
SPOKEN_DIALOGUES = 10
METHODS = ("lm", "context")
REPORT = "report.html"


def demo(
    output: str | Path = "demo",
    *,
    dialogues: int = SPOKEN_DIALOGUES,
    training_dialogues: int = TRAINING_DIALOGUES,
    seed: int = 0,
    progress: Callable[[str], object] = lambda step: None,
) -> Evaluation:
    """Train on clean text self-play, and measure on `dialogues` spoken ones of the test split.

    The folder gets both corpora, the model and the report; those of an earlier demo are replaced.
    """
    if dialogues < 1:
        raise InputError(f"dialogues must be at least 1, not {dialogues}")
    folder = Path(output)
    progress(f"1/4 Text self-play: {training_dialogues:,} clean dialogues")
    simulate(training_dialogues, folder / "clean", seed=seed, overwrite=True)
    progress("2/4 Training on the clean logs")
    train(folder / "clean", folder / "demo.model", methods=METHODS)
    progress(f"3/4 Speech self-play through pyttsx3 and Whisper: {dialogues:,} dialogues of the test split")
    simulate(dialogues, folder / "spoken", seed=seed, channel="speech", split="test", overwrite=True)
    progress("4/4 Listening again, with and without context")
    return evaluate(folder / "spoken", model=folder / "demo.model", methods=METHODS, report=folder / REPORT, seed=seed)
