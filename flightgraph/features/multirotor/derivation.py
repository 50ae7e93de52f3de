"""What a multirotor's physics implies for its parameters.

Loop gains belong to the vehicle's file: they are calibrated or derived for it, and stay when a scenario or an
override changes the vehicle. Hover thrust and the limits follow the vehicle that is flown.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from drone_control import reallocation, tuning
from drone_vff.margin import margin_for
from flight_core import airframe, geometry
from flight_core.parameters import Values
from flight_core.rotors import FEWEST_ROTORS
from flight_core.scene import Scene, Wind
from flight_core.table import leaves
from flight_core.vector import norm
from flightgraph.features.multirotor import frames
from flightgraph.features.multirotor.checks import MOST_HOVER_SHARE, check_can_hover
from flightgraph.params import px4
from flightgraph.params.frames import described_by
from flightgraph.params.resolver import Assignment, Declared, Origin, Rank, checked, resolve
from flightgraph.params.sources import Source
from flightgraph.scenario.parameters import of_the_vehicle_file
from quad_plant import effects
from quad_plant.response import response_of

CONSTANTS = {parameter.name: parameter for parameter in airframe.AIRFRAME + airframe.RATES}
_AXES, _TERMS = ("ROLL", "PITCH", "YAW"), "PID"
FIELD = ("Q_goal", "F_goal_const", "F_sat", "F_fac_squash", "Q_vertical_obs")
CASCADE = (
    *(
        name
        for term in _TERMS
        for name in (f"MPC_XY_VEL_{term}_ACC", f"MPC_Y_VEL_{term}_SCALE", f"MPC_Z_VEL_{term}_ACC")
    ),
    *(f"MC_{axis}_P" for axis in _AXES),
    *(f"MC_{axis}RATE_{term}" for axis in _AXES for term in (*_TERMS, "FF", "K")),
)
"""With FIELD, the 32 that are calibrated unless others are chosen."""
GAINS = frozenset((*FIELD, *CASCADE, *px4.TORQUE_SCALE, "MPC_XY_P", "MPC_Z_P", "IMU_DGYRO_CUTOFF"))
_BODY = ("mass", "inertia", "arm_length", "max_thrust", "torque_coefficient", "motor_time_constant")
_DYNAMICS = (*_BODY, "imu_hz", "esc_hz", "rate_hz", "attitude_hz", "position_hz")
_OPTIONAL_TERMS = tuple(each.name for each in effects.PARAMETERS)
_DELAYS = ("IMU_FILTER_DELAY", "IMU_LATENCY", "ESC_LATENCY")
_GAINS_HOLD_WITHIN = 0.05
_CALM = Wind()
_ESTIMATED = Origin("an estimate from the vehicle's other constants")
_OF_ITS_FILE, _AS_FLOWN = Origin("the physics of the vehicle's file"), Origin("the physics of the vehicle as flown")


@lru_cache(8)
def _tuned(physics: tuple[tuple[str, Any], ...], wind: Wind) -> dict[str, float]:
    response = response_of(values := dict(physics))
    sway_s = tuning.sway_s(values, response, norm(wind.mean))
    return tuning.derive(values, response, wind) | {"SAFE_MARGIN": margin_for(values, wind, sway_s)}


def derived(values: Values, declared: Declared, wind: Wind = _CALM) -> dict[str, float]:
    """Return the gains and limits that suit a vehicle with these values, within their ranges."""
    found = _tuned(tuple(pair for pair in values.items() if pair[0] not in GAINS), wind)
    return {name: float(min(max(value, declared[name].low), declared[name].high)) for name, value in found.items()}


def _completed(given: Values, declared: Declared) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return every value of a vehicle before any gain is derived, and the constants among them that are estimates."""
    given, estimates = frames.consistent(given)
    missing = {name: x for name, x in airframe.estimates(given | estimates).items() if name not in given}
    estimates |= checked(missing, declared)
    return {name: each.default for name, each in declared.items()} | estimates | dict(given), estimates


def _can_hover(values: Values) -> bool:
    return max(airframe.hover_outputs(values)) < MOST_HOVER_SHARE


def _has_other_frame(then: Values, now: Values) -> bool:
    """Return whether the rotors' layout, whatever its size, has moved the thrust or a torque over 5 %."""
    if not frames.has_other_rotors(then, now):
        return False

    def strengths(values: Values) -> tuple[float, ...]:
        (roll, pitch, yaw), arm_m = airframe.max_torque(values), values["arm_length"]
        own = (roll / arm_m, pitch / arm_m, yaw / values["torque_coefficient"], airframe.level_thrust(values))
        return tuple(each / values["max_thrust"] for each in own)

    pairs = zip(strengths(then), strengths(now), strict=True)
    return any(abs(new / old - 1.0) > _GAINS_HOLD_WITHIN for old, new in pairs)


