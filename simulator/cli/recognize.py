"""The `recognize` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def recognize(
    sources: Annotated[list[Path], typer.Argument(help="Audio files of up to 30 s, or a JSONL manifest of them.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write here instead of to stdout.")] = None,
    whisper: Annotated[
        str | None, typer.Option(help="A size, a hub name or a folder.", show_default="tiny.en for English, else small")
    ] = None,
    nbest: Annotated[int, typer.Option(help="The most hypotheses for a clip.")] = 10,
    language: Annotated[str, typer.Option(help="The language spoken, such as en, es or it.")] = "en",
    device: Annotated[str | None, typer.Option(help="cpu or cuda.", show_default="a GPU if there is one")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="The full 30 s window in float32; much slower.")] = False,
) -> None:
    """Write Whisper's N-best list for each clip, without context."""
    import msgspec
    from rich.console import Console
    from rich.progress import Progress

    from simulator import transcribing

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Recognising")

    def show(done: int, total: int) -> None:
        bar.start()  # not before now: fetching the weights draws a bar of its own
        bar.update(task, completed=done, total=total)

    try:
        lines = transcribing.recognize(
            sources, output, whisper=whisper, nbest=nbest, language=language, device=device, exact=exact, progress=show
        )
    finally:
        bar.stop()
    if output is None:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(lines))
