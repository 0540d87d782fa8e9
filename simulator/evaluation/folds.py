"""Cross-validation: each dialogue is heard by a model trained and tuned without its fold."""

from collections.abc import Iterator, Sequence

import msgspec

from dialogue_manager.context.corpus import Corpus
from dialogue_manager.context.model import Model
from dialogue_manager.log import variant
from personas.files import InputError
from simulator.corpus.logs import Fields, Line

LEAVE_ONE_OUT = ("dialogue", "each")


class Folding(msgspec.Struct, frozen=True):
    folds: int
    groups: int
    group_by: str | None


def deal(lines: Sequence[Line], folds: int | str, group_by: str | None) -> tuple[list[list[int]], Folding]:
    """The dialogues of each fold, by index. Whole groups are dealt, largest first, each to the emptiest fold."""
    groups = _groups(lines, group_by) if group_by else [[index] for index in range(len(lines))]
    wanted = str(folds).strip().lower()
    if wanted not in LEAVE_ONE_OUT and (not wanted.isdecimal() or int(wanted) < 2):
        raise InputError(f"folds must be a number from 2 up, or {' or '.join(LEAVE_ONE_OUT)}, not {folds!r}")
    count = max(len(groups), 2) if wanted in LEAVE_ONE_OUT else int(wanted)
    if count > len(groups):
        what = f"groups that share no {group_by!r}" if group_by else "dialogues"
        raise InputError(f"{count} folds need as many {what}, and the log has {len(groups)}")
    dealt: list[list[int]] = [[] for _ in range(count)]
    for group in sorted(groups, key=len, reverse=True):
        min(dealt, key=len).extend(group)
    return [sorted(fold) for fold in dealt], Folding(count, len(groups), group_by)


def models(corpus: Corpus, folds: Sequence[Sequence[int]]) -> Iterator[tuple[Model, list[int]]]:
    """For each fold, a model of the other dialogues. Its parts are trained when they are first asked for."""
    for fold in folds:
        rest = sorted(set(range(len(corpus.dialogues))).difference(fold))
        training = msgspec.structs.replace(
            corpus,
            dialogues=[corpus.dialogues[index] for index in rest],
            scripts=[corpus.scripts[index] for index in rest],
        )
        yield Model(training), list(fold)


def _groups(lines: Sequence[Line], field: str) -> list[list[int]]:
    """Dialogues that share a value are one group, so a dialogue with two values joins two groups."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(range(len(lines)))
    first_with: dict[bytes, int] = {}
    for index, line in enumerate(lines):
        if not (values := _values(line.fields, field)):
            raise InputError(f"{line.place}: neither the dialogue nor any of its turns has a {field!r} to group by")
        for value in values:
            joined.merge(index, first_with.setdefault(value, index))
    return sorted(sorted(group) for group in joined.subsets())


def _values(fields: Fields, field: str) -> set[bytes]:
    found = [fields[field]] if fields.get(field) is not None else [turn.get(field) for turn in fields["turns"]]
    values = [variant(value) if field == "voice" and isinstance(value, str) else value for value in found]
    return {msgspec.json.encode(value, order="sorted") for value in values if value is not None}
