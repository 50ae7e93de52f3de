"""The multirotor's record."""

from flight_core import airframe, geometry
from flight_core.block import Resized
from flight_core.body import Body
from flight_core.parameters import Values
from flight_core.rotors import ROTOR_TYPES
from flight_core.signals import Battery, Imu, Odometry, Rotors
from flightgraph.features.multirotor import checks, derivation, frames, multirotor_nodes, repro, score
from flightgraph.features.multirotor.notes import notes
from flightgraph.graph.feature import Feature, Kind
from flightgraph.params.frames import rows_read
from flightgraph.viewing.vehicle import Vehicle
from quad_plant import effects


def _resized(values: Values) -> Resized:
    signal = ROTOR_TYPES[geometry.rotor_count(values)]
    return () if signal is Rotors else ((Rotors, signal),)


QUADROTOR = Kind(
    name="quadrotor",
    constants=derivation.CONSTANTS | {each.name: each for each in effects.PARAMETERS},
    required=airframe.REQUIRED,
    gains=derivation.GAINS,
    from_dump=derivation.from_dump,
    other_rows=rows_read,
    implied=frames.implied,
    gains_misfit=derivation.gains_misfit,
    derive=derivation.derive,
    check=checks.check_can_fly,
    check_start=checks.check_start,
    body=lambda values: Body(values["radius"]),
    score=score.TRACKING,
    viewer=Vehicle,
    resized=_resized,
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
