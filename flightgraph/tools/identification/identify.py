"""`flightgraph identify`: from logs to a vehicle file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from flight_core import geometry
from flight_core.errors import InputError
from flight_core.table import leaves, rebuild
from flight_core.vector import Vec3
from flightgraph.base import folder
from flightgraph.base.document import at, items, mapping, number, text
from flightgraph.base.folder import Out
from flightgraph.report import results
from flightgraph.report.findings import number as spelled
from flightgraph.report.page import Banner, Section, Table
from flightgraph.tools.identification import figures
from flightgraph.tools.identification.record import describe_covariance, record_of
from flightgraph.tools.logs.log import Log, LogPath, read_logs
from flightgraph.tools.logs.track import distinct, flights
from flightgraph.tools.plant import Plant
from quad_plant.analysis.fitting import gaps, rig
from quad_plant.analysis.fitting.fit import Fit, fit
from quad_plant.analysis.fitting.rig import DECLARED, OF_THE_VEHICLE
from quad_plant.analysis.fitting.scores import Scores
from quad_plant.analysis.fitting.signs import AXES
from quad_plant.analysis.fitting.track import Flights
from quad_plant.analysis.solver import nested
from quad_plant.effects import TORQUE_GAINS

VEHICLE_FILE = "vehicle.yaml"
_ALWAYS = ("mass", "inertia", "arm_length", "thrust_coefficient", "torque_coefficient", "motor_time_constant")
_DRAG = ("drag_linear", "drag_quadratic")
_LEAST_THRUST_TO_WEIGHT = 1.1


def _given(log: Log, overrides: Mapping[str, Any]) -> tuple[str, dict[str, Any], set[str]]:
    """Return the vehicle's name, what is known of it, and which of that must not be fitted."""
    keys, named = ["name", "rotor_span", *DECLARED], {str(key).strip().casefold() for key in (*log.known, *overrides)}
    if unfitted := [each.name for each in geometry.PARAMETERS if each.name in named]:
        raise InputError(
            f"only a quad X can be identified; remove `{unfitted[0]}`, and give `rotor_span` if it is oblong"
        )
    with at(f"the map {log.map.name}: vehicle"):
        entries = mapping(log.known, keys)
    with at("--set"):
        own = mapping(dict(overrides), keys)
    if "arm_length" in own:
        entries.pop("rotor_span", None)
    entries |= own
    given: dict[str, Any] = {key: DECLARED[key].check(value) for key, value in entries.items() if key in DECLARED}
    held = set(given) - ({"thrust_coefficient"} - own.keys())  # A map's k_f is only a scale for unmeasured speeds.
    if "rotor_span" in entries:
        span = items("rotor_span", entries["rotor_span"], 2, lambda each: number("a span", each, 0.01, 14.0, "m"))
        if len(span) != 2 or max(span) > 4.0 * min(span):
            raise InputError("rotor_span must be the rotors' distances fore to aft and across, within a ratio of 4")
        side = math.hypot(*span) / math.sqrt(2.0)
        given["arm_length"] = math.hypot(*span) / 2.0
        given = dict.fromkeys(TORQUE_GAINS, Vec3(span[1] / side, span[0] / side, 1.0)) | given
    if missing := [key for key in ("mass", "arm_length") if key not in given]:
        cure = " ".join(f"--set {key}={DECLARED[key].unit.upper()}" for key in missing)
        raise InputError(f"no flight can tell the {' or '.join(missing)}; measure that, and give it as {cure}")
    return text("name", entries.get("name", "quadrotor")), given, held


def _top_speed(flown: Flights, values: dict[str, Any]) -> float:
    own, track = rig.rig(values), flown.track
    seen = float(own.speeds(track, values["motor_time_constant"])[track.flying].max())
    full = float(np.polyval(own.command_curve[::-1], 1.0))
    hover = math.sqrt(values["mass"] * values["gravity"] / (4.0 * values["thrust_coefficient"]))
    return flown.top_speed or max(seen, full, hover * math.sqrt(_LEAST_THRUST_TO_WEIGHT))


def _rounded(value: Any) -> Any:
    return rebuild(value, (float(f"{x:.5g}") + 0.0 for x in leaves(value)))


def _document(
    name: str, found: Fit, logs: list[Log], flown: Flights, given: dict[str, Any], held: set[str]
) -> dict[str, Any]:
    solution = found.solution
    values = nested(solution.values)
    values["max_thrust"] = given.get("max_thrust") or values["thrust_coefficient"] * _top_speed(flown, values) ** 2
    changed = {
        key: value if key in held else _rounded(value)
        for key, value in ((key, values[key]) for key in DECLARED)
        if key in (*_ALWAYS, *_DRAG, "max_thrust") or value != DECLARED[key].default
    }
    rows = [index for index, each in enumerate(solution.names) if each.partition(".")[0] in OF_THE_VEHICLE]
    record = {
        "credit": logs[0].map.credit,
        "fitted_on": {log.fingerprint: Path(log.name).name for log in logs},
        "not_identified": gaps.not_identified(found, flown, held),
        "rig": {key: value for key, value in changed.items() if key not in OF_THE_VEHICLE},
        **describe_covariance([solution.names[row] for row in rows], solution.covariance[np.ix_(rows, rows)]),
    }
    constants = {key: value for key, value in changed.items() if key in OF_THE_VEHICLE}
    return {"name": name, **constants, "identified": {key: entry for key, entry in record.items() if entry}}


