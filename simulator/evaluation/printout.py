"""An evaluation as plain text."""

import textwrap
from collections.abc import Iterator, Sequence

from simulator.evaluation import tables
from simulator.evaluation.result import Evaluation
from simulator.evaluation.tables import Table

WIDTH = 100


def printout(
    result: Evaluation, *, details: bool = False, by: Sequence[str] = (), cumulative_error: bool = True
) -> str:
    """The ladder and every method or, without a ladder, their acts. The options add tables that the result has."""
    blocks = [f"{result.log}: {tables.summary(result)}; model: {result.model}"]
    blocks += map(plain, tables.ladder_tables(result))
    if result.ladder:
        blocks.append("\n".join(textwrap.fill(line, WIDTH) for line in tables.findings(result.ladder)))
    blocks += map(plain, _tables(result, details, by, cumulative_error))
    remarks = [*result.notes, *[f"No turn has a value for {field}." for field in by if field not in result.by]]
    blocks.append(
        "\n".join(
            textwrap.fill(f"Note: {line}", WIDTH, subsequent_indent="  ", break_on_hyphens=False) for line in remarks
        )
    )
    return "\n\n".join(_printable(block) for block in blocks if block)


def _tables(result: Evaluation, details: bool, by: Sequence[str], cumulative_error: bool) -> Iterator[Table]:
    yield from tables.method_tables(result)
    if details or not result.ladder:
        yield from tables.act_tables(result)
    if details:
        yield from tables.calibration_tables(result)
        yield from tables.confusion_tables(result)
        yield from tables.analysis_tables(result)
    yield from tables.group_tables(result, by)
    if cumulative_error:
        yield from tables.cumulative_tables(result)
    if result.ambiguity:
        yield tables.ambiguity_table(result.ambiguity)
    yield from tables.closed_loop_tables(result)


def plain(table: Table) -> str:
    rows = [[" ".join(str(cell).split()) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]).rstrip() for row in rows
    ]
    return "\n".join([table.title, *lines, *textwrap.wrap(table.caption, WIDTH)])


def _printable(text: str) -> str:
    """Names come from the log, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
