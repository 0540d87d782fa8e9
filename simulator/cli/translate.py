"""The `translate` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli.options import After, Json, Today, Whisper
from simulator.cli.printing import note, print_json


def translate(
    source: Annotated[str, typer.Option("--from", help="en, es, it or a pack's folder.")],
    target: Annotated[str, typer.Option("--to", help="Likewise.")],
    turn: Annotated[str | None, typer.Argument(help="Text, or an audio file.", show_default="standard input")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .txt, or an audio file such as .wav.")
    ] = None,
    today: Today = None,
    after: After = None,
    whisper: Whisper = None,
    json: Json = False,
) -> None:
    """Interpret one turn about arranging to meet. Exits 1 if none of it is understood."""
    from dialogue_manager.language.parser import MAX_CHARACTERS
    from recognition.sound_formats import SUFFIXES

    if turn is None:
        typed = sys.stdin.buffer.read(4 * (MAX_CHARACTERS + 1))  # a character has at most four bytes
        turn = typed.decode("utf-8-sig", "surrogateescape").strip()
    is_audio = turn.lower().endswith(SUFFIXES)
    result = simulator.translate(
        Path(turn) if is_audio else turn, source, target, output, today=today, after=after, whisper=whisper
    )
    if json:
        print_json(result)
    elif result.text:
        print(result.text)
    if is_audio:
        note(f"Heard: {result.source!r}")
    if not result.text:
        note(f"Not understood: {result.source!r}. Only talk about arranging to meet can be translated.")
        raise typer.Exit(1)
    if result.left_out:
        note(f"Not understood, and left out: {', '.join(map(repr, result.left_out))}")
