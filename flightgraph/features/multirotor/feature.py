"""The multirotor's record."""

from flight_core import airframe
from flight_core.body import Body
from flight_core.signals import Battery, Imu, Odometry, Rotors
from flightgraph.features.multirotor import checks, derivation, multirotor_nodes, repro, score
from flightgraph.features.multirotor.notes import notes
from flightgraph.graph.feature import Feature, Kind
from flightgraph.viewing.vehicle import Vehicle
from quad_plant import effects

QUADROTOR = Kind(
    name="quadrotor",
    constants=derivation.CONSTANTS | {each.name: each for each in effects.PARAMETERS},
    required=airframe.REQUIRED,
    gains=derivation.GAINS,
    from_dump=derivation.from_dump,
    gains_misfit=derivation.gains_misfit,
    derive=derivation.derive,
    check=checks.check_can_fly,
    check_start=checks.check_start,
    body=lambda values: Body(values["radius"]),
    score=score.TRACKING,
    viewer=Vehicle,
    trace_violation=repro.trace_violation,
)
X500 = {"vehicle": "x500", "wind": {"turbulence": 1.0}}

MULTIROTOR = Feature(
    name="multirotor",
    kind=QUADROTOR,
    wires=multirotor_nodes.WIRES,
    topics=multirotor_nodes.TOPICS,
    faults={
        Imu: ("imu_faults", "imu"),
        Odometry: ("odom_faults", "odom"),
        Battery: ("battery_faults", "battery"),
        Rotors: ("rotor_faults", "esc/rotors"),
    },
    example="forest",
    alone=X500,
    notes=notes,
    links={"repro": repro.REPRO_FILE},
)
