"""A declared mapping reads the same whether msgspec takes it at once or it has to be followed key by key."""

import gc
import math
from contextlib import suppress

import msgspec
import pytest

from flight_core.errors import InputError
from flightgraph.base.document import dump
from flightgraph.features.catalog import CATALOG
from flightgraph.scenario.declare import Keys, names_of, read, written
from flightgraph.scenario.keys import SharedKeys

SCALARS = [True, False, 0, 1, 2.0, 0.5, -1, 250, 10**30, math.nan, math.inf, "", "1", "imu", "a\n", "x" * 1001]
VALUES = [*SCALARS, *([each] * count for each in SCALARS for count in (1, 3)), [], {}, {"a": "b"}]
REQUIRED = {
    **dict.fromkeys(("at", "radius", "speed", "count"), 1),
    **dict.fromkeys(("center", "velocity", "offset"), (1, 1, 1)),
    **dict.fromkeys(("file", "lead", "name", "track"), "a"),
    **{"region": [], "target": "imu", "kind": "off"},
}


def declared(base=Keys):
    return [each for keys in base.__subclasses__() for each in (keys, *declared(keys))]


def outcome(keys, entries):
    try:
        return read(keys, entries)
    except InputError as error:
        return str(error)


def refuse(*arguments):
    raise msgspec.ValidationError


@pytest.mark.parametrize("keys", declared(), ids=lambda keys: keys.__name__)
def test_msgspec_and_the_fallback_agree_and_what_is_written_reads_back(keys, monkeypatch):
    least = {field.encode_name: REQUIRED[field.name] for field in msgspec.structs.fields(keys) if field.required}
    assert isinstance(outcome(keys, least), keys)
    documents = [least | {name: value} for name in names_of(keys) for value in VALUES]
    found = [outcome(keys, each) for each in documents]
    for each in found:
        assert isinstance(each, str) or dump(written(read(keys, written(each)))) == dump(written(each))
    monkeypatch.setattr(msgspec, "convert", refuse)
    assert [repr(outcome(keys, each)) for each in documents] == [*map(repr, found)]


def test_no_declaration_has_the_union_that_crashes_msgspec_s_garbage_collection():
    for each in (*declared(), *(key.type for key in CATALOG.extras.values())):
        with suppress(InputError):
            read(each, {})
    gc.collect()


def test_text_that_is_no_unicode_is_refused():
    assert outcome(SharedKeys, {"name": "\ud800"}).startswith("name must be one line of text")
    assert outcome(SharedKeys, {"seed": "\ud800"}).startswith("seed must be a whole number")


def test_a_mistake_deep_in_a_long_list_is_named():
    obstacles = [{"center": [1, 2, 3], "radius": 1}] * 4999 + [{"center": [1, 2, 3], "radius": True}]
    assert outcome(SharedKeys, {"obstacles": obstacles}).startswith("obstacles[4999]: radius must be a number from")
