"""The bus in lockstep. Ranges and the rear command are packed into payloads and unpacked, as on the wire."""

from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Helm, Pulses, Range
from flight_core.parameters import fixed
from flight_core.scalar import NAN, kernel, nearest_integer, single, where
from flight_core.signals import Odometry
from foil_control import codec, sheet
from foil_control.codec import HeightLayout, Word

SLOW_HZ = 10.0
"""The rate of the speed, steering and telemetry frames."""
PARKS_AFTER_S = 2.0
_LEAST_US, _MOST_US = 1000.0, 2000.0
_SWAPPED = fixed("SIM_REAR_SWAPPED", 0, "", 0, 1, "1 makes the rear foil read the other byte order than is sent")


class BridgeParams(NamedTuple):
    left: HeightLayout
    right: HeightLayout
    sonar_hz: float


class BridgeState(NamedTuple):
    ping: float
    slow_frame: float
    helm: Helm


class BridgeInputs(NamedTuple):
    time_s: float
    left_sonar: Range
    right_sonar: Range
    truth: Odometry
    driven: Helm


class BridgeOutputs(NamedTuple):
    left: Range
    """The left range, which is unset in a period in which no frame came."""
    right: Range
    helm: Helm


@kernel
def frame_number(time_s: float, rate_hz: float) -> float:
    """Return the number of the last frame that was due by this time."""
    return nearest_integer(time_s * rate_hz - 0.499999)


@kernel
def _received(layout: HeightLayout, reading: Range, sent: bool) -> Range:
    return codec.unpack_height(layout, where(sent, codec.pack_height(layout, reading), NAN))


@kernel
def bridge_step(params: BridgeParams, state: BridgeState, inputs: BridgeInputs) -> tuple[BridgeState, BridgeOutputs]:
    ping, slow_frame = frame_number(inputs.time_s, params.sonar_hz), frame_number(inputs.time_s, SLOW_HZ)
    as_sent = Helm(
        single(codec.KM_H * abs(inputs.truth.linear.x)) / codec.KM_H,
        nearest_integer(codec.FULL_STEERING * inputs.driven.steering) / codec.FULL_STEERING,
    )
    helm = where(slow_frame > state.slow_frame, as_sent, state.helm)
    left = _received(params.left, inputs.left_sonar, ping > state.ping)
    right = _received(params.right, inputs.right_sonar, ping > state.ping)
    return BridgeState(ping, slow_frame, helm), BridgeOutputs(left, right, helm)


def _configure_bridge(setup: Setup) -> BridgeParams:
    left, right = map(codec.height_layout, (codec.LEFT, codec.RIGHT))
    return BridgeParams(left, right, float(setup.values["sonar_hz"]))


BRIDGE = Block(
    "can_bridge",
    sheet.LOOP,
    BridgeInputs,
    BridgeOutputs,
    bridge_step,
    sheet.RATES,
    _configure_bridge,
    lambda setup: BridgeState(-1.0, -1.0, Helm(NAN, NAN)),
    variances=lambda setup, inputs: {port.removesuffix("_sonar"): each for port, each in inputs.items()},
)


class RearParams(NamedTuple):
    sent: Word
    read: Word
    dt: float


class RearState(NamedTuple):
    pulse_us: float
    unserved_s: float
    """The time since the last valid command. It starts with the first frame."""


class RearInputs(NamedTuple):
    command: Pulses


class RearOutputs(NamedTuple):
    applied: Pulses


@kernel
def rear_step(params: RearParams, state: RearState, inputs: RearInputs) -> tuple[RearState, RearOutputs]:
    """Step the rear foil's node. It rejects a command out of range, and without one parks at an end stop for good."""
    command = inputs.command
    read_us = codec.unpack_word(params.read, codec.pack_word(params.sent, command.rear))
    parked = state.unserved_s >= PARKS_AFTER_S
    waiting = (read_us == read_us) | (state.unserved_s > 0.0) | (state.pulse_us == state.pulse_us)
    unserved = RearState(state.pulse_us, where(waiting, state.unserved_s + params.dt, 0.0))
    state = where((read_us >= _LEAST_US) & (read_us <= _MOST_US), RearState(read_us, 0.0), unserved)
    state = where(parked, RearState(_MOST_US, PARKS_AFTER_S), state)
    return state, RearOutputs(Pulses(command.left, command.right, state.pulse_us))


def _configure_rear(setup: Setup) -> RearParams:
    little, swapped = bool(setup.values["CAN_REAR_LITTLE"]), bool(setup.values["SIM_REAR_SWAPPED"])
    return RearParams(codec.rear_layout(little), codec.rear_layout(little != swapped), setup.dt)


REAR_NODE = Block(
    "rear_node",
    sheet.LOOP,
    RearInputs,
    RearOutputs,
    rear_step,
    (codec.REAR_LITTLE, _SWAPPED),
    _configure_rear,
    lambda setup: RearState(NAN, 0.0),
)
