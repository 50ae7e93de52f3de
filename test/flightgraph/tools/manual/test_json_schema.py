"""The shipped JSON Schemas are current, and a real validator agrees with the loader about them."""

import json
import re

import pytest
from helpers.flights import ROOT
from jsonschema import Draft7Validator

from flight_core.errors import InputError
from flightgraph.base.document import dump, parse, read
from flightgraph.features.catalog import CATALOG, load_graph
from flightgraph.tools.manual.json_schema import schemas

FOLDER = ROOT / "config/schemas"
SCENARIO, VEHICLE = (json.loads((FOLDER / f"{name}.schema.json").read_text()) for name in ("scenario", "vehicle"))


def complaints(schema, document):
    return [f"{error.json_path}: {error.message[:200]}" for error in Draft7Validator(schema).iter_errors(document)]


def files(*patterns):
    found = [sorted(ROOT.glob(pattern)) for pattern in patterns]
    assert all(found)
    return [pytest.param(path, id=str(path.relative_to(ROOT))) for paths in found for path in paths]


def test_the_schemas_are_current():
    assert {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()} == schemas(), "run `make docs`"


@pytest.mark.parametrize("schema", [SCENARIO, VEHICLE])
def test_each_is_a_valid_schema_that_describes_every_key(schema):
    Draft7Validator.check_schema(schema)
    for mapping in (schema, *schema["definitions"].values()):
        assert [key for key, each in mapping["properties"].items() if not each.get("description")] == []


def test_no_pattern_is_in_python_s_own_dialect():
    assert {*re.findall(r'"pattern": "([^"]*)"', "".join(schemas().values()))} == {"^.*$"}


def test_an_editor_is_offered_every_key_and_parameter_with_its_unit():
    assert SCENARIO["properties"].keys() == set(CATALOG.keys)
    offered = SCENARIO["definitions"]["Parameters"]["properties"]
    assert offered.keys() == {name for declared in CATALOG.parameters.values() for name in declared}
    assert VEHICLE["properties"]["mass"]["description"].endswith("(kg)")


@pytest.mark.parametrize("path", files("config/scenarios/*.yaml", "examples/*.yaml"))
def test_a_shipped_scenario_and_its_run_s_copy_are_accepted(path):
    assert complaints(SCENARIO, read(path)) == []
    assert complaints(SCENARIO, parse(dump(load_graph(path).document))) == []


@pytest.mark.parametrize("path", files("config/vehicles/*.yaml"))
def test_a_shipped_vehicle_is_accepted(path):
    assert complaints(VEHICLE, read(path)) == []


@pytest.mark.parametrize(
    "lines",
    [
        "goal:\nwind: {mean: }\nparams:",
        "px4: true",
        "name: 7",
        "mission: [land]",
        "fleet: {a: }",
        "rules: [list behaviors]",
    ],
)
def test_empty_keys_and_short_forms_are_accepted(lines):
    load_graph(document := parse(f"vehicle: x500\n{lines}"))
    assert complaints(SCENARIO, document) == []


@pytest.mark.parametrize(
    "lines",
    [
        "gaol: [1, 2, 3]",
        "goal: [1, 2]",
        "goal: [1, 2, high]",
        "duration: 0",
        "seed: 1.5",
        "wind: {turbulence: 21}",
        "wind: [1, 0, 0]",
        "obstacles: [{center: [9, 0, 0]}]",
        "mission: [lnd]",
        "params: {MC_ROL_P: 6}",
        "params: {MC_ROLL_P: 31}",
        "events: [{at: 1, set: {MC_ROLL_P: true}}]",
        "faults: [{target: gyros, kind: off}]",
        "follow: {lead: circle, link: {loss: 2}}",
        "criteria: {max_tilt: {max: 1}}",
        "criteria: {max_tilt_deg: {most: 1}}",
        "fleet: {a: {duration: 3}}",
        "fleet: {a: {vehicle: {base: x500, mas: 1}}}",
    ],
)
def test_a_mistake_is_refused_by_both_the_schema_and_the_loader(lines):
    document = parse(f"vehicle: x500\n{lines}")
    assert complaints(SCENARIO, document)
    with pytest.raises(InputError):
        load_graph(document)


@pytest.mark.parametrize("lines", ["mas: 1", "mass: -1", "inertia: 1", "kind: plane", "params: {MC_ROL_P: 6}"])
def test_a_mistake_in_a_vehicle_is_refused(lines):
    assert complaints(VEHICLE, parse(f"base: x500\n{lines}"))
