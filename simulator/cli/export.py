"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli.options import Json, Language
from simulator.cli.printing import print_json, progress


def export(
    log: Annotated[Path, typer.Argument(help="A log, or a folder that holds train, dev and test corpora.")],
    format: Annotated[str, typer.Option(help="lhotse, nemo, kaldi, audiofolder, parquet, hyporadise, chat, trn, csv.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    speaker: Annotated[str | None, typer.Option(help="Only this speaker's turns; in chat, this seat.")] = None,
    audio: Annotated[bool, typer.Option(help="Take the clips along.")] = True,
    audio_root: Annotated[
        Path | None, typer.Option(help="The folder that clips may come from.", show_default="the log's")
    ] = None,
    labels: Annotated[bool, typer.Option(help="Work out slot spans and dialogue states.")] = True,
    language: Language = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export in the folder.")] = False,
    json: Json = False,
) -> None:
    """Write a log in a toolkit's format, with a data card."""
    with progress("Dialogues") as show:
        result = simulator.export(
            log, output, format, speaker=speaker, audio=audio, audio_root=audio_root, language=language,
            labels=labels, overwrite=overwrite, progress=show,
        )  # fmt: skip
    if json:
        print_json(result)
        return
    for name, split in result.splits.items():
        counts = f"{split.records:,} records and {split.clips:,} clips from {split.turns:,} turns"
        print(f"{result.folder} ({name}): {counts} of {split.dialogues:,} dialogues")