class _Dumper(yaml.SafeDumper):
    """Writes YAML with a line for each key, and for each row of numbers."""

    def represent_row(self, row: Any) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", list(row), not any(isinstance(x, list) for x in row))


_Dumper.add_multi_representer(tuple, _Dumper.represent_row)
_Dumper.add_representer(list, _Dumper.represent_row)


def _file_text(document: dict[str, Any]) -> str:
    note = "Made by `flightgraph identify`. docs/identification.md explains `identified`, which no flight reads."
    return f"# {note}\n" + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def _estimates(summary: dict[str, Any]) -> Table:
    rows = [
        (name, spelled(each["value"], 4), spelled(each["sigma"], 2), DECLARED[name.partition(".")[0]].unit)
        for name, each in summary["parameters"].items()
    ]
    return Table(("Fitted", "Value", "σ", "Unit"), rows)


def _signs_text(summary: dict[str, Any]) -> str:
    checks = summary["torque_signs"].items()
    return ", ".join(
        f"{axis} {'proved' if x['proved'] else 'NOT proved'} ({x['correlation']:+.2f})" for axis, x in checks
    )


def _outcome(summary: dict[str, Any]) -> str:
    count = len(summary["on_the_fitted_flights"]["flights"])
    return f"fitted on {summary['on_the_fitted_flights']['seconds']:.0f} s of {count} flight{'s' * (count > 1)}"


def identify(
    logs: Sequence[LogPath],
    out: Out = None,
    column_map: LogPath | None = None,
    known: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Write vehicle.yaml, report.html and summary.json into a new folder, and return the summary.

    `known` holds keys of a vehicle file, which are not fitted.
    """
    read = read_logs(logs, column_map)
    name, given, held = _given(read[0], known or {})
    flown = flights(read)
    if out:
        folder.empty_folder(out)  # Refuses a used one before the long part.
    with np.errstate(all="ignore"):
        found = fit(flown, given, held)
        document = _document(name, found, distinct(read), flown, given, held)
        with at("the fit gives no vehicle that can fly, so check the mass, the arm and the map's units"):
            plant = Plant(document)
        scores = Scores(plant.quad, record_of(plant).rig, flown)
        own = scores.summary()
    if warning := figures.warning(own):
        document["identified"]["not_identified"]["a model that predicts its own flights"] = warning
    solution, signs = found.solution, found.signs
    summary: dict[str, Any] = {
        "vehicle": name,
        "parameters": {key: {"value": solution.values[key], "sigma": each} for key, each in solution.sigma.items()},
        "covariance": solution.covariance,
        "not_identified": document["identified"]["not_identified"],
        "torque_signs": {
            x: {"correlation": signs.correlation[i], "proved": signs.proved[x]} for i, x in enumerate(AXES)
        },
        "on_the_fitted_flights": own,
    }
    reason = "The errors here are on those same flights. Run `flightgraph validate` on others."
    sections = [
        Section("Estimates", [_estimates(summary)], f"Torque signs: {_signs_text(summary)}."),
        Section("Not identified", [Table(("What", "Why"), list(summary["not_identified"].items()))]),
        *figures.sections(own, scores, flown.track),
    ]
    banner = Banner(not warning, _outcome(summary), f"{warning} {reason}".strip(), figures=figures.headlines(own))
    title = f"Identification of {name}"
    directory = folder.new(title.lower(), out)
    with results.completing(directory):
        (directory / VEHICLE_FILE).write_text(_file_text(document), "utf-8")
    return results.write(directory, title, summary, banner, sections)


def closing_text(summary: dict[str, Any]) -> str:
    own = summary["on_the_fitted_flights"]
    return "\n".join(
        [
            f"{'POORLY ' * bool(own['worse_than_baseline'])}IDENTIFIED: {summary['vehicle']}: {_outcome(summary)}",
            *results.aligned(_estimates(summary)),
            f"Torque signs: {_signs_text(summary)}",
            "Not identified:",
            *(f"  {what}: {why}" for what, why in summary["not_identified"].items()),
            "Errors on these same flights; run `flightgraph validate` on others:",
            *results.aligned(figures.acceptance(own)),
            f"vehicle: {summary['directory'] / VEHICLE_FILE}",
            *results.paths(summary["directory"]),
        ]
    )
