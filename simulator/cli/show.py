"""The `show` command."""

from typing import Annotated

import typer

import simulator


def show(
    model: Annotated[str, typer.Argument(help="A file from `train`, or builtin.")],
    part: Annotated[str, typer.Argument(help="lcs, lcs-rich, sct, one of the plan- methods, or fsm (as dot).")],
    language: Annotated[str, typer.Option(help="Which built-in model.")] = "en",
) -> None:
    """Print a model's context rules, semantic tree, score combiner or finite state machine."""
    print(simulator.show(model, part, language=language))
