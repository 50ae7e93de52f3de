"""The `px4` block: sensors out, motor commands in. The bag holds those commands, so a run replays without PX4."""

import math
from typing import NamedTuple

from flight_core import airframe, geometry
from flight_core.block import Setup
from flight_core.navigation import MagneticField, Place, Pressure
from flight_core.parameters import Parameter
from flight_core.rotors import each, rotors
from flight_core.scalar import NAN
from flight_core.signals import Event, Events, Imu, Odometry, Rotors, unset
from flight_core.vector import Vec3
from flightgraph.base.interruption import interrupted
from flightgraph.features.px4 import hil
from flightgraph.features.px4.bridge_config import AIR_HZ, GPS_HZ, Bridge
from flightgraph.features.px4.link import Link
from flightgraph.graph.listener import Listener
from quad_plant.sensors.gps import DRIFT as GPS_DRIFT

THRUST_CURVE = Parameter(
    "SIM_THRUST_CURVE", 0.0, "", 0.0, 1.0, "With PX4: a control u gives f u² + (1 - f) u of the most thrust"
)
CLOCK_START_US = 1_000_000
"""The first sample's time, since PX4 takes a time of zero for none."""
_BEST_ACCURACY_M = 0.3


class Inputs(NamedTuple):
    time_s: float
    outside: Link
    imu: Imu
    field: MagneticField
    pressure: Pressure
    fix: Place
    velocity: Vec3
    truth: Odometry


class Outputs(NamedTuple):
    command: Rotors
    events: Events
    requests: Events


def _rotor_speeds(setup: Setup, motors: tuple[float, ...]) -> Rotors:
    fastest, f = airframe.max_rotor_speed(setup.values), setup.values[THRUST_CURVE.name]
    return rotors(fastest * math.sqrt(u * (f * u + (1.0 - f))) for u in motors)


def _phase(link: Link) -> str:
    if link.gone:
        return "disconnected"
    return "booting" if link.latest is None else "armed" if link.latest.armed else "disarmed"


def px4_block(bridge: Bridge) -> Listener:
    def exchange(setup: Setup, inputs: Inputs) -> hil.Controls | None:
        """Send one sample and return PX4's answer. HIL_SENSOR goes last, since it moves PX4's clock."""
        mav, sample = inputs.outside.mav, round(inputs.time_s * bridge.rate)
        time_us = CLOCK_START_US + sample * (10**6 // bridge.rate)
        messages, field, pressure = [], unset(MagneticField), unset(Pressure)
        if sample % (bridge.rate // GPS_HZ) == 0 and hil.is_known(inputs.fix, inputs.velocity):
            accuracy_m = max(setup.values[GPS_DRIFT.name], _BEST_ACCURACY_M)
            messages.append(hil.gps(mav, time_us, inputs.fix, inputs.velocity, accuracy_m))
        if sample % (bridge.rate // AIR_HZ) == 0:
            field, pressure = inputs.field, inputs.pressure
            if hil.is_known(*inputs.truth):
                messages.append(hil.truth(mav, time_us, inputs.truth, bridge.origin))
        altitude_m = bridge.origin.altitude + inputs.truth.position.z
        messages.append(hil.sensor(mav, time_us, inputs.imu, field, pressure, altitude_m))
        return inputs.outside.exchange(time_us, messages, hil.is_known(*inputs.imu))

    def step(setup: Setup, was: str, inputs: Inputs) -> tuple[str, Outputs]:
        controls, phase = exchange(setup, inputs), _phase(inputs.outside)
        if inputs.outside.latest is None and (
            interrupted() or inputs.time_s > setup.scene.last_tick_after(1.0 / AIR_HZ)
        ):
            raise inputs.outside.broken("the flight is over, and PX4 has sent no controls; give it longer to boot")
        # An unset command is one that the ESCs bridge with the last, until their timeout.
        count, without = geometry.rotor_count(setup.values), NAN if phase == "armed" else 0.0
        command = _rotor_speeds(setup, controls.motors[:count]) if controls else each(without, count)
        if phase == was:
            return phase, Outputs(command, (), ())
        news = Event("px4", (("phase", phase),))
        return phase, Outputs(command, (news,), (Event("stop"),) if inputs.outside.gone else ())

    parameters = (THRUST_CURVE, GPS_DRIFT, *airframe.AIRFRAME)
    return Listener(
        "px4",
        "imu_hz",
        Inputs,
        Outputs,
        step,
        parameters,
        initial=lambda setup: "",
        open=lambda *_: Link(bridge),
        paced=False,
    )
