"""What the multirotor's referee reads: the true state, and what the vehicle has been told to do."""

from typing import NamedTuple

from flight_core.estimation import NO_ESTIMATOR, Health
from flight_core.follow import Fix, FollowStatus
from flight_core.piloting import FlightStatus, Override
from flight_core.radio import Sticks
from flight_core.scalar import kernel
from flight_core.signals import Battery, Odometry, Rotors, Setpoint
from flight_core.status import ModeStatus, Task
from flight_core.vector import Vec3

GROUND_M = 0.01
"""The height that counts as on the ground. A vehicle can touch it and rise this far again between two samples."""


class Inputs(NamedTuple):
    time_s: float
    # The true state.
    truth: Odometry
    rotors: Rotors
    battery: Battery
    follow_error: Vec3
    # The job, and who steers. Those of a feature that the flight lacks are unset.
    task: Task
    goal: Setpoint
    mode: ModeStatus
    selected: Setpoint
    trajectory: Setpoint
    follow: FollowStatus
    fix: Fix
    flight: FlightStatus
    sticks: Sticks
    override: Override
    health: Health = NO_ESTIMATOR


@kernel
def on_ground(truth: Odometry) -> bool:
    return truth.position.z <= GROUND_M
