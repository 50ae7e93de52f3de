"""Whatever a document holds, the answer is a Graph or an InputError."""

import copy
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from flight_core.errors import InputError
from flight_core.faults import KINDS, TARGETS
from flight_core.vector import Vec3
from flightgraph.base.document import dump, parse
from flightgraph.features.catalog import CATALOG, SHIPPED_PARAMETERS, load_graph

VALID = {
    "vehicle": {"base": "x500", "mass": 2, "params": {"MC_ROLL_P": 5}},
    "start": [0, 0, 2],
    "mission": [{"takeoff": 3}, {"goto": [9, 0, 2]}, {"hold": 1}, "land"],
    "obstacles": [{"center": [5, 0, 2], "radius": 1, "charge": 0.5}],
    "forest": {"count": 2, "radius": [0.5, 1], "region": [[5, -9, 0], [19, 9, 5]]},
    "bounds": [[-20, -20, 0], [20, 20, 9]],
    "wind": {"mean": [1, 0, 0], "turbulence": 1, "gusts": [{"at": 1, "for": 1, "velocity": [1, 0, 0]}]},
    "events": [{"at": 1, "set": {"MC_ROLL_P": 4}}, {"at": 2, "for": 1, "velocity": [1, 0, 0], "vehicle": "a"}],
    "faults": [{"target": "gyro", "kind": "wrong", "at": 1, "offset": [1, 0, 0]}],
    "external": {"esc": ["program", 1]},
    "blocks": {},
    "fleet": {"a": {"goal": [1, 1, 1]}},
    **{"name": "n", "namespace": "n", "seed": 1, "duration": 9, "open_ended": False, "guidance": "field"},
}


def paths(value):
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path for key, part in parts for path in [(key,), *((key, *rest) for rest in paths(part))]]


WORDS = st.sampled_from(
    [*CATALOG.keys, *TARGETS, *KINDS, "x500", "at", "file", "base", "", ".", "/", "~x", "\0", "x" * 300]
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SCALARS, inner, max_size=3), max_leaves=6
)


def load_or_refuse(document, overrides=None):
    """What is accepted must also be accepted, and be the same, once resolved."""
    try:
        resolved = dump(load_graph(document, overrides).document)
    except InputError:
        return
    assert dump(load_graph(parse(resolved)).document) == resolved


def test_the_document_that_is_spoiled_below_is_valid():
    assert load_graph(VALID).name == "n"


@settings(max_examples=400)
@given(st.sampled_from(paths(VALID) + [(key,) for key in CATALOG.keys]), VALUES)
def test_any_value_in_any_place(path, value):
    document = place = copy.deepcopy(VALID)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    load_or_refuse(document)


@given(st.dictionaries(st.lists(WORDS, min_size=1, max_size=3).map(".".join), VALUES, max_size=2))
def test_any_override(overrides):
    load_or_refuse(VALID, overrides)


def test_every_parameter_at_each_end_of_its_range():
    for name, parameter in SHIPPED_PARAMETERS.items():
        for end in (parameter.low, parameter.high):
            with suppress(InputError):
                load_graph({"vehicle": "x500"}, {name: [end] * 3 if isinstance(parameter.default, Vec3) else end})


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[]{},?-\n\t'\"|#%=_.01", ": ", "  ", "&a ", "*a", "<<", "!!int ", ":", "---", "e"])))
def test_any_text(pieces):
    with suppress(InputError):
        parse("".join(pieces))
