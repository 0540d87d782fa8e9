"""A language pack: the folder of data files that drives both generation and parsing."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from dialogue_manager.acts import ACTS
from dialogue_manager.language.grammar import Grammar
from dialogue_manager.language.normalising import Normaliser
from dialogue_manager.language.times import Times
from dialogue_manager.language.tokens import PACKS
from dialogue_manager.language.wordings import PLACEHOLDER, Forms, Wording, read_wordings
from personas.files import InputError, checked, read_toml
from personas.world import World

SECTIONS = {"activity": "activities", "place": "places", "event": "events"}

Entry = dict[str, str | list[str]]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of pack.toml."""

    language: str | None = None
    extends: str | None = None
    replaces: list[str] = []
    avoid_repeating: list[str] = []
    generation_only: bool = False
    between_sentences: str = " "


class Lexicon(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of lexicon.toml."""

    activities: dict[str, Entry] = {}
    places: dict[str, Entry] = {}
    events: dict[str, Entry] = {}
    defaults: dict[str, dict[str, str]] = {}


class Pack(msgspec.Struct, frozen=True, eq=False):
    """`folders` are those the pack was read from, the one it extends first. `keywords` name an id in free speech."""

    language: str
    folders: tuple[Path, ...]
    world: World
    times: Times
    normaliser: Normaliser
    forms: Forms
    keywords: dict[str, dict[str, list[str]]]
    wordings: tuple[Wording, ...]
    avoid_repeating: tuple[str, ...]
    generation_only: bool = False
    between_sentences: str = " "

    def require_parsing(self) -> None:
        """Refuses a pack that can only say sentences."""
        if self.generation_only:
            raise InputError(
                f"{self.language!r} is for hints and translations only: it cannot be parsed or simulated. "
                f"Choose from {', '.join(languages())}"
            )

    def without(self, wording_ids: Iterable[str]) -> Pack:
        """A copy whose generator and parser lack these wordings."""
        dropped = set(wording_ids)
        return msgspec.structs.replace(self, wordings=tuple(w for w in self.wordings if w.id not in dropped))

    def grammar(self) -> Grammar:
        """The shared cue grammar with the pack's own, read anew."""
        return Grammar(_files((PACKS, *self.folders), "grammar.toml"))

    def files(self, name: str) -> list[Path]:
        """The files of this name in the pack's folders, the one it extends first."""
        return _files(self.folders, name)


def languages(generation_only: bool = False) -> list[str]:
    """The codes of the bundled packs that can be parsed and simulated; with `generation_only`, of the others too."""
    return sorted(path.parent.name for path in PACKS.glob("*/pack.toml" if generation_only else "*/grammar.toml"))


def load_pack(language_or_folder: str | Path = "en") -> Pack:
    """A bundled pack by its language code, or the pack in a folder."""
    if isinstance(language_or_folder, str) and language_or_folder.lower() in languages(generation_only=True):
        return _bundled(language_or_folder.lower())
    folder = Path(language_or_folder)
    if not (folder / "pack.toml").is_file():
        raise InputError(f"{folder}: neither a bundled language ({', '.join(languages())}) nor a folder with pack.toml")
    return _read(folder)


@cache
def _bundled(language: str) -> Pack:
    return _read(PACKS / language)


def _read(folder: Path) -> Pack:
    path = folder / "pack.toml"
    settings = checked(read_toml(path), Settings, path)
    extends = settings.extends and settings.extends.strip().lower()
    if extends not in (None, *languages()):
        raise InputError(f"{path}: extends must be one of {', '.join(languages())}, not {settings.extends!r}")
    base = _bundled(extends) if extends else None
    language = (settings.language or "").strip().lower() or extends
    if not language:
        raise InputError(f"{path}: give `language`, or the bundled pack that this one `extends`")
    folders = (*(base.folders if base else ()), folder)
    for_parsing = () if settings.generation_only else ("grammar.toml", "spelling.toml")
    for name in ("lexicon.toml", "wordings.toml", *for_parsing, "times.toml"):
        if not _files(folders, name):
            raise InputError(f"{folder}: {name} is missing")
    world = _world(_files((PACKS, *folders), "world.toml")[-1])
    forms, keywords = _lexicon(_files(folders, "lexicon.toml"), world)
    return Pack(
        language,
        folders,
        world,
        Times.load(_files(folders, "times.toml")[-1]),
        Normaliser.load(spellings[-1]) if (spellings := _files(folders, "spelling.toml")) else Normaliser(),
        forms,
        keywords,
        _wordings(folders, forms, settings.replaces),
        (*(base.avoid_repeating if base else ()), *settings.avoid_repeating),
        settings.generation_only,
        settings.between_sentences,
    )


def _files(folders: Iterable[Path], name: str) -> list[Path]:
    return [folder / name for folder in folders if (folder / name).is_file()]


def _world(path: Path) -> World:
    world = checked(read_toml(path), World, path)
    if not world.activities or len(world.names) < 2:
        raise InputError(f"{path}: needs at least one activity and two names")
    for name, activity in world.activities.items():
        if not (activity.places and activity.parts and 0 < activity.minutes <= 720):
            raise InputError(f"{path}: activity {name!r} needs a place, a part of the day, and 1 to 720 minutes")
    return world


def _wordings(folders: tuple[Path, ...], forms: Forms, replaces: list[str]) -> tuple[Wording, ...]:
    wordings: list[Wording] = []
    for path in _files(folders, "wordings.toml"):
        own = read_wordings(path, forms)
        if path.parent == folders[-1]:
            if unworded := set(replaces) - {wording.act for wording in own}:
                raise InputError(f"{path}: pack.toml replaces {min(unworded)!r}, which has no wording here")
            covered = {(w.act, str(w.fixed), w.fills) for w in own if w.act in replaces}
            wordings = [w for w in wordings if (w.act, str(w.fixed), w.fills) not in covered]
        wordings += own
    if silent := set(ACTS) - {wording.act for wording in wordings}:
        raise InputError(f"{folders[-1] / 'wordings.toml'}: no wording for {', '.join(sorted(silent))}")
    return tuple(wordings)


def _lexicon(paths: list[Path], world: World) -> tuple[Forms, dict[str, dict[str, list[str]]]]:
    """The forms and the keywords of each id of the world. An activity may also be the event that fills a calendar."""
    lexicons = [checked(read_toml(path), Lexicon, path) for path in paths]
    places = dict.fromkeys(place for activity in world.activities.values() for place in activity.places)
    ids: dict[str, Iterable[str]] = {"activity": world.activities, "place": places, "event": world.events}
    forms: dict[str, dict[str, dict[str, str]]] = {}
    keywords: dict[str, dict[str, list[str]]] = {}
    for slot, section in SECTIONS.items():
        forms[slot], keywords[slot] = {}, {}
        defaults = {form: text for lexicon in lexicons for form, text in lexicon.defaults.get(section, {}).items()}
        for name in ids[slot]:
            where = f"{paths[-1]}: {section}.{name}"
            entry: dict[str, Any] = {}
            for lexicon in lexicons:
                entry |= getattr(lexicon, section).get(name, {})
            if not entry:
                raise InputError(f"{where} is missing; every id of world.toml needs its words")
            words = checked(entry.pop("words", []), list[str], f"{where}.words")
            forms[slot][name] = _with_defaults(checked(entry, dict[str, str], where), defaults, where)
            keywords[slot][name] = words or list(entry.values())
    forms["event"] = forms["activity"] | forms["event"]
    return forms, keywords


def _with_defaults(forms: dict[str, str], defaults: dict[str, str], where: str) -> dict[str, str]:
    for form, template in defaults.items():
        if form not in forms:
            if lacking := set(PLACEHOLDER.findall(template)) - set(forms):
                raise InputError(f"{where}: needs the form {min(lacking)!r}")
            forms[form] = PLACEHOLDER.sub(lambda match: forms[match[1]], template)
    if empty := [form for form, text in forms.items() if not text.strip()]:
        raise InputError(f"{where}: the form {empty[0]!r} is empty")
    return forms
