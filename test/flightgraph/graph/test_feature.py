"""A feature adds itself with one record, and cannot silently take another's place."""

from dataclasses import replace
from typing import NamedTuple

import pytest

from flight_core.block import Block
from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flight_core.vector import Vec3
from flightgraph.base.options import Options
from flightgraph.engines.flight import fly_in_memory
from flightgraph.features.catalog import CATALOG
from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.graph.build import checked_graph
from flightgraph.graph.feature import Catalog, Feature
from flightgraph.graph.wire import WORLD, Change, Wire
from flightgraph.scenario.load import Reader
from flightgraph.scenario.schema import Key


class Nothing(NamedTuple):
    pass


class Air(NamedTuple):
    air: Vec3


def blow(setup, state, inputs):
    return state, Air(Vec3(setup.values["FAN_SPEED"], 0.0, 0.0))


def has_fan(craft):
    return "fan" in craft.extras


FAN_BLOCK = Block("fan", 60, Nothing, Air, blow, (Parameter("FAN_SPEED", 1.0, "m/s", 0.0, 9.0, "Speed of the air"),))
FAN = Feature(
    name="fan",
    kind=QUADROTOR,
    keys=(Key("fan", bool),),
    wires=(Wire(FAN_BLOCK, {"air": "fan/air"}, used=has_fan), Change("plant", has_fan, {"wind": "fan/air"})),
    topics={"fan/air": (WORLD, "The fan's air, m/s")},
    example="hover",
    alone={**X500, "fan": True},
    figures=lambda run, vehicle: {"drift": run["ground_truth/odom"].value.position.x.max()},
)
HOVER = {"vehicle": "x500", "start": [0, 0, 3], "duration": 0.5, "fan": True}


def graph_with(features, **overrides):
    return checked_graph(Reader(HOVER, Catalog([*CATALOG.features, *features])).under(overrides))


def test_one_record_adds_a_key_a_parameter_a_node_and_a_figure():
    calm, blown = (fly_in_memory(graph_with([FAN], FAN_SPEED=speed), Options("direct")) for speed in (0, 6))
    assert blown.summary["drift"] > 0.01 + calm.summary["drift"]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (Change("plant", has_fan, {"wind": "wind"}), "both fan and rival set the port wind of plant"),
        (Wire(replace(FAN_BLOCK, name="imu"), {"air": "air"}), "both multirotor and rival set the node imu"),
    ],
)
def test_two_features_that_collide_are_refused(row, words):
    with pytest.raises(InputError, match=words):
        graph_with([FAN, replace(FAN, name="rival", keys=(), wires=(row,))])


def test_two_features_cannot_have_one_key():
    with pytest.raises(ValueError, match="same name"):
        Catalog([*CATALOG.features, FAN, replace(FAN, name="rival", wires=())])
