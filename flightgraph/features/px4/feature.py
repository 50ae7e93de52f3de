"""The record of the bridge to PX4 SITL."""

from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.features.px4 import bridge_config, bridge_nodes
from flightgraph.features.px4.bridge_config import KEY, TYPE
from flightgraph.graph.feature import Feature
from flightgraph.scenario.schema import Key

PX4 = Feature(
    name="px4",
    kind=QUADROTOR,
    keys=(Key(KEY, TYPE, bridge_config.build, sources=bridge_config.sources, settle=bridge_config.settle),),
    wires=bridge_nodes.WIRES,
    topics=bridge_nodes.TOPICS,
    example=bridge_nodes.SCENARIO,
    alone={**X500, KEY: {}},
)
