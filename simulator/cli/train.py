"""The `train` command."""

from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli.options import Evidence, Language, Whisper
from simulator.cli.printing import note


def train(
    logs: Annotated[list[Path], typer.Argument(help="Corpus folders, .jsonl or .jsonl.gz files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file.")],
    method: Annotated[list[str] | None, typer.Option(help="Train only for this method; may be repeated.")] = None,
    language: Language = None,
    evidence: Evidence = None,
    whisper: Whisper = None,
) -> None:
    """Train every context model that the logs can support."""
    from simulator.models import best_method, by_reason, left_out

    model = simulator.train(
        logs,
        output,
        methods=method or (),
        language=language,
        evidence=evidence.value if evidence else None,
        whisper=whisper,
        progress=lambda part: note(f"Training {part}"),
    )
    if not method:
        for reason, names in by_reason(left_out(model)).items():
            note(f"Left out {', '.join(names)}: {reason}")
        note(f"The default method is {best_method(model)}")
    note(f"Wrote {output}")
