"""CSV and TSV transcripts, with a row for each turn or for each hypothesis."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import msgspec

from personas.files import InputError
from simulator.corpus.guards import restored
from simulator.corpus.importing.columns import EVIDENCE, roles
from simulator.corpus.importing.grouping import dialogues
from simulator.corpus.importing.records import Layout, Record
from simulator.corpus.importing.source import Read, Source, opened
from simulator.corpus.logs import MAX_LINE_CHARACTERS
from simulator.corpus.tidying import folded

SEPARATORS = ",;\t|"
HEADER_LINES, HEADER_CHARACTERS = 50, 100_000  # where the header is looked for, and how long it may be


def read(source: Source) -> Iterator[Read]:
    return dialogues(_records(source), source)


def _header(source: Source) -> tuple[int, str, list[str]]:
    """The number of the line that names most of our columns, its separator, and its cells."""
    with opened(source.path) as file:
        lines = [line[:HEADER_CHARACTERS].rstrip("\r\n") for line in islice(file, HEADER_LINES)]
    best, found = 0, None
    for number, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            names = [name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            known = roles(names, source.options.columns)
            if len(known) > best and not EVIDENCE.isdisjoint(known):
                best, found = len(known), (number, separator, names)
    if found is None:
        first = next((line for line in lines if line.strip()), "")
        raise InputError(
            f"{source.path}: none of the first {HEADER_LINES} lines is a header with a column of text, hypotheses or "
            f"audio; name yours with --column text=NAME (the file begins {first[:80]!r})"
        )
    _check_header(found[2], source, f"{source.path}, line {found[0]}")
    return found


def _check_header(names: list[str], source: Source, place: str) -> None:
    counts = Counter(filter(None, map(folded, names)))
    if twice := [name for name in names if counts[folded(name)] > 1]:
        raise InputError(f"{place}: two columns are named {twice[0]!r}")
    if absent := [name for name in source.options.columns.values() if folded(name) not in counts]:
        raise InputError(f"{place}: no column is named {absent[0]!r}; there are {', '.join(map(repr, names))}")


def _rows(source: Source, skipped: int, separator: str) -> Iterator[tuple[list[str], str]]:
    """The rows that hold anything, each with the line on which it begins."""
    quote = '"' if source.options.quotes else None
    limit, number = csv.field_size_limit(MAX_LINE_CHARACTERS), skipped + 1
    with opened(source.path) as file:
        lines = islice(file, skipped, None)
        reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if any(cells := [cell and restored(cell.strip()) for cell in row]):
                    yield cells, f"{source.path}, line {number}"
                number = skipped + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{source.path}, line {number}: a quoted cell does not end properly ({error}); "
                "if quotation marks are plain text in this file, pass --no-quotes"
            ) from error
        finally:
            csv.field_size_limit(limit)


def _records(source: Source) -> Iterator[Record]:
    number, separator, header = _header(source)
    while not header[-1]:
        header.pop()
    layout = Layout(header, source, {}, "," if separator == ";" else None)
    source.notes.append(f"Columns, from line {number}: {layout}")
    # Without a column of dialogues, the turns of named speakers are one dialogue.
    whole = "speaker" in layout.roles and layout.roles.keys().isdisjoint(("dialogue", "id"))
    dialogue = source.path.stem if whole else None
    for cells, place in _rows(source, number, separator):
        if cells[: len(header)] == header:  # tables joined end to end
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{place}: has more cells than the header's {len(header)}; quote a text with {separator!r}"
            )
        record = layout.record([cell or None for cell in cells], place)
        if "speaker" in layout.roles and "speaker" not in record.turn and record.turn.keys() != {"nbest"}:
            raise InputError(f"{place}: names no speaker")
        if EVIDENCE.isdisjoint(record.turn):
            if len(cells) <= min(layout.roles[role] for role in EVIDENCE & layout.roles.keys()):
                raise InputError(f"{place}: ends after {len(cells)} of the header's {len(header)} cells")
            record.turn["text"] = ""
        dialogue = record.dialogue or dialogue  # a merged cell is saved in its first row only
        yield msgspec.structs.replace(record, dialogue=dialogue)
