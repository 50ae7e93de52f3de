"""`flightgraph validate`: how well a vehicle file predicts logged flights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flight_core import geometry
from flight_core.errors import InputError
from flightgraph.base import folder
from flightgraph.base.folder import Out
from flightgraph.report import results
from flightgraph.report.page import Banner
from flightgraph.tools.identification import figures
from flightgraph.tools.identification.record import record_of
from flightgraph.tools.logs.log import LogPath, read_logs
from flightgraph.tools.logs.track import distinct, flights
from flightgraph.tools.plant import Plant, Vehicle
from quad_plant.analysis.fitting.scores import Scores


def _outcome(summary: dict[str, Any]) -> str:
    judged = [each["met"] for each in summary["criteria"].values() if each["met"] is not None]
    return f"{sum(judged)} of {len(judged)} criteria met in {summary['seconds']:.0f} s of flight"


def _cautions(summary: dict[str, Any]) -> list[str]:
    fitted = summary["used_for_fitting"]
    unfair = f"Not a fair test: the vehicle was fitted on {len(fitted)} of these flights." if fitted else ""
    return [each for each in (unfair, figures.warning(summary)) if each]


def validate(
    vehicle: Vehicle, logs: Sequence[LogPath], out: Out = None, column_map: LogPath | None = None
) -> dict[str, Any]:
    """Write report.html and summary.json into a new folder, and return the summary."""
    plant = Plant(vehicle)
    if not geometry.is_quad_x(plant.values):
        raise InputError(f"{plant.name} has {geometry.described(plant.values)}; only a quad X can be validated")
    record, read = record_of(plant), distinct(read_logs(logs, column_map))
    flown = flights(read)
    if flown.commands_are_shares and not (flown.track.rotor_speeds.size or any(record.rig.command_curve)):
        raise InputError(
            f"the logs have no rotor speeds, and {plant.name} does not say what speed a command asks for; "
            "make its file with `flightgraph identify` from other such logs"
        )
    rig = record.rig if flown.commands_are_shares else record.rig.without_curve()
    with np.errstate(all="ignore"):
        scores = Scores(plant.quad, rig, flown)
        summary: dict[str, Any] = {"vehicle": plant.name} | scores.summary()
    summary["used_for_fitting"] = [log.name for log in read if log.fingerprint in record.fitted_on]
    banner = Banner(
        summary["passed"], _outcome(summary), " ".join(_cautions(summary)), figures=figures.headlines(summary)
    )
    sections = figures.sections(summary, scores, flown.track)
    title = f"Validation of {plant.name}"
    return results.write(folder.new(title.lower(), out), title, summary, banner, sections)


def closing_text(summary: dict[str, Any]) -> str:
    lines = [
        f"{'PASSED' if summary['passed'] else 'FAILED'}: {summary['vehicle']}: {_outcome(summary)}",
        *_cautions(summary),
        *results.aligned(figures.acceptance(summary)),
        f"  The envelope in which the first four hold has {summary['envelope']['share_of_flight']:.0%} of the flight.",
        *results.paths(summary["directory"]),
    ]
    return "\n".join(lines)
