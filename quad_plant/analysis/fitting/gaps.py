"""What a fit could not identify, and why."""

from collections.abc import Collection, Iterable, Iterator

from quad_plant.analysis.fitting.fit import Fit
from quad_plant.analysis.fitting.track import Flights
from quad_plant.analysis.unknowns import GAINS

_RESOLVED = 0.75
"""The logs must at least halve the prior's standard deviation."""
_GAIN_NAMES = dict(zip(GAINS, ("thrust_gain_*", "torque_gain_*.x", "torque_gain_*.y", "torque_gain_*.z"), strict=True))
_NAMES = {name: short for group, short in _GAIN_NAMES.items() for name in group}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(_NAMES.get(name, name) for name in names))


def _gaps(found: Fit, flown: Flights, held: Collection[str]) -> Iterator[tuple[Iterable[str], str]]:
    solution, track = found.solution, flown.track
    yield ("mass", "arm_length"), "given; forces scale with the mass, and inertia with both"
    vague = [name for name, share in zip(solution.names, solution.resolved, strict=True) if share < _RESOLVED]
    if "inertia.z" in vague and "torque_coefficient" not in vague:
        vague.remove("inertia.z")
        yield ("torque_coefficient", "inertia.z"), "only their ratio; inertia.z is near 0.85 of the other two together"
    yield vague, "these flights say little of it, so it is little more than a guess"
    loose = [x for x in solution.names if x.startswith("drag") and solution.values[x] < 2.0 * solution.sigma[x]]
    yield (name for name in loose if name not in vague), "within 2 σ of zero, or of another drag term taking its place"
    yield (name for name in found.dropped), "not shown by these flights, so left off"
    unproved = [f"the order of the rotors in {axis}" for axis, proved in found.signs.proved.items() if not proved]
    yield unproved, "too little of that turning to prove the map, so its inertia is unsure too"
    if not track.rotor_speeds.size:
        if flown.commands_are_shares:
            yield ("thrust_coefficient",), "no rotor speeds, so only its product with the squared command_curve"
        yield (
            ("optional terms other than flapping and thrust gains",),
            "they need rotor speeds, as does any prediction of attitude",
        )
    if not track.commands.size and "motor_time_constant" not in held:
        yield ("motor_time_constant",), "no commands were logged, so it is a typical value"
    if "max_thrust" not in held:
        curve = "from the command curve at full throttle" if flown.commands_are_shares and track.commands.size else ""
        yield (
            ("max_thrust",),
            "from the run's top speed" if flown.top_speed else curve or "the most that was seen",
        )
    yield ("ground_effect_radius", "the battery", "wind"), "never fitted; flight near the ground is left out"


def not_identified(found: Fit, flown: Flights, held: Collection[str]) -> dict[str, str]:
    return {what: why for names, why in _gaps(found, flown, held) if (what := _listed(names))}
