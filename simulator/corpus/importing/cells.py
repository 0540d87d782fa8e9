"""Numbers, dates, lists and acts as people write them in a cell. A ValueError says what is wrong with one."""

import math
import re
import unicodedata
from typing import Any

import msgspec

from dialogue_manager.acts import CLUSTER_OF
from personas.dates import AmbiguousDate, DateOrder, date_of
from personas.faults import shown
from simulator.corpus.logs import MAX_TEXT_CHARACTERS, Fields

MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"))  # in a column of numbers, dates or lists
FLAGS = dict.fromkeys(("1", "true", "yes", "y"), True) | dict.fromkeys(("0", "false", "no", "n"), False)

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_SPACING = re.compile(r"[\s'’]")
_TIMER = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)")
_CALL = re.compile(r"([\w-]++)(?:\s*+\(((?:\s*+\w[^()]*+)?)\))?[\s,;|&+]*+")
_NEXT_SLOT = re.compile(r"[,;](?=\s*+[\w-]++\s*+=)")


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING)


def number(value: object, decimal: str | None) -> float:
    """`decimal` is the decimal mark, if it is known."""
    text = _SPACING.sub("", unicodedata.normalize("NFKC", str(value))).replace("−", "-")
    if "," in text and "." in text:
        decimal = max(",.", key=text.rfind)
    elif decimal is None and _GROUPED.fullmatch(text):
        raise ValueError(f"the comma in {value!r} may mark decimals or thousands; pass --decimal , or --decimal .")
    if decimal == "." and "," in text and not _GROUPED.fullmatch(text.partition(".")[0]):
        raise ValueError(f"{value!r} is not a number with a decimal point")
    if "," in text:
        text = text.replace(",", "") if decimal == "." else text.replace(".", "").replace(",", ".")
    try:
        result = float(text)
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise ValueError(f"{shown(value)} is not a finite number")
    return result


def seconds(value: object, decimal: str | None) -> float:
    """A number of seconds, or a time such as 01:02.5 or 00:01:02,500."""
    if not (match := _TIMER.fullmatch(str(value))):
        return number(value, decimal)
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))


def flag(value: object) -> bool:
    if (result := FLAGS.get(str(value).lower())) is None:
        raise ValueError(f"{shown(value)} is neither true nor false")
    return result


def date(value: object, order: DateOrder | None) -> str:
    try:
        return date_of(str(value), order).isoformat()
    except AmbiguousDate as error:
        raise ValueError(f"{error}, or pass --date-order mdy or --date-order dmy") from None


def json_value(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{shown(text)} is not JSON ({error})") from None


def items(value: object, separators: str = "|") -> list[Any]:
    """A list: as it is, as JSON, or parted by any of the separators."""
    if isinstance(value, str):
        if re.match(r"""\[\s*(["'{\[\]\d-]|null)""", value):  # but not a tag such as [noise]
            value = _python_list(value) if value.startswith(("['", '["')) else json_value(value)
        else:
            return [part.strip() for part in re.split(f"[{separators}]", value)]
    return value if isinstance(value, list) else [value]


def acts(value: object) -> list[Any]:
    """Acts as JSON, as `negate suggest(date=2027-03-02, time=18:00)`, or as labels parted by `;`, `,` or `|`."""
    if isinstance(value, str) and value.startswith("{"):
        value = json_value(value)
    elif isinstance(value, str) and not value.startswith("["):
        if len(value) > MAX_TEXT_CHARACTERS:
            raise ValueError(f"longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        calls = list(_CALL.finditer(value))
        whole = sum(len(call[0]) for call in calls) == len(value)
        if whole and ("(" in value or all(call[1] in CLUSTER_OF for call in calls)):
            return [_act(call[1], call[2] or "") for call in calls]
        if "=" in value:
            raise ValueError(f"{shown(value)} is not written as act(slot=value, slot=value)")
    return [{"act": item} if isinstance(item, str) else item for item in items(value, ";,|") if item != ""]


def _act(name: str, slots: str) -> Fields:
    """A slot without a value, as in `request(phone)`, is the value of `slot`, as in DSTC2."""
    pairs = [pair.partition("=") for pair in _NEXT_SLOT.split(slots) if pair.strip()]
    values = {
        slot.strip() if equals else "slot": (value if equals else slot).strip().strip("\"'")
        for slot, equals, value in pairs
    }
    return {"act": name, "slots": values} if values else {"act": name}


def _python_list(text: str) -> Any:
    """JSON, or the list of strings that pandas writes into a cell."""
    quoted = r"""'([^'\\]*+)'|"([^"\\]*+)\""""
    if re.fullmatch(rf"\[(?:(?:{quoted}),?\s*+)*\]", text):
        return [single or double for single, double in re.findall(quoted, text)]
    return json_value(text)
