"""Declares a document's keys as msgspec types, which reading, writing back and the JSON Schema all follow.

msgspec checks and converts each mapping. Where it refuses one, `read` follows the type key by key, to accept what a
file may also say (keys in any case, empty keys, 2.0 for 2) or else to name the key's path and the cure.

In a union with a bounded type, use `tuple[X, ...]`. There msgspec 0.23 segfaults on a tuple of fixed length.
"""

import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, inspect

from flight_core.errors import InputError, known
from flightgraph.base.document import MAX_TEXT, ONE_LINE, at, flag, items, mapping, number, text, whole

T = TypeVar("T")


class Keys(msgspec.Struct, forbid_unknown_fields=True, rename={"for_": "for", "from_": "from"}):
    """The base of each declared mapping. A field of None was not given."""


def about(meaning: str | None = None, most: int | None = None, **wording: str) -> Meta:
    """Declare what a key means, and the `most` entries of a list, which every list needs.

    `called` replaces the key's name in errors, and `wrong_shape` is the whole error for a value of another shape.
    """
    return Meta(description=meaning, max_length=most, extra=wording)


def within(low: float, high: float, unit: str = "", meaning: str | None = None, **wording: str) -> Meta:
    """Declare a number's range, unit and meaning."""
    return Meta(ge=low, le=high, description=meaning, extra={"unit": unit, **wording}, extra_json_schema={"unit": unit})


def checked_later(meaning: str | None = None, **json_schema: Any) -> Meta:
    """Declare a value whose check depends on other keys or on the vehicle. Only editors use its `json_schema`."""
    return Meta(description=meaning, extra_json_schema=json_schema)


def three_numbers(limit: float, unit: str) -> Any:
    """Return the type of a vector whose components are within ±limit."""
    part = Annotated[float, within(-limit, limit, unit)]
    wording = about(wrong_shape="{name} must be three numbers such as [1, 2, 3], not {value}")
    return Annotated[tuple[part, part, part], wording]


def one_of(names: Collection[str]) -> Any:
    """Return the type of a choice. Errors list the names in this order, which a bare Literal loses."""
    return Annotated[Literal[tuple(names)], Meta(extra={"choices": tuple(names)})]


def keyed(meanings: Mapping[str, str], value: Any) -> Any:
    """Return the type of a mapping that keeps its order, whose keys are among `meanings` and have one type of value."""
    properties = {name: {"description": meaning} for name, meaning in meanings.items()}
    return Annotated[dict[one_of(meanings), value], Meta(extra_json_schema={"properties": properties})]  # type: ignore[misc]


Text = Annotated[str, Meta(pattern=ONE_LINE, max_length=MAX_TEXT)]
_type_info = cache(inspect.type_info)
_SHAPES = (
    (dict, inspect.StructType | inspect.DictType),
    (list | tuple, inspect.ListType | inspect.TupleType | inspect.VarTupleType),
    (str, inspect.StrType | inspect.LiteralType),
    (bool, inspect.BoolType),
    (type(None), inspect.NoneType),
)


def read(declared: Any, value: object, name: str = "") -> Any:
    """Return a document's value as its declared type, or refuse it under this name."""
    return _read(_type_info(declared), value, name, {})


def read_part(keys: type[T], entries: Mapping[str, Any]) -> T:
    """Read those of the entries that `keys` declares, and leave the others."""
    return read(keys, {name: entries[name] for name in names_of(keys) if name in entries})  # type: ignore[no-any-return]


def _read_keys(declared: inspect.StructType, value: object) -> Any:
    entries = mapping(value, names_of(declared.cls))
    try:
        return msgspec.convert(entries, declared.cls)
    except (msgspec.ValidationError, UnicodeError):
        mapping(entries, entries, required=[each.encode_name for each in declared.fields if each.required])
    fields = [(each, key) for each in declared.fields if (key := each.encode_name) in entries]
    return declared.cls(**{each.name: _read(each.type, entries[key], key, {}) for each, key in fields})


def _read(declared: inspect.Type, value: Any, name: str, wording: Mapping[str, Any]) -> Any:
    match declared:
        case inspect.Metadata(type=inner, extra=extra):
            return _read(inner, value, (extra or {}).get("called", name), {**wording, **(extra or {})})
        case inspect.UnionType(types=options):
            kinds = next((kinds for shape, kinds in _SHAPES if isinstance(value, shape)), ())
            fitting = (each for each in options if isinstance(getattr(each, "type", each), kinds))
            return _read(next(fitting, options[0]), value, name, wording)
        case inspect.StructType():
            with at(name):
                return _read_keys(declared, value)
        case inspect.DictType(key_type=key_type, value_type=inner):
            with at(name):
                if not isinstance(value, dict) and "wrong_shape" in wording:
                    raise InputError(wording["wrong_shape"])
                entries = mapping(value, getattr(key_type, "extra", {}).get("choices"))
                return {key: _read(inner, each, key, {}) for key, each in entries.items()}
        case inspect.ListType() | inspect.VarTupleType():
            found = items(name, value, declared.max_length or 0, lambda each: _read(declared.item_type, each, "", {}))
            return found if isinstance(declared, inspect.ListType) else tuple(found)
        case inspect.TupleType(item_types=parts):
            if not isinstance(value, list | tuple) or len(value) != len(parts):
                raise InputError(wording["wrong_shape"].format(name=name, value=reprlib.repr(value)))
            return tuple(_read(part, each, name, {}) for part, each in zip(parts, value, strict=True))
        case inspect.FloatType(ge=low, le=high) if low is not None and high is not None:
            return number(name, value, low, high, wording["unit"])
        case inspect.IntType(ge=int(low), le=int(high)):
            return whole(name, value, low, high)
        case inspect.BoolType():
            return flag(name, value)
        case inspect.LiteralType():
            return known(value, wording["choices"], name)
        case inspect.StrType(pattern=str()):
            return text(name, value)
    return value


def build_each(name: str, entries: Sequence[Any], build: Callable[[Any], T]) -> list[T]:
    """Return what each entry of a list stands for. An error names the entry."""
    return items(name, entries, len(entries), build)


def names_of(keys: Any) -> tuple[str, ...]:
    """Return the keys of a declared mapping, as a document spells them."""
    return tuple(keys.__struct_encode_fields__)


def given(keys: Keys) -> dict[str, Any]:
    """Return the keys that have a value, as a document spells them."""
    pairs = zip(names_of(keys), msgspec.structs.astuple(keys), strict=True)
    return {name: value for name, value in pairs if value is not None}


def written(value: Any) -> Any:
    """Return the entry that `read` turns into this value, with its defaults spelled out."""
    if isinstance(value, Keys | dict):
        return {key: written(each) for key, each in (given(value) if isinstance(value, Keys) else value).items()}
    return [*map(written, value)] if isinstance(value, list) else value
