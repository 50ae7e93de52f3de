"""Follow's record."""

from drone_control.follow.parameters import OPTIONS, PARAMETERS
from flight_core.scene import Step
from flight_core.status import ACTION
from flightgraph.features.follow import figures, lead_config, lead_nodes, notes
from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.graph.feature import Feature
from flightgraph.scenario.declare import written
from flightgraph.scenario.schema import Key

_KEY = Key(
    lead_config.KEY,
    lead_config.TYPE,
    lead_config.build,
    lambda following: written(following.keys),
    mission=(Step(ACTION.follow),),
    parameters=(*PARAMETERS, OPTIONS),
    settle=lead_config.settle,
    short_for="lead",
    files=(lead_config.KEY, "lead"),
)

FOLLOW = Feature(
    name="follow",
    kind=QUADROTOR,
    keys=(_KEY,),
    wires=lead_nodes.WIRES,
    topics=lead_nodes.TOPICS,
    example="follow",
    alone={**X500, _KEY.name: "figure8"},
    check=notes.warnings,
    figures=figures.figures,
    lines=figures.lines,
    panels=f"{__package__}.panels",
)
