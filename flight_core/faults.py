"""Faults on a sensor or a rotor: one block that sits on a topic and spoils part of each sample.

Outside its faults a sample passes untouched. Faults that overlap apply in the order given.
A dropout still ticks, with NaN; a rotor whose command is invalid or negative stops.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from flight_core.block import Block, Resized, Setup, Variances
from flight_core.boat import Pin, Range
from flight_core.errors import InputError
from flight_core.geodesy import IN_KERNELS, Origin, to_geographic
from flight_core.navigation import Distance, MagneticField, Place, Pose, Pressure
from flight_core.parameters import Parameter, Values
from flight_core.quaternion import Quat, from_yaw, multiply
from flight_core.rotors import MOST_ROTORS, ROTOR_TYPES
from flight_core.scalar import NAN, erfc, floor, kernel, single, when, where
from flight_core.signals import WARNING, Battery, Event, Events, Imu, Odometry, Rotors, unset
from flight_core.table import leaf_names, leaves, rebuild
from flight_core.vector import ZERO, Vec3, add_scaled

_EARLY_S = 1e-9
"""So that a time that is a whole number of ticks is not missed by rounding."""
_ROTOR_INDICES = {f"rotor_{index}": index for index in range(MOST_ROTORS)}


class Target(NamedTuple):
    signal: Any
    fields: tuple[str, ...]
    """Empty for a rotor, whose field depends on how many the vehicle has."""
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
    "gps": Target(Place, Place._fields, {"offset": Vec3(10.0, 0.0, 0.0)}),
    "gps_velocity": Target(Vec3, Vec3._fields, {"offset": Vec3(1.0, 0.0, 0.0)}),
    "barometer": Target(Pressure, Pressure._fields, {"offset": 100.0}),
    "magnetometer": Target(MagneticField, MagneticField._fields, {"offset": Vec3(2e-5, 0.0, 0.0)}),
    "rangefinder": Target(Distance, Distance._fields, {"offset": 1.0}),
    "mocap": Target(Pose, Pose._fields, {"offset": Vec3(2.0, 0.0, 0.0)}),
    "enable": Target(Pin, Pin._fields, {"offset": 1.0}),
    **dict.fromkeys(_ROTOR_INDICES, Target(Rotors, (), {"scale": 0.8})),
}


class Fault(NamedTuple):
    target: str
    kind: str
    start_s: float
    duration_s: float
    options: Values


VECTORS = (Place, Vec3, MagneticField)
"""Signals of three numbers that are one quantity, so that `wrong` takes three for its offset."""


def with_gps_velocity(faults: Sequence[Fault]) -> list[Fault]:
    """Return the faults, and again on its velocity each that the whole GPS has. `wrong` moves only the position."""
    whole = (each for each in faults if each.target == "gps" and each.kind != "wrong")
    return [*faults, *(each._replace(target="gps_velocity") for each in whole)]


class _Spoiler(NamedTuple):
    """A fault as its kernel takes it."""

    target: str
    kind: str
    start_s: float
    lasting_s: float
    period: float = math.inf
    scale: float = 1.0
    offset: Any = 0.0
    size: float = 0.0
    invalid: float = 0.0
    share: float = 0.0


class Memory(NamedTuple):
    """What one fault remembers. While it lasts, time is cut into windows of its `period`, or is one window."""

    line: tuple[Any, ...]
    """The samples of the last `delay`, oldest first."""
    started: float
    window: float
    """-1 outside the fault."""
    held: Any
    """The window's first sample."""
    luck: float
    """Uniform in [0, 1], drawn once for the window."""


def _dropped(part: Any) -> Any:
    return rebuild(part, iter(lambda: NAN, None))


def _turned(q: Quat, angles_rad: Vec3) -> Quat:
    """Turn q by yaw, pitch and roll in turn, about the body's own axes."""
    roll, pitch, yaw = map(from_yaw, angles_rad)
    return multiply(multiply(multiply(q, yaw), Quat(pitch.w, 0.0, pitch.z, 0.0)), Quat(roll.w, roll.z, 0.0, 0.0))


def _wrong(options: _Spoiler, part: Any, memory: Memory, draws: Iterator[float]) -> Any:
    """Scale and offset one quantity, which for a whole sensor is the first: gyro, position or voltage."""
    first, *others = part
    if (signal := TARGETS[options.target].signal) is Place:  # The offset is in metres east, north and up.
        east, north, up = options.offset
        return (*to_geographic(Origin(*part[:2]), east, north, IN_KERNELS), part[2] + up)
    if signal in VECTORS:
        return tuple(add_scaled(options.offset, Vec3(*part), options.scale))
    if isinstance(first, Quat):
        return (_turned(first, options.offset), *others)
    if isinstance(first, Vec3):
        return (add_scaled(options.offset, first, options.scale), *others)
    return (options.offset + first * options.scale, *others)


def _garbage(options: _Spoiler, part: Any, memory: Memory, draws: Iterator[float]) -> Any:
    def number() -> float:
        uniform, luck = next(draws), next(draws)
        third = floor(3.0 * uniform)
        invalid = where(third == 1.0, math.inf, where(third == 2.0, -math.inf, NAN))
        return where(luck < options.invalid, invalid, options.size * (2.0 * uniform - 1.0))

    return rebuild(part, iter(number, None))


class Kind(NamedTuple):
    effect: Callable[[_Spoiler, Any, Memory, Iterator[float]], Any]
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
        lambda options, part, memory, draws: where(memory.luck < options.share, _dropped(part), part),
        (_PERIOD._replace(default=0.05), Parameter("share", 0.5, "", 0.0, 1.0, "Chance of a dropout in each period")),
    ),
}

