"""Learners' progress in one SQLite file. The caller lets one thread in at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from personas.files import InputError
from simulator.tutor.levels import Verdict
from simulator.tutor.records import Card, Profile, Record

FORMAT_VERSION = 1
FILE = "tutor.sqlite"
SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS profiles (id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS games (
    id TEXT PRIMARY KEY, profile INTEGER NOT NULL REFERENCES profiles ON DELETE CASCADE,
    language TEXT NOT NULL, level INTEGER NOT NULL, day TEXT NOT NULL, verdict TEXT, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS games_of_profile ON games (profile);
CREATE TABLE IF NOT EXISTS clips (
    game TEXT NOT NULL REFERENCES games ON DELETE CASCADE, place INTEGER NOT NULL, flac BLOB NOT NULL,
    PRIMARY KEY (game, place));
CREATE TABLE IF NOT EXISTS cards (
    profile INTEGER NOT NULL REFERENCES profiles ON DELETE CASCADE,
    language TEXT NOT NULL, text TEXT NOT NULL, card TEXT NOT NULL, PRIMARY KEY (profile, language, text));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class NotFound(InputError):
    """No such profile, game or card."""


class Played(msgspec.Struct, frozen=True):
    """A game in a list."""

    id: str
    language: str
    level: int
    day: str
    verdict: Verdict | None


def default_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("duologue", appauthor=False)


class Store:
    """Changes last only once a `transaction` around them ends."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        if folder.is_file():
            raise InputError(f"{folder}: is a file; give a folder for the learners' data")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        try:
            self._db = sqlite3.connect(self.path, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(f"{self.path}: format {version} comes from a newer Duologue; upgrade to read it")
            self._db.executescript(f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; {'' if version else SCHEMA}")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: {error}") from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self._db:
                yield
        except sqlite3.DatabaseError as error:  # such as a full disk, or a file that another program has locked
            raise InputError(f"{self.path}: {error}; the last change was not saved") from error

    def profiles(self) -> dict[int, Profile]:
        rows = self._db.execute("SELECT id, profile FROM profiles ORDER BY id")
        return {number: msgspec.json.decode(text, type=Profile) for number, text in rows}

    def profile(self, number: int) -> Profile:
        row = self._db.execute("SELECT profile FROM profiles WHERE id = ?", (str(number),)).fetchone()
        if row is None:
            raise NotFound(f"there is no profile {number}")
        return msgspec.json.decode(row[0], type=Profile)

    def add_profile(self, profile: Profile) -> int:
        return self._db.execute("INSERT INTO profiles (profile) VALUES (?)", (_json(profile),)).lastrowid or 0

    def put_profile(self, number: int, profile: Profile) -> None:
        self._db.execute("UPDATE profiles SET profile = ? WHERE id = ?", (_json(profile), number))
        if not profile.keep_audio:
            self._db.execute("DELETE FROM clips WHERE game IN (SELECT id FROM games WHERE profile = ?)", (number,))

    def delete_profile(self, number: int) -> None:
        """With its games, clips and cards. The file's bytes are overwritten."""
        self._db.execute("DELETE FROM profiles WHERE id = ?", (number,))

    def played(self, profile: int) -> list[Played]:
        """Oldest first."""
        query = "SELECT id, language, level, day, verdict FROM games WHERE profile = ? ORDER BY rowid"
        return [Played(*row) for row in self._db.execute(query, (profile,))]

    def game(self, name: str) -> Record:
        row = self._db.execute("SELECT record FROM games WHERE id = ?", (name,)).fetchone()
        if row is None:
            raise NotFound(f"there is no game {name!r}")
        return msgspec.json.decode(row[0], type=Record)

    def put_game(self, record: Record) -> None:
        """Clips of turns that were taken back go too."""
        setup = record.setup
        self._db.execute(
            "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, record = excluded.record",
            (record.id, record.profile, setup.language, setup.level, str(setup.today), record.verdict, _json(record)),
        )
        self._db.execute("DELETE FROM clips WHERE game = ? AND place >= ?", (record.id, len(record.entries)))

    def clips(self, game: str) -> dict[int, bytes]:
        return dict(self._db.execute("SELECT place, flac FROM clips WHERE game = ?", (game,)))

    def put_clip(self, game: str, place: int, flac: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO clips VALUES (?, ?, ?)", (game, place, flac))

    def cards(self, profile: int, language: str) -> dict[str, Card]:
        rows = self._db.execute("SELECT text, card FROM cards WHERE profile = ? AND language = ?", (profile, language))
        return {text: msgspec.json.decode(card, type=Card) for text, card in rows}

    def put_card(self, profile: int, language: str, card: Card) -> None:
        row = profile, language, card.text, _json(card)
        self._db.execute("INSERT OR REPLACE INTO cards VALUES (?, ?, ?, ?)", row)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
