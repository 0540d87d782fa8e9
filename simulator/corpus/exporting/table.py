"""One CSV table with a row for each turn, which `import` reads back as the same dialogues."""

import csv

from simulator.corpus.exporting.rows import Job, Labelled, Row, json_text
from simulator.corpus.guards import inert
from simulator.corpus.logs import Fields

# A turn's fields that have a column, with the types that come back from a cell unchanged.
COLUMNS: dict[str, type] = {
    "speaker": str, "text": str, "acts": list, "start": float, "end": float, "voice": str, "condition": str,
    "snr": float, "nbest": list, "heard": str, "heard_acts": list, "confidence": float, "clean": str, "corrected": str,
    "phenomena": list, "translation": str,
}  # fmt: skip
HEADER = ("dialogue", "turn", *COLUMNS, "audio", "language", "today", "spans", "state", "extra", "dialogue_extra")


def write(job: Job) -> int:
    count = 0
    with (job.folder / "turns.csv").open("w", encoding="utf-8-sig", newline="") as file:
        # Quoting all text keeps a semicolon from starting a new cell where that is the list separator.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(HEADER)
        for each in job.dialogues:
            for index, row in enumerate(row for row in each.rows if job.speaker in (None, row.turn.speaker)):
                clip = job.clip(row)
                cells = _cells(each, row) | {"audio": clip and clip.save(job.folder).path}
                cells["dialogue_extra"] = None if index else _dialogue_extra(each)
                writer.writerow([None if cell is None else _cell(cell) for cell in map(cells.get, HEADER)])
                count += 1
    return count


def _cells(each: Labelled, row: Row) -> Fields:
    """`extra` takes the fields without a column, and those that a cell would change, such as an empty text."""
    dialogue, cells, extra = each.line.dialogue, {}, {}
    for name, value in row.own.items():
        kind = COLUMNS.get(name)
        if kind and isinstance(value, (int, kind)):
            cells[name] = value
        if type(value) is not kind or (isinstance(value, str) and (not value or value != value.strip())):
            extra[name] = value
    cells |= {"dialogue": each.name, "turn": row.number, "spans": row.spans(), "state": row.state}
    today = dialogue.today and dialogue.today.isoformat()
    return cells | {"language": dialogue.language, "today": today, "extra": extra or None}


def _dialogue_extra(each: Labelled) -> Fields | None:
    shown = {"turns", "language", "today"} | ({"id"} if each.line.dialogue.id == each.name else set())
    return {name: value for name, value in each.line.fields.items() if name not in shown} or None


def _cell(value: object) -> object:
    if isinstance(value, (list, dict)):
        return json_text(value)
    return inert(value) if isinstance(value, str) else value