_AS_SENT: dict[Any, Callable[[float], float]] = {
    Battery: single,
    Range: single,
    Pin: single,
    Distance: single,
    **dict.fromkeys(ROTOR_TYPES.values(), lambda x: where((x > 0.0) & (x < math.inf), x, 0.0)),
}


def _uniform_draws(sample: Any, fields: tuple[str, ...], noise: tuple[float, ...]) -> list[float]:
    """Each number of the signal has two draws of its own, so that adding a fault changes no other's."""
    own = [index for index, name in enumerate(leaf_names(sample)) if name.partition(".")[0] in fields]
    return [0.5 * erfc(normal / math.sqrt(2.0)) for index in own for normal in noise[2 * index : 2 * index + 2]]


def _fields(sample: Any, target: str) -> tuple[str, ...]:
    if target not in _ROTOR_INDICES:
        return TARGETS[target].fields
    if _ROTOR_INDICES[target] >= len(sample):
        raise InputError(f"faults: there is no {target}; this vehicle has rotor_0 to rotor_{len(sample) - 1}")
    return (sample._fields[_ROTOR_INDICES[target]],)


def _part(sample: Any, target: str) -> tuple[Any, ...]:
    return tuple(getattr(sample, field) for field in _fields(sample, target))


def _spoil(fault: _Spoiler, memory: Memory, sample: Any, inputs: Any) -> tuple[Memory, Any]:
    fields, part = _fields(sample, fault.target), _part(sample, fault.target)
    line = (*where(memory.started > 0.0, memory.line[1:], (part,) * (len(memory.line) - 1)), part)
    elapsed_s = inputs.time_s - fault.start_s + _EARLY_S

    def spoiled() -> tuple[tuple[float, Any, float], Any]:
        draws, window = _uniform_draws(sample, fields, inputs.noise), floor(elapsed_s / fault.period)
        kept = where(window == memory.window, memory[2:], (window, part, draws[0]))
        effect = KINDS[fault.kind].effect(fault, part, Memory(line, 1.0, *kept), iter(draws))
        return kept, rebuild(part, map(_AS_SENT.get(type(sample), lambda x: x), leaves(effect)))

    kept, part = when((elapsed_s >= 0.0) & (elapsed_s < fault.lasting_s), spoiled, ((-1.0, *memory[3:]), part))
    return Memory(line, 1.0, *kept), sample._replace(**dict(zip(fields, part, strict=True)))


@cache
def _ports_and_kernel(signal: Any) -> tuple[Any, Any, Any]:
    inputs = NamedTuple("inputs", [("time_s", float), ("noise", tuple[float, ...]), ("healthy", signal)])  # noqa: UP014
    outputs = NamedTuple("outputs", [("faulty", signal), ("events", Events)])  # noqa: UP014

    @kernel
    def without_events(faults: Sequence[_Spoiler], state: Sequence[Memory], given: Any) -> tuple[Any, Any, bool]:
        """Also returns whether a fault has begun or ended."""
        sample, memories, changes = given.healthy, [], False
        for fault, before in zip(faults, state, strict=True):
            memory, sample = _spoil(fault, before, sample, given)
            memories.append(memory)
            changes |= (memory.window < 0.0) ^ (before.window < 0.0)
        return tuple(memories), outputs(sample, ()), changes

    return inputs, outputs, without_events


def _announcement(fault: Fault, began: bool, vehicle: str) -> Event:
    values = (("target", fault.target), ("kind", fault.kind))
    return Event("fault", values, vehicle, level=WARNING) if began else Event("fault_cleared", values, vehicle)


def _as_healthy(setup: Setup, inputs: Variances) -> Variances:
    """Return what the healthy sensor states, since a faulty one does not know of its fault."""
    return {"faulty": inputs["healthy"]} if inputs else {}


def fault_block(name: str, rate: Any, faults: Sequence[Fault], vehicle: str = "", resized: Resized = ()) -> Block:
    """Return the block for faults whose targets share one signal. Its ports are `healthy`, `faulty` and `events`."""
    signal = dict(resized).get(declared := TARGETS[faults[0].target].signal, declared)
    blanks = [_part(unset(signal), each.target) for each in faults]
    inputs, outputs, without_events = _ports_and_kernel(signal)

    def configure(setup: Setup) -> tuple[_Spoiler, ...]:
        options = [{name: value for name, value in each.options.items() if name != "delay"} for each in faults]
        return tuple(
            _Spoiler(each.target, each.kind, each.start_s, max(each.duration_s, setup.dt), **own)
            for each, own in zip(faults, options, strict=True)
        )

    def initial(setup: Setup) -> tuple[Memory, ...]:
        lengths = [1 + math.ceil((each.options.get("delay", 0.0) - _EARLY_S) / setup.dt) for each in faults]
        return tuple(Memory((x,) * length, 0.0, -1.0, x, 0.0) for x, length in zip(blanks, lengths, strict=True))

    def step(params: Sequence[_Spoiler], state: Sequence[Memory], given: Any) -> tuple[Any, Any]:
        memories, (sample, _), _ = without_events(params, state, given)
        turns = zip(
            faults, (each.window < 0.0 for each in state), (each.window < 0.0 for each in memories), strict=True
        )
        return memories, outputs(sample, tuple(_announcement(x, was, vehicle) for x, was, now in turns if was != now))

    draws = 2 * len(leaves(unset(signal)))
    return Block(
        name,
        rate,
        inputs,
        outputs,
        step,
        (),
        configure,
        initial,
        noise=draws,
        usual_step=without_events,
        variances=_as_healthy,
    )
