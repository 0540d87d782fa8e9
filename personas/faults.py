"""Why a file's values do not make a record, in plain words: the field, what it must be, and what it is."""

from collections.abc import Iterator
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
from msgspec import inspect

MAX_SHOWN = 60  # characters

_NAMES: dict[type[inspect.Type], str] = {
    inspect.StrType: "text",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.BoolType: "true or false",
    inspect.DateType: "a date written as YYYY-MM-DD",
    inspect.ListType: "a list",
    inspect.VarTupleType: "a list",
    inspect.DictType: "a set of named fields",
    inspect.StructType: "a set of named fields",
}


def shown(value: object) -> str:
    """A value as a message quotes it: briefly, and with nothing that could steer a terminal."""
    if isinstance(value, list | tuple | dict):
        return "a set of named fields" if isinstance(value, dict) else f"a list of {len(value):,}"
    if value is None or isinstance(value, bool):
        return msgspec.json.encode(value).decode()
    text = str(value)
    text = text if len(text) <= MAX_SHOWN else f"{text[: MAX_SHOWN - 3]}..."
    return repr(text) if isinstance(value, str) else text


def explained(data: object, kind: Any, error: msgspec.ValidationError, path: tuple[str, ...] = ()) -> str:
    """The message for the innermost value that msgspec refused. Items of a list are counted from 1."""
    container = _container(data, kind)
    for step, value, inner in _parts(data, container):
        try:
            msgspec.convert(value, inner, strict=False)
        except msgspec.ValidationError as own:
            return explained(value, inner, own, _extended(path, step))
    if isinstance(data, dict) and _is_record(container):
        return ": ".join([*[", ".join(path)] * bool(path), _record_fault(data, container) or str(error)])
    wanted = _described(inspect.type_info(kind))
    return f"{', '.join(path)} must be {wanted}, not {shown(data)}".lstrip()


def _extended(path: tuple[str, ...], step: str | int) -> tuple[str, ...]:
    if isinstance(step, str):
        return (*path, step if step.isprintable() and len(step) <= MAX_SHOWN else shown(step))
    return (*path[:-1], f"{path[-1].removesuffix('s') if path else 'item'} {step}")


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _container(data: object, kind: Any) -> Any:
    """The type, or the member of a union, that has the shape of the data."""
    origin = get_origin(kind)
    if origin is Annotated:
        return _container(data, get_args(kind)[0])
    if origin in (Union, UnionType):
        return next(filter(None, (_container(data, member) for member in get_args(kind))), None)
    if isinstance(data, dict):
        return kind if origin is dict or _is_record(kind) else None
    return kind if isinstance(data, list | tuple) and origin in (list, tuple) else None


def _parts(data: Any, container: Any) -> Iterator[tuple[str | int, object, Any]]:
    """Each value inside, with its name or number and its type."""
    origin, inner = get_origin(container), get_args(container)
    if _is_record(container):
        fields = msgspec.structs.fields(container)
        yield from (
            (each.encode_name, data[each.encode_name], each.type) for each in fields if each.encode_name in data
        )
    elif origin is dict:
        for name, value in data.items():
            yield from (("each name", name, inner[0]), (str(name), value, inner[1]))
    elif origin is list or ... in inner:
        yield from ((number, value, inner[0]) for number, value in enumerate(data, 1))
    elif origin is tuple and len(data) == len(inner):
        yield from zip(range(1, len(data) + 1), data, inner, strict=True)


def _record_fault(data: dict[str, Any], record: type[msgspec.Struct]) -> str | None:
    """None if the fields are in order, and it was the record's own check that failed."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(record)}
    if record.__struct_config__.forbid_unknown_fields and (unknown := [name for name in data if name not in fields]):
        known = get_close_matches(unknown[0].lower(), fields) or fields
        return f"there is no field {shown(unknown[0])}; choose from {', '.join(known)}"
    return next((f"{name} is missing" for name, field in fields.items() if field.required and name not in data), None)


def _described(info: inspect.Type) -> str:
    match info:
        case inspect.Metadata():
            return _described(info.type)
        case inspect.UnionType():
            return " or ".join(_described(each) for each in info.types if not isinstance(each, inspect.NoneType))
        case inspect.LiteralType():
            return f"one of {', '.join(map(shown, info.values))}"
        case inspect.TupleType():
            return f"a list of {len(info.item_types)}"
    limits = {
        "ge": "at least {:,}", "gt": "above {:,}", "le": "at most {:,}", "lt": "below {:,}",
        "min_length": "at least {:,} long", "max_length": "at most {:,} long", "pattern": "matching {}",
    }  # fmt: skip
    bounds = [text.format(value) for name, text in limits.items() if (value := getattr(info, name, None)) is not None]
    name = _NAMES.get(type(info), "another kind of value")
    return f"{name} ({' and '.join(bounds)})" if bounds else name
