"""Faults on a sensor or a rotor: one block that sits on a topic and spoils part of each sample.

Outside its faults a sample passes untouched. Faults that overlap apply in the order given.
A dropout still ticks, with NaN; a rotor whose command is invalid or negative stops.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Pin, Range
from flight_core.parameters import Parameter, Values
from flight_core.quaternion import Quat, from_yaw, multiply
from flight_core.scalar import NAN, single
from flight_core.signals import WARNING, Battery, Event, Events, Imu, Odometry, Rotors, unset
from flight_core.table import leaf_names, leaves, rebuild
from flight_core.vector import ZERO, Vec3, add_scaled

_EARLY_S = 1e-9
"""So that a time that is a whole number of ticks is not missed by rounding."""


class Target(NamedTuple):
    signal: Any
    fields: tuple[str, ...]
    wrong: Values
    """What `wrong` does when given no option: an error large enough to see in a flight."""


TARGETS = {
    "imu": Target(Imu, Imu._fields, {"offset": Vec3(0.2, 0.0, 0.0)}),
    "gyro": Target(Imu, ("angular_velocity",), {"offset": Vec3(0.2, 0.0, 0.0)}),
    "accel": Target(Imu, ("linear_acceleration",), {"offset": Vec3(2.0, 0.0, 0.0)}),
    "odom": Target(Odometry, Odometry._fields, {"offset": Vec3(2.0, 0.0, 0.0)}),
    "position": Target(Odometry, ("position",), {"offset": Vec3(2.0, 0.0, 0.0)}),
    "velocity": Target(Odometry, ("linear",), {"offset": Vec3(1.0, 0.0, 0.0)}),
    "attitude": Target(Odometry, ("orientation",), {"offset": Vec3(0.1, 0.0, 0.0)}),
    "battery": Target(Battery, Battery._fields, {"scale": 0.8}),
    **dict.fromkeys(("height_left", "height_right"), Target(Range, Range._fields, {"offset": 0.1})),
    "enable": Target(Pin, Pin._fields, {"offset": 1.0}),
    **{f"rotor_{index}": Target(Rotors, (field,), {"scale": 0.8}) for index, field in enumerate(Rotors._fields)},
}


class Fault(NamedTuple):
    target: str
    kind: str
    start_s: float
    duration_s: float
    options: Values


class Memory(NamedTuple):
    """What one fault remembers. While it lasts, time is cut into windows of its `period`, or is one window."""

    line: tuple[Any, ...] = ()
    """The samples of the last `delay`, oldest first."""
    window: int | None = None
    held: Any = None
    """The window's first sample."""
    luck: float = 0.0
    """Uniform in [0, 1], drawn once for the window."""


def _dropped(part: Any) -> Any:
    return rebuild(part, iter(lambda: NAN, None))


def _turned(q: Quat, angles_rad: Vec3) -> Quat:
    """Turn q by yaw, pitch and roll in turn, about the body's own axes."""
    roll, pitch, yaw = map(from_yaw, angles_rad)
    return multiply(multiply(multiply(q, yaw), Quat(pitch.w, 0.0, pitch.z, 0.0)), Quat(roll.w, roll.z, 0.0, 0.0))


def _wrong(options: Values, part: Any, memory: Memory, draws: Iterator[float]) -> Any:
    """Scale and offset one quantity, which for a whole sensor is the first: gyro, position or voltage."""
    first, *others = part
    if isinstance(first, Quat):
        return (_turned(first, options["offset"]), *others)
    if isinstance(first, Vec3):
        return (add_scaled(options["offset"], first, options["scale"]), *others)
    return (options["offset"] + first * options["scale"], *others)


def _garbage(options: Values, part: Any, memory: Memory, draws: Iterator[float]) -> Any:
    def number() -> float:
        uniform, luck = next(draws), next(draws)
        if luck < options["invalid"]:
            return (NAN, math.inf, -math.inf)[int(3.0 * uniform) % 3]
        return float(options["size"] * (2.0 * uniform - 1.0))

    return rebuild(part, iter(number, None))


class Kind(NamedTuple):
    effect: Callable[[Values, Any, Memory, Iterator[float]], Any]
    """Returns the spoiled fields, given the options, the target's fields, the fault's memory and uniform draws."""
    options: tuple[Parameter, ...] = ()


