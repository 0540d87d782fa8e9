"""Options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class EvidenceChoice(StrEnum):
    audio = "audio"
    nbest = "nbest"


LogArgument = Annotated[Path, typer.Argument(help="A corpus folder, a .jsonl or a .jsonl.gz.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelOption = Annotated[str | None, typer.Option(help="A file from `train`, or builtin.", show_default="builtin")]
Method = Annotated[str | None, typer.Option(help="A method's name, or file.py:Class.", show_default="the best")]
Language = Annotated[str | None, typer.Option(help="en, es, it or a pack's folder.", show_default="the log's")]
Whisper = Annotated[str | None, typer.Option(help="A size such as tiny.en, a hub name or a folder.")]
Evidence = Annotated[
    EvidenceChoice | None,
    typer.Option(
        help="What to use of a turn that has both.",
        show_default="audio in our corpora, else nbest",
        case_sensitive=False,
    ),
]
Workers = Annotated[int | None, typer.Option(help="Processes.", show_default="up to one a core")]
Pack = Annotated[str, typer.Option(help="en, es, it or a pack's folder.")]
Today = Annotated[str | None, typer.Option(help="YYYY-MM-DD.", show_default="the present day")]
After = Annotated[str | None, typer.Option(help="The turn before, which ellipsis and references lean on.")]
