"""The `stats` command."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import simulator
from simulator.cli.options import Json, Language, LogArgument
from simulator.cli.printing import print_json, progress

if TYPE_CHECKING:
    from simulator.corpus.statistics import Share, Statistics

SPEAKERS_LISTED = 10

Rows = list[tuple[str, str, str]]  # a name, a figure and a remark


def stats(log: LogArgument, language: Language = None, json: Json = False) -> None:
    """Print a log's size, perplexity, acts, diversity and task success."""
    with progress("Dialogues") as show:
        result = simulator.stats(log, language=language, progress=show)
    if json:
        print_json(result)
    else:
        print("\n\n".join(_table(title, rows) for title, rows in _sections(result) if rows))


def _sections(result: Statistics) -> Iterator[tuple[str, Rows]]:
    yield "Corpus", _corpus(result)
    yield "Turns by speaker", _rows(result.speakers)[:SPEAKERS_LISTED]
    phenomena = [
        (name, f"{each.occurrences:,}", f"in {each.turns.count:,} turns ({each.turns.share:.1%})")
        for name, each in result.phenomena.items()
    ]
    yield "Phenomena", phenomena + _rows({"turns without any": result.unaffected})
    yield "Acts", _rows(result.acts)
    yield "Acts, as IRST's 18", _rows(result.irst_acts)
    variety = result.diversity
    distinct = {"dialogues, slot values aside": variety.dialogues, "act sequences": variety.act_sequences}
    yield "Distinct", _rows(distinct | {"turns": variety.turns} | {f"{n}-grams": s for n, s in variety.ngrams.items()})
    if success := result.success:
        shares = {"succeeded": success.succeeded, "an appointment was possible": success.possible}
        yield "Task success", _rows(shares | {f"result: {name}": share for name, share in success.results.items()})


def _corpus(result: Statistics) -> Rows:
    rows = [
        ("dialogues", f"{result.dialogues:,}", ""),
        ("turns", f"{result.turns:,}", f"{result.turns_per_dialogue:.1f} a dialogue"),
        ("words", f"{result.words:,}", f"{result.words_per_turn:.1f} a turn" if result.words_per_turn else ""),
        ("vocabulary", f"{result.vocabulary:,}", ""),
    ]
    if (found := result.perplexity) is None:
        return [*rows, ("bigram perplexity", "n/a", "too few dialogues with text")]
    interval = "95% interval {:.1f} to {:.1f}; ".format(*found.interval) if found.interval else ""
    remark = f"{interval}{found.dialogues:,} dialogues held out; {found.unknown.share:.1%} of their words unknown"
    return [*rows, ("bigram perplexity", f"{found.value:.1f}", remark)]


def _rows(shares: Mapping[str, Share | None]) -> Rows:
    return [(name, f"{each.count:,}", f"{each.share:6.1%}") for name, each in shares.items() if each]


def _table(title: str, rows: Rows) -> str:
    """Names come from the log, and must not steer the terminal."""
    rows = [(name if name.isprintable() else repr(name), figure, remark) for name, figure, remark in rows]
    left, right = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join([title, *(f"  {name:<{left}}  {figure:>{right}}  {note}".rstrip() for name, figure, note in rows)])
