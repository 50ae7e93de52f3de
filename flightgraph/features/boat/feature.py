"""The hydrofoil boat's record."""

from flightgraph.features.boat import boat_nodes, can_log, contact, figures, parameters, score, viewer
from flightgraph.features.boat.sea import TYPE, SeaKeys
from flightgraph.features.boat.upgrade import upgraded
from flightgraph.graph.feature import Feature, Kind
from flightgraph.scenario.schema import Key
from foil_control import hull, sheet

BOAT = Feature(
    name="boat",
    kind=Kind(
        name=boat_nodes.KIND,
        constants={each.name: each for each in sheet.CONSTANTS + sheet.RATES},
        gains=parameters.GAINS,
        from_dump=parameters.from_dump,
        upgraded=upgraded,
        check=parameters.check,
        check_start=parameters.check_start,
        body=hull.hull_of,
        score=score.RIDE,
        viewer=viewer.Boat,
        flies=False,
    ),
    keys=(Key("sea", TYPE, SeaKeys.build, lambda sea: sea._asdict()),),
    wires=boat_nodes.WIRES,
    topics=boat_nodes.TOPICS,
    faults={
        "height_left": ("height_left_faults", boat_nodes.LEFT_SONAR),
        "height_right": ("height_right_faults", boat_nodes.RIGHT_SONAR),
        "enable": ("enable_faults", boat_nodes.ENABLE),
    },
    example="foil_chop",
    alone={"vehicle": "solar_boat"},
    notes=parameters.notes,
    figures=figures.figures,
    judge=contact.judged,
    lines=figures.lines,
    write_files=can_log.write_can_logs,
    written=f"*{can_log.CAN_LOG}",
    links={"frames": can_log.CAN_LOG},
    panels=f"{__package__}.panels",
)
