"""The `adapt` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import simulator
from recognition.adaptation.recipe import MEASURED_CLIPS, Recipe
from simulator.cli.options import Json, Whisper
from simulator.cli.printing import note, print_json, progress

if TYPE_CHECKING:
    from simulator.adapting import Adaptation

USUAL = Recipe()
HARM = 0.01  # of WER on general speech, beyond which the user is warned


def adapt(
    source: Annotated[Path, typer.Argument(help="A corpus or log with audio, or a manifest with text.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to give to --whisper afterwards.")],
    test: Annotated[Path | None, typer.Option(help="Measure on this, instead of holding speakers out.")] = None,
    general: Annotated[Path | None, typer.Option(help="Other speech, which should not get worse.")] = None,
    method: Annotated[str, typer.Option(help="blend with the old weights, or retrain.")] = USUAL.method,
    layers: Annotated[str, typer.Option(help="What is trained: early, encoder or all.")] = USUAL.layers,
    minutes: Annotated[float, typer.Option(help="The most time for training.")] = USUAL.minutes,
    epochs: Annotated[float, typer.Option(help="The most passes over the clips.")] = USUAL.epochs,
    tau: Annotated[
        float | None, typer.Option(help="After c clips, the new weights count c/(tau+c).", show_default="a safe one")
    ] = None,
    rate: Annotated[float, typer.Option(help="The peak learning rate.")] = USUAL.rate,
    measured: Annotated[int, typer.Option(help="The most clips of each set to measure on.")] = MEASURED_CLIPS,
    whisper: Whisper = None,
    language: Annotated[str | None, typer.Option(help="The language spoken.", show_default="the log's, or en")] = None,
    device: Annotated[str | None, typer.Option(help="cpu or cuda.", show_default="a GPU if there is one")] = None,
    seed: int = USUAL.seed,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an adapted Whisper in the folder.")] = False,
    json: Json = False,
) -> None:
    """Fine-tune Whisper, and report its error before and after."""
    with progress("Training") as show:
        result = simulator.adapt(
            source, output, test=test, general=general, whisper=whisper, language=language, device=device,
            measured=measured, overwrite=overwrite, progress=show, method=method.lower(), layers=layers.lower(),
            minutes=minutes, epochs=epochs, tau=tau, rate=rate, seed=seed,
        )  # fmt: skip
    if json:
        print_json(result)
    else:
        print(f"{output}: {table(result)}")
    if result.unseen.speakers is None:
        note("The clips do not name two speakers or more, so those measured may be by speakers who were trained on.")
    if result.unseen.after.wer > result.unseen.before.wer:
        note("The adapted Whisper is worse than the one it came from; it may need more clips, or a larger --tau.")
    if result.general and result.general.after.wer > result.general.before.wer + HARM:
        note("General speech got worse by over a point of WER; a larger --tau keeps more of the old weights.")


def table(result: Adaptation) -> str:
    run = result.training
    lines = [
        f"{result.whisper} trained on {run.clips:,} clips, for {run.epochs:g} epochs in {run.seconds:.0f} s; "
        f"with a tau of {run.tau:,.0f} the new weights count {run.share:.0%}",
        f"{'':<10}{'clips':>7}{'speakers':>10}{'WER before':>12}{'after':>8}{'SER before':>12}{'after':>8}",
    ]
    for name, each in (("unseen", result.unseen), ("general", result.general)):
        if each:
            rates = f"{each.before.wer:>12.1%}{each.after.wer:>8.1%}{each.before.ser:>12.1%}{each.after.ser:>8.1%}"
            lines.append(f"{name:<10}{each.clips:>7}{each.speakers or '?':>10}{rates}")
    return "\n".join(lines)
