"""The `decode` command."""

from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli.options import Evidence, Language, LogArgument, Method, ModelOption, Whisper, Workers
from simulator.cli.printing import note, progress


def decode(
    log: LogArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The decoded log, .jsonl or .jsonl.gz.")],
    model: ModelOption = None,
    method: Method = None,
    evidence: Evidence = None,
    whisper: Whisper = None,
    language: Language = None,
    workers: Workers = None,
) -> None:
    """Write the same log with heard, heard_acts and confidence filled in."""
    with progress("Dialogues") as show:
        count = simulator.decode(
            log,
            output,
            model=model,
            method=method,
            evidence=evidence.value if evidence else None,
            whisper=whisper,
            language=language,
            workers=workers,
            progress=show,
        )
    note(f"Wrote {count:,} dialogues to {output}")
