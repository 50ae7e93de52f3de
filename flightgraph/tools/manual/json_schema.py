"""Writes the JSON Schemas of scenarios and vehicle files, for editors. `make docs` runs it."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec

from flight_core.parameters import Parameter
from flight_core.vector import Vec3
from flightgraph.base.document import ONE_LINE
from flightgraph.features.catalog import CATALOG
from flightgraph.scenario.declare import Keys, about, checked_later, within
from flightgraph.scenario.keys import CraftKeys, SharedKeys, VehicleKeys

_NULL = {"type": "null"}
_BEFORE_A_KEY = re.compile(r' (?="[^"]+": \{"(description|title)")')
"""One line for each key keeps the files short and their diffs readable."""


def _type_of(parameter: Parameter) -> Any:
    if parameter.json_schema:
        return Annotated[Any, checked_later(parameter.meaning, **parameter.json_schema)]
    is_vector, bounds = isinstance(parameter.default, Vec3), within(parameter.low, parameter.high, parameter.unit)
    part: Any = Annotated[float if is_vector else type(parameter.default), bounds]
    return Annotated[tuple[part, part, part] if is_vector else part, about(parameter.meaning)]


def _first(node: Any, key: str) -> Any:
    """Return a schema's value for this key, or else that of the first of its alternatives or items to have one."""
    parts = node if isinstance(node, list) else [node.get(each, []) for each in ("anyOf", "items")]
    own = isinstance(node, dict) and node.get(key)
    return own or next(filter(None, (_first(part, key) for part in parts if part)), None)


def _for_editors(node: dict[str, Any]) -> dict[str, Any]:
    """Rewrite one of msgspec's schemas as draft 7, with each key's unit in its description, and empty keys allowed."""
    if node.get("pattern") == ONE_LINE:  # That is in Python's dialect, and a whole number counts as text too.
        node |= {"type": ["string", "integer"], "pattern": "^.*$"}
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")
    if "properties" in node and isinstance(value := node.get("additionalProperties"), dict):  # From `keyed`.
        node["properties"] = {name: value | each for name, each in node["properties"].items()}
        node["additionalProperties"] = False
        node.pop("propertyNames", None)
    for name, each in node.get("properties", {}).items():
        meaning, unit = _first(each, "description"), _first(each, "unit")
        may_be_empty = name not in node.get("required", ()) and _NULL not in each.get("anyOf", ())
        hints = {"description": f"{meaning} ({unit})" if unit else meaning, "default": each.pop("default", None)}
        if each.get("description") == meaning:
            each.pop("description", None)
        hints = {key: hint for key, hint in hints.items() if hint not in (None, [], {})}
        node["properties"][name] = hints | ({"anyOf": [each, _NULL]} if may_be_empty else each)
    return node


def _definitions(*keys: type) -> dict[str, Any]:
    _, found = msgspec.json.schema_components(keys, ref_template="#/definitions/{name}")
    return {name: json.loads(json.dumps(each), object_hook=_for_editors) for name, each in found.items()}


def _with_parameters(name: str, base: type, tables: list[Any]) -> type:
    """Return the base with a key for each parameter. Where kinds of vehicle share a name, the wider range counts."""
    found: dict[str, Parameter] = {}
    for key, each in (pair for table in tables for pair in table.items()):
        first = found.get(key, each)
        found[key] = first._replace(low=min(first.low, each.low), high=max(first.high, each.high))
    keys = {f"field_{index}": key for index, key in enumerate(found)}  # A parameter's name need not be an identifier.
    fields = [(field, _type_of(found[key]), None) for field, key in keys.items()]
    return msgspec.defstruct(name, fields, bases=(base,), rename=keys)


def schemas() -> dict[str, str]:
    """Return the text of each schema, by its file's name."""
    parameters = _with_parameters("Parameters", Keys, list(CATALOG.parameters.values()))
    vehicle = _with_parameters("Vehicle", VehicleKeys, [each.constants for each in CATALOG.formats.values()])
    of_vehicle = _definitions(vehicle, parameters)
    of_vehicle["Vehicle"]["properties"]["kind"]["anyOf"][0] = {"enum": list(CATALOG.formats)}
    extras = [(key.name, key.type, None) for key in CATALOG.extras.values()]
    found = _definitions(SharedKeys, msgspec.defstruct("Member", extras, bases=(CraftKeys,))) | of_vehicle
    scenario = found.pop("SharedKeys")
    scenario["properties"] = found["Member"]["properties"] | scenario["properties"]
    # A user's blocks have parameters of their own, so names are checked only where there can be no such block.
    found["Parameters"] = found["Parameters"] | {"additionalProperties": True}
    names = {"propertyNames": {"enum": list(found["Parameters"]["properties"])}}
    scenario["if"] = {"properties": {"blocks": {"maxProperties": 0}, "fleet": _NULL}}
    scenario["then"] = {"properties": {"params": names}, "required": ["vehicle"]}
    head = {"$schema": "http://json-schema.org/draft-07/schema#"}
    documents = {
        "scenario": head | scenario | {"title": "Scenario", "description": "A flight", "definitions": found},
        "vehicle": head | of_vehicle["Vehicle"] | {"definitions": of_vehicle},
    }
    return {f"{name}.schema.json": _BEFORE_A_KEY.sub("\n", json.dumps(each)) + "\n" for name, each in documents.items()}


if __name__ == "__main__":
    for file, text in schemas().items():
        Path(sys.argv[1], file).write_text(text, encoding="utf-8")