_PERIOD = Parameter("period", 0.2, "s", 1e-4, 1e3, "Time from one update or draw of the fault to the next")
KINDS = {
    "off": Kind(lambda options, part, memory, draws: _dropped(part)),
    "stuck": Kind(lambda options, part, memory, draws: memory.held),
    "wrong": Kind(
        _wrong,
        (
            Parameter("scale", 1.0, "", -1e6, 1e6, "Factor on the faulty value"),
            Parameter("offset", ZERO, "", -1e6, 1e6, "Added to the faulty value after `scale`, in its unit"),
        ),
    ),
    "garbage": Kind(
        _garbage,
        (
            Parameter("size", 1e3, "", 0.0, 1e308, "Largest size of the uniform random numbers that are sent"),
            Parameter("invalid", 0.1, "", 0.0, 1.0, "Share of the random numbers that are NaN or infinite"),
        ),
    ),
    "slow": Kind(lambda options, part, memory, draws: memory.held, (_PERIOD,)),
    "delayed": Kind(
        lambda options, part, memory, draws: memory.line[0],
        (Parameter("delay", 0.1, "s", 1e-4, 2.0, "Age of each delayed value, rounded up to whole samples"),),
    ),
    "intermittent": Kind(
        lambda options, part, memory, draws: _dropped(part) if memory.luck < options["share"] else part,
        (_PERIOD._replace(default=0.05), Parameter("share", 0.5, "", 0.0, 1.0, "Chance of a dropout in each period")),
    ),
}

_AS_SENT: dict[Any, Callable[[float], float]] = {
    Battery: single,
    Range: single,
    Pin: single,
    Rotors: lambda x: x if 0.0 < x < math.inf else 0.0,
}


def _uniform_draws(sample: Any, fields: tuple[str, ...], noise: tuple[float, ...]) -> list[float]:
    """Each number of the signal has two draws of its own, so that adding a fault changes no other's."""
    own = [index for index, name in enumerate(leaf_names(sample)) if name.partition(".")[0] in fields]
    return [0.5 * math.erfc(normal / math.sqrt(2.0)) for index in own for normal in noise[2 * index : 2 * index + 2]]


def _spoil(fault: Fault, dt: float, memory: Memory, sample: Any, inputs: Any) -> tuple[Memory, Any]:
    fields, options = TARGETS[fault.target].fields, fault.options
    part = tuple(getattr(sample, field) for field in fields)
    line = (*memory.line, part)[-1 - math.ceil((options.get("delay", 0.0) - _EARLY_S) / dt) :]
    elapsed_s = inputs.time_s - fault.start_s + _EARLY_S
    if not 0.0 <= elapsed_s < max(fault.duration_s, dt):
        return Memory(line), sample

    draws = _uniform_draws(sample, fields, inputs.noise)
    window = int(elapsed_s / options.get("period", math.inf))
    memory = memory._replace(line=line) if window == memory.window else Memory(line, window, part, draws[0])
    spoiled = KINDS[fault.kind].effect(options, part, memory, iter(draws))
    spoiled = rebuild(part, map(_AS_SENT.get(type(sample), float), leaves(spoiled)))
    return memory, sample._replace(**dict(zip(fields, spoiled, strict=True)))


def _announcement(fault: Fault, began: bool, vehicle: str) -> Event:
    values = (("target", fault.target), ("kind", fault.kind))
    return Event("fault", values, vehicle, level=WARNING) if began else Event("fault_cleared", values, vehicle)


def fault_block(name: str, rate: Any, faults: Sequence[Fault], vehicle: str = "") -> Block:
    """Return the block for faults whose targets share one signal. Its ports are `healthy`, `faulty` and `events`."""
    signal = TARGETS[faults[0].target].signal
    inputs = NamedTuple("inputs", [("time_s", float), ("noise", tuple[float, ...]), ("healthy", signal)])  # type: ignore[valid-type]  # noqa: UP014
    outputs = NamedTuple("outputs", [("faulty", signal), ("events", Events)])  # type: ignore[valid-type]  # noqa: UP014

    def step(setup: Setup, state: tuple[Memory, ...], given: Any) -> tuple[tuple[Memory, ...], Any]:
        sample, memories, events = given.healthy, [], []
        for fault, before in zip(faults, state, strict=True):
            memory, sample = _spoil(fault, setup.dt, before, sample, given)
            memories.append(memory)
            if (memory.window is None) != (before.window is None):
                events.append(_announcement(fault, before.window is None, vehicle))
        return tuple(memories), outputs(sample, tuple(events))

    draws = 2 * len(leaves(unset(signal)))
    return Block(name, rate, inputs, outputs, step, initial=lambda setup: (Memory(),) * len(faults), noise=draws)
