"""The `tutor` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import simulator
from personas.files import InputError, replacing
from simulator.cli.options import ModelOption, Today, Whisper
from simulator.cli.printing import note

Practised = StrEnum("Practised", ["en", "es", "it"])
Native = StrEnum("Native", ["en", "es", "it", "zh"])


def tutor(
    terminal: Annotated[bool, typer.Option("--terminal", help="Play typed, with no page.")] = False,
    port: Annotated[int, typer.Option(help="On 127.0.0.1; 0 takes any free one.")] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    lesson: Annotated[Path | None, typer.Option(help="A teacher's lesson file.")] = None,
    data: Annotated[Path | None, typer.Option(help="Where progress is kept.", show_default="your data folder")] = None,
    model: ModelOption = None,
    whisper: Whisper = None,
    today: Today = None,
    profile: Annotated[str, typer.Option(help="Who plays, or whose data is meant.")] = "learner",
    language: Annotated[
        Practised | None, typer.Option(help="Set what the profile learns.", case_sensitive=False)
    ] = None,
    native: Annotated[Native | None, typer.Option(help="Set the profile's own language.", case_sensitive=False)] = None,
    calendar: Annotated[Path | None, typer.Option(help="Set the profile's own calendar, an .ics file.")] = None,
    level: Annotated[int | None, typer.Option(min=1, max=3, help="For a new game in the terminal.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**53, help="Likewise.")] = None,
    export: Annotated[Path | None, typer.Option(help="Write the profile's games to this .zip, and stop.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete all of the profile's data, and stop.")] = False,
) -> None:
    """Practise a language by arranging to meet."""
    choices = {"language": language and language.value, "native": native and native.value}
    if not terminal and (level or seed is not None):
        raise InputError("--level and --seed are for --terminal; the page has its own choice of level")
    with simulator.School(data, lesson=lesson, model=model, whisper=whisper, today=today) as school:
        if export or delete:
            return _manage(school, school.find(profile), export, delete)
        if terminal or calendar or language or native:
            number = school.enrol(profile, **choices).id
            if calendar:
                school.load_calendar(number, calendar.read_bytes())
        if terminal:
            from simulator.tutor.terminal import play

            play(school, number, level, seed)
        else:
            simulator.serve(school, port, browser=browser, announce=lambda url: note(f"The tutor is at {url}"))
    return None


def _manage(school: simulator.School, number: int, export: Path | None, delete: bool) -> None:
    if export:
        with replacing(export) as file:
            file.write(school.export(number))
        note(f"Wrote {export}")
    if delete:
        school.forget(number)
        note("Deleted the profile, with its games, audio and cards.")
