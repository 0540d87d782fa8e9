"""The `simulate` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

import simulator
from simulator.cli.options import Json, Method, Whisper, Workers
from simulator.cli.printing import note, print_json
from simulator.cli.waiting import estimated, long_progress

Agent = Annotated[str | None, typer.Option(help="Your own agent in this seat, as file.py:Class or module:Class.")]


def simulate(
    n: Annotated[int, typer.Option("-n", help="How many dialogues.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The corpus folder.")],
    seed: int = 0,
    channel: Annotated[str, typer.Option(help="text, speech, or fast for N-best lists without audio.")] = "text",
    preset: Annotated[str, typer.Option(help="Voices and noise: a bundled name or a TOML file.")] = "learner",
    split: Annotated[
        str, typer.Option(help="train; dev or test for unseen voices, wordings and behaviour; all for the three.")
    ] = "train",
    hold_out_dev: Annotated[bool, typer.Option("--hold-out-dev", help="Leave out dev's voices and wordings.")] = False,
    language: Annotated[str, typer.Option(help="en, es, it or a pack's folder.")] = "en",
    user_language: Annotated[str | None, typer.Option(help="Another for the user, through the interpreter.")] = None,
    model: Annotated[str | None, typer.Option(help="The listener's model, or builtin.", show_default="1-best")] = None,
    method: Method = None,
    whisper: Whisper = None,
    confusions: Annotated[str | None, typer.Option(help="The fast channel's model.", show_default="builtin")] = None,
    parse: Annotated[bool, typer.Option("--parse", help="Really parse text turns, instead of passing acts.")] = False,
    both_sides: Annotated[bool, typer.Option("--both-sides", help="Send the system through speech too.")] = False,
    audio: Annotated[bool, typer.Option(help="Keep the clips.")] = True,
    system_persona: Annotated[
        str | None, typer.Option(help="A file or a bundled name.", show_default="sampled")
    ] = None,
    user_persona: Annotated[str | None, typer.Option(help="A file or a bundled name.", show_default="sampled")] = None,
    today: Annotated[str | None, typer.Option(help="YYYY-MM-DD.", show_default="random")] = None,
    system_agent: Agent = None,
    user_agent: Agent = None,
    voice: Annotated[str | None, typer.Option(help="Your own voice, as file.py:Class or module:Class.")] = None,
    recogniser: Annotated[
        str | None, typer.Option("--recogniser", "--recognizer", help="Your own, as file.py:Class or module:Class.")
    ] = None,
    workers: Workers = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a dask.distributed scheduler.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate time and disk, from a sample.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a corpus in the folder.")] = False,
    json: Json = False,
) -> None:
    """Write dialogues of self-play. The same command resumes a stopped run, and a larger -n extends a corpus."""
    options: dict[str, Any] = dict(  # noqa: C408
        seed=seed, channel=channel.lower(), preset=preset, split=split.lower(), language=language, model=model,
        method=method, whisper=whisper, parse=parse, both_sides=both_sides, audio=audio, system_persona=system_persona,
        user_persona=user_persona, today=today, user_language=user_language, confusions=confusions,
        hold_out_dev=hold_out_dev, system_agent=system_agent, user_agent=user_agent, voice=voice, recogniser=recogniser,
        workers=workers, overwrite=overwrite,
    )  # fmt: skip
    if dry_run:
        estimate = simulator.estimate(n, output, **options)
        print_json(estimate) if json else print(estimated(estimate))
        return
    with long_progress("Dialogues") as show:
        summary = simulator.simulate(n, output, scheduler=scheduler, progress=show, **options)
    if summary.kept:
        note(f"{summary.kept:,} dialogues were there already")
    if json:
        print_json(summary)
    else:
        results = ", ".join(f"{count:,} {result}" for result, count in summary.results.items())
        print(f"{summary.folder}: {summary.dialogues:,} dialogues, {summary.turns:,} turns; appointments: {results}")
