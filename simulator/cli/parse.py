"""The `parse` command."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import simulator
from simulator.cli.options import After, Json, Pack, Today
from simulator.cli.printing import print_json

if TYPE_CHECKING:
    from dialogue_manager.reading import Reading


def parse(
    text: Annotated[str, typer.Argument(help="One turn.")],
    language: Pack = "en",
    today: Today = None,
    after: After = None,
    json: Json = False,
) -> None:
    """Show what a turn could mean, best reading first. Lower scores are better."""
    readings = simulator.parse(text, language=language, today=today, after=after)
    if json:
        print_json({"text": text, "acts": readings[0].acts, "readings": readings})
    else:
        print("\n".join(line for rank, reading in enumerate(readings, 1) for line in _lines(rank, reading)))


def _lines(rank: int, reading: Reading) -> Iterator[str]:
    scores = f"statistical {reading.statistical:.2f}, preference {reading.preference:.2f}"
    yield f"{rank}. combined {reading.combined:.2f} ({scores}, words skipped {reading.skipped})"
    for segment in reading.segments:
        yield f"   {segment.text!r}  {segment.sentence_type}"
        for index, act in enumerate(segment.acts):
            slots = " ".join(f"{name}={value}" for name, value in act.slots.items())
            yield f"     {'or ' if index else '   '}{act.act} {slots}".rstrip()
        if not segment.acts:
            yield "        no act"