def _changes(then: Values, now: Values, declared: Declared, others: Collection[str]) -> str:
    """Return what has moved over 5 %. The `others` count if they move a derived P gain that far."""
    moved = []
    for name in _DYNAMICS:
        share = max((new / old - 1.0 for old, new in zip(leaves(then[name]), leaves(now[name]), strict=True)), key=abs)
        moved += [f"{name} {100.0 * share:+.1f} %"] * (abs(share) > _GAINS_HOLD_WITHIN + 1e-12)
    moved += ["the frame"] * _has_other_frame(then, now)
    changed = {name: then[name] for name in others if then[name] != now[name]}
    if changed and not moved and _can_hover(now):
        old, new = derived({**now, **changed}, declared), derived(now, declared)
        if any(abs(new[x] - old[x]) > _GAINS_HOLD_WITHIN * old[x] for x in new if x.endswith("_P")):
            moved = list(changed)
    return ", ".join(moved)


def gains_misfit(made_for: Values, vehicle: Values, declared: Declared) -> str:
    changes = _changes(_completed(made_for, declared)[0], _completed(vehicle, declared)[0], declared, _OPTIONAL_TERMS)
    return changes and (
        f"the vehicle is over 5 % from the one that they were calibrated on ({changes}), "
        "so gains that nothing else sets are derived from its physics"
    )


def _as_in_its_file(given: Sequence[Assignment], declared: Declared) -> dict[str, Any]:
    return _completed(resolve(of_the_vehicle_file(given), declared).assigned, declared)[0]


def rotors_in_file(given: Sequence[Assignment], declared: Declared) -> str:
    return geometry.described(_as_in_its_file(given, declared))


def moved_from_file(given: Sequence[Assignment], flown: Values, declared: Declared) -> str:
    """Return what a scenario or an override has moved over 5 % from the vehicle's file."""
    return _changes(_as_in_its_file(given, declared), flown, declared, (*_OPTIONAL_TERMS, *_DELAYS))


def from_dump(source: Source, declared: Declared) -> list[Assignment]:
    assert source.dump
    rows, values = source.dump.used(declared), px4.imported(source.dump, declared)
    found = [source.assign(name, value, rows[name].line) for name, value in values.items()]
    if rotors := described_by(source.dump):
        of_rotors = source.assign(rotors.name, rotors.value)
        found.insert(0, of_rotors._replace(dropped=of_rotors.dropped or rotors.dropped))
    return found


def _suited(given: Sequence[Assignment], own: Values, flown: Values) -> Iterator[Assignment]:
    """Drop thrust shares that are for another vehicle. PX4 would estimate the hover thrust in flight; we do not."""
    hover = airframe.hover_share(flown)
    unfit = {
        each.origin.place: f"the file's airframe hovers at {each.value:.3g} of its thrust, "
        f"and this one at {hover:.3g}. To use them anyway, set them under `params`"
        for each in given
        if each.name == "MPC_THR_HOVER"
        and each.origin.is_dump
        and abs(each.value - hover) > px4.HOVER_TOLERANCE * hover
    }
    for each in given:
        if each.name in px4.THRUST_SHARES and each.origin.place in unfit:
            each = each._replace(dropped=each.dropped or unfit[each.origin.place])
        elif each.name == "MPC_THR_HOVER" and each.rank <= Rank.VEHICLE and hover != airframe.hover_share(own):
            each = each._replace(dropped=each.dropped or "hover thrust follows the vehicle that is flown")
        yield each


def _with_rotors_settled(given: Sequence[Assignment], declared: Declared) -> tuple[list[Assignment], Values]:
    """Fit the rotors of dumps to the vehicle, and drop what the rotors contradict. Also return what was assigned."""
    if any(map(frames.is_from_a_dump, given)):
        others = [each for each in given if not frames.is_from_a_dump(each)]
        given = list(frames.fitted_dumps(given, _completed(resolve(others, declared).assigned, declared)[0]))
    reasons = frames.overruled(assigned := resolve(given, declared).assigned)
    return [x._replace(dropped=x.dropped or reasons[x.name]) if x.name in reasons else x for x in given], assigned


def derive(given: Sequence[Assignment], declared: Declared, scene: Scene) -> list[Assignment]:
    own, (given, assigned) = _as_in_its_file(given, declared), _with_rotors_settled(given, declared)
    given = list(_suited(given, own, _completed(assigned, declared)[0]))
    flown, estimates = _completed(resolve(given, declared).assigned, declared)
    check_can_hover(flown)
    limits = derived(flown, declared, scene.wind)
    if geometry.rotor_count(flown) > FEWEST_ROTORS:
        limits[reallocation.MODE.name] = 1
    own, gains = (own, derived(own, declared, scene.wind)) if _can_hover(own) else (flown, limits)
    found = [
        *(Assignment(name, value, Rank.DERIVED, _ESTIMATED) for name, value in estimates.items()),
        *(Assignment(name, gains[name], Rank.DERIVED, _OF_ITS_FILE) for name in gains if name in GAINS),
        *(Assignment(name, limits[name], Rank.DERIVED, _AS_FLOWN) for name in limits if name not in GAINS),
        *given,
    ]
    return frames.at_torque_scale(found, own, flown, declared)
