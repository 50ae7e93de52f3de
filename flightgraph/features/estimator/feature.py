"""The record of the navigation sensors and the estimator."""

from collections.abc import Iterator

from drone_control.estimation import node
from flight_core.errors import InputError
from flight_core.limits import TOLERANCE
from flightgraph.features.estimator import estimator_config as config
from flightgraph.features.estimator import estimator_nodes, figures
from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.graph.feature import Feature
from flightgraph.graph.model import Graph
from flightgraph.scenario.model import Craft
from flightgraph.scenario.schema import Key

_EVERY_SENSOR = {**X500, "estimator": "ekf", "sensors": list(config.SENSORS)}
_OF_EKF2 = [each for each in node.PARAMETERS if each.name.startswith("EKF2_")]


def _check(graph: Graph, craft: Craft) -> Iterator[str]:
    is_ours = estimator_nodes.estimates(craft) and "estimator" not in {*craft.plugins, *craft.external}
    if is_ours and not {graph.path(craft.name, topic) for topic in ("gps/fix", "mocap/pose")} & graph.topics.keys():
        raise InputError("sensors: the estimator needs a position; add gps or mocap")
    yield from ()


def _notes(graph: Graph, craft: Craft) -> Iterator[str]:
    if {"estimator", "tolerance"} & craft.extras.keys():
        metres, winner = craft.parameters.values[TOLERANCE.name], craft.parameters.winners.get(TOLERANCE.name)
        why = f"from {winner.origin}" if winner else "by default"
        yield f"Tolerance{craft.name and ' of '}{craft.name}: {metres:g} m from a goal, {why}."


ESTIMATOR = Feature(
    name="estimator",
    kind=QUADROTOR,
    keys=(
        Key("sensors", config.SENSORS_TYPE, config.distinct, derive=config.derived),
        Key("estimator", config.ESTIMATOR_TYPE, derive=config.derived, parameters=_OF_EKF2),
        Key("tolerance", config.TOLERANCE_TYPE, sources=config.tolerance_sources),
    ),
    wires=estimator_nodes.WIRES,
    topics=estimator_nodes.TOPICS,
    faults=estimator_nodes.FAULTS,
    example={"name": "estimator", **_EVERY_SENSOR},
    alone=_EVERY_SENSOR,
    check=_check,
    notes=_notes,
    figures=figures.figures,
    lines=figures.lines,
    panels=f"{__package__}.panels",
)
