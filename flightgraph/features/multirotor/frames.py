"""What a multirotor's rotors mean for its other parameters, whichever source gives them."""

from collections.abc import Iterable, Iterator
from typing import Any

from flight_core import airframe, geometry
from flight_core.errors import InputError
from flight_core.geometry import CENTER, FRAME, LISTED, ROTORS, Entry
from flight_core.parameters import Values
from flight_core.rotors import FEWEST_ROTORS
from flight_core.vector import ZERO, Vec3
from flightgraph.base.document import at
from flightgraph.params import px4
from flightgraph.params.resolver import Assignment, Declared, Rank
from quad_plant import effects

_ARM = airframe.ARM_LENGTH
_GEOMETRY = (FRAME.name, ROTORS.name, CENTER.name, _ARM.name)
_OF_FOUR = {each.name: each.default for each in effects.PARAMETERS if each.name in effects.GAINS}
_LEAST_ARM_SHARE = 0.5
_SAME_ARM_WITHIN = 0.05


def _arm_of(listed: tuple[Entry, ...]) -> float:
    return min(max(geometry.mean_arm(listed), _ARM.low), _ARM.high)


def implied(given: Values) -> dict[str, Any]:
    """Return what one source also sets by giving `frame` or `rotors`, so that either replaces the other."""
    listed, is_named = given.get(ROTORS.name), given.get(FRAME.name, LISTED) != LISTED
    if listed and is_named:
        raise InputError("give only one of `frame` and `rotors`")
    found = {FRAME.name: LISTED, _ARM.name: _arm_of(listed)} if listed else {ROTORS.name: ()} if is_named else {}
    return {name: value for name, value in found.items() if name not in given}


def overruled(given: Values) -> dict[str, str]:
    """Return the values that contradict the rotors, each with the reason."""
    reasons = {}
    if listed := given.get(ROTORS.name):
        if given.get(_ARM.name) != _arm_of(listed):
            reasons[_ARM.name] = "the places in `rotors` give it"
        if given.get("radius", _ARM.high * 10.0) < geometry.reach({**given, _ARM.name: _ARM.default}):
            reasons["radius"] = "a rotor is further out than that, so it is estimated"
    if (count := geometry.rotor_count(given)) != FEWEST_ROTORS:
        reason = f"that is for four rotors, and there are {count}; give each its gains under `rotors`"
        reasons |= {name: reason for name, default in _OF_FOUR.items() if given.get(name, default) != default}
    return reasons


def consistent(given: Values) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the values that are not overruled, and those that follow from the rotors in place of them."""
    reasons = overruled(given)
    kept = {name: value for name, value in given.items() if name not in reasons}
    return kept, {_ARM.name: _arm_of(given[ROTORS.name])} if _ARM.name in reasons else {}


def is_from_a_dump(each: Assignment) -> bool:
    return each.origin.is_dump and each.name in (FRAME.name, ROTORS.name)


def _resized(listed: tuple[Entry, ...], factor: float) -> list[dict[str, Any]]:
    return [{**each, "position": [round(x * factor, 9) for x in each["position"]]} for each in listed]


def _on_vehicle(name: str, value: Any, vehicle: Values) -> tuple[dict[str, Any], str]:
    """Return the values that a dump's frame or rotors give this vehicle, and the reason if they do not count."""
    own_count, own_arm_m, size = geometry.rotor_count(vehicle), vehicle[_ARM.name], {}
    if name == ROTORS.name and value:
        if not (arm_m := geometry.mean_arm(value)):
            if len(value) != own_count:
                raise InputError(
                    f"it is for {len(value)} rotors in places that it does not give, and the vehicle has {own_count}; "
                    f"give the vehicle {len(value)}, with `frame` or `rotors`"
                )
            return {name: ()}, f"the file does not give their places, so the vehicle keeps its own {own_count}"
        # PX4 needs only the shape, and so its generic airframes have rotors at ±0.5 or ±1 on a vehicle of any size.
        furthest_m = max(geometry.mean_arm([each]) for each in value)
        in_metres = arm_m >= _LEAST_ARM_SHARE * own_arm_m and furthest_m <= vehicle["radius"]
        listed = ROTORS.check(_resized(value, 1.0 if in_metres else own_arm_m / arm_m))
        if (value := geometry.frame_like(listed)) is None:
            centred = {CENTER.name: ZERO} if vehicle[CENTER.name] != ZERO else {}
            return {name: listed, **implied({name: listed}), **centred}, ""
        if in_metres and (value != vehicle[FRAME.name] or abs(arm_m / own_arm_m - 1.0) > _SAME_ARM_WITHIN):
            size = {_ARM.name: _arm_of(listed)}
    elif name == ROTORS.name:
        return {name: value}, ""
    if vehicle[ROTORS.name] and geometry.rotor_count({FRAME.name: value}) == own_count:
        return {FRAME.name: value}, f"the file has a standard frame, and the vehicle lists its own {own_count} rotors"
    return {FRAME.name: value, ROTORS.name: (), **size}, ""


def fitted_dumps(given: Iterable[Assignment], vehicle: Values) -> Iterator[Assignment]:
    """Return the assignments, with each dump's rotors fitted to the vehicle as it is without them."""
    for each in given:
        if is_from_a_dump(each) and not each.dropped:
            with at(each.origin):
                values, dropped = _on_vehicle(each.name, each.value, vehicle)
                if not dropped:
                    airframe.mixing_of({**vehicle, **values})
            yield from (each._replace(name=name, value=value, dropped=dropped) for name, value in values.items())
        else:
            yield each


def has_other_rotors(own: Values, flown: Values) -> bool:
    return any(own[name] != flown[name] for name in (FRAME.name, ROTORS.name))


def at_torque_scale(given: Iterable[Assignment], own: Values, flown: Values, declared: Declared) -> list[Assignment]:
    """Return the assignments with rate gains that give the torques, in N m, that they were meant to.

    Those of a dump were read as for a quad X, and those of the vehicle's file are for its `own` rotors.
    """
    if geometry.is_quad_x(flown) and geometry.is_quad_x(own):
        return list(given)
    of_dumps = {name: scale / px4.TORQUE_SCALE[name] for name, scale in px4.torque_scales(flown).items()}
    then = {**flown, **{name: own[name] for name in _GEOMETRY}} if has_other_rotors(own, flown) else flown
    ratios = (old / new for old, new in zip(airframe.max_torque(then), airframe.max_torque(flown), strict=True))
    of_vehicle = px4.by_gain(Vec3(*ratios))

    def converted(each: Assignment) -> Assignment:
        factors = of_dumps if each.origin.is_dump else of_vehicle if each.rank <= Rank.VEHICLE else {}
        if each.name not in factors or each.value == declared[each.name].high:
            return each
        return each._replace(value=min(each.value * round(factors[each.name], 12), declared[each.name].high))

    return [*map(converted, given)]
