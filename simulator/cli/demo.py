"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli.options import Json
from simulator.cli.printing import note, print_json


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="For the corpora, model and report.")] = Path("demo"),
    n: Annotated[int, typer.Option("-n", help="Spoken dialogues. More give narrower intervals.")] = 10,
    seed: int = 0,
    json: Json = False,
) -> None:
    """Simulate, train, evaluate and write the report."""
    from simulator.demonstration import REPORT
    from simulator.evaluation.printout import printout

    result = simulator.demo(output, dialogues=n, seed=seed, progress=note)
    if json:
        print_json(result)
    else:
        print(printout(result, cumulative_error=False))
    note(f"Wrote {output / REPORT}")
