"""A vehicle's parameter values: declared defaults, then what its physics implies, then what was given."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_DOWN, Context
from typing import Any

from drone_control import tuning
from drone_vff.margin import margin_for
from drone_vff.obstacles import swept_gap
from flight_core import airframe
from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flight_core.scene import Wind, obstacle_table
from flight_core.table import leaves
from flight_core.vector import norm, sub
from flightgraph.base.document import at
from flightgraph.params import px4
from flightgraph.params.dump import Dump
from flightgraph.scenario.keys import KEYS
from flightgraph.scenario.model import Craft
from flightgraph.scenario.vehicle import CONSTANTS, Gains
from quad_plant import effects
from quad_plant.response import response_of

_DYNAMICS = (
    "mass",
    "inertia",
    "arm_length",
    "max_thrust",
    "torque_coefficient",
    "motor_time_constant",
    "imu_hz",
    "esc_hz",
    "rate_hz",
    "attitude_hz",
    "position_hz",
)
_CALM = Wind()
_OFF_BOUNDS_M = 0.01
_GAINS_HOLD_WITHIN = 0.05
MOST_HOVER_SHARE = 0.97
"""Above this share of its thrust a vehicle has nothing left to steer with."""


def declarations(parameters: Iterable[Parameter]) -> dict[str, Parameter]:
    declared: dict[str, Parameter] = {}
    for parameter in parameters:
        if declared.setdefault(parameter.name, parameter) != parameter:
            raise InputError(f"two blocks declare {parameter.name} differently; rename one, or import the declaration")
    return declared


def checked(
    given: Mapping[str, Any], declared: Mapping[str, Parameter], also_known: Iterable[str] = ()
) -> dict[str, Any]:
    names = [name if name in declared else known(name, [*declared, *also_known], "parameter") for name in given]
    return {name: declared[name].check(value) for name, value in zip(names, given.values(), strict=True)}


def _airframe(given: Mapping[str, Any], declared: Mapping[str, Parameter]) -> dict[str, Any]:
    estimates = {name: value for name, value in airframe.estimates(given).items() if name not in given}
    return {**{name: declared[name].default for name in CONSTANTS}, **checked(estimates, declared), **given}


def _gains_by_optional_terms(
    then: Mapping[str, Any], now: Mapping[str, Any], declared: Mapping[str, Parameter]
) -> list[tuple[float, float]]:
    """Each P gain as derived with the optional terms of then, and with those of now."""
    values = {name: parameter.default for name, parameter in declared.items()} | dict(now)
    old = derived(values | {each.name: then.get(each.name, each.default) for each in effects.PARAMETERS}, declared)
    return [(old[name], new) for name, new in derived(values, declared).items() if name.endswith("_P")]


def _still_fit(gains: Gains, given: Mapping[str, Any], declared: Mapping[str, Parameter]) -> bool:
    then, now = _airframe(gains.made_for, declared), _airframe(given, declared)
    pairs = [pair for name in _DYNAMICS for pair in zip(leaves(then[name]), leaves(now[name]), strict=True)]
    if (effects.any_on(then) or effects.any_on(now)) and airframe.hover_share(now) < MOST_HOVER_SHARE:
        pairs += _gains_by_optional_terms(then, now, declared)
    return all(abs(new - old) <= _GAINS_HOLD_WITHIN * old for old, new in pairs)


def _merged(layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: value for layer in layers for name, value in layer.items()}


def given(craft: Craft, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    """All that is not left to a default. Calibrated gains count only for much the vehicle that they were made for."""
    layers, dumps = [], []
    for place, entries in craft.given.items():
        with at(place):
            if isinstance(entries, Dump):
                layers.append(px4.imported(entries, declared))
                dumps.append(layers[-1])
            else:
                layers.append(checked(entries, declared, KEYS if place == "--set" else ()))
    for layer in dumps:
        for name in px4.misfits(layer, _airframe(_merged(layers), declared)):
            del layer[name]
    values = _merged(layers)
    if craft.gains and _still_fit(craft.gains, values, declared):
        for place, entries in reversed(craft.gains.given.items()):
            with at(place):
                values = checked(entries, declared) | values
    return values


def derived(values: Mapping[str, Any], declared: Mapping[str, Parameter], wind: Wind = _CALM) -> dict[str, Any]:
    response = response_of(values)
    sway_s = tuning.sway_s(values, response, norm(wind.mean))
    found = tuning.derive(values, response, wind) | {"SAFE_MARGIN": margin_for(values, wind, sway_s)}
    return {name: min(max(value, declared[name].low), declared[name].high) for name, value in found.items()}


def resolve(craft: Craft, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    chosen = given(craft, declared)
    values: dict[str, Any] = {name: parameter.default for name, parameter in declared.items()} | _airframe(
        chosen, declared
    )
    _check_can_hover(values)
    values |= derived(values, declared, craft.scene.wind) | chosen
    _check_can_descend(values)
    check_start(craft, values["radius"])
    return values


def check_can_fly(values: Mapping[str, Any]) -> None:
    _check_can_hover(values)
    _check_can_descend(values)


def _check_can_hover(values: Mapping[str, Any]) -> None:
    heavier, allowed = max(values["SIM_MASS_SCALE"], 1.0), values["MPC_THR_MAX"]
    weight, thrust = values["mass"] * values["gravity"] * heavier, 4.0 * values["max_thrust"] * allowed
    if weight > MOST_HOVER_SHARE * thrust:
        cures = ["raise MPC_THR_MAX"] * (allowed < 1.0) + ["lower SIM_MASS_SCALE"] * (heavier > 1.0)
        most_kg = Context(3, ROUND_DOWN).create_decimal(MOST_HOVER_SHARE * thrust / values["gravity"] / heavier)
        cures.append(f"lower mass to {most_kg:f} kg")
        raise InputError(
            f"the vehicle is too heavy to hover: it weighs {weight:.4g} N, over {100 * MOST_HOVER_SHARE:g} % of the "
            f"{thrust:.4g} N that its rotors give; {', '.join(cures)}, or raise max_thrust, which is for one rotor"
        )


def _check_can_descend(values: Mapping[str, Any]) -> None:
    if values["MPC_THR_MIN"] >= airframe.hover_share(values):
        raise InputError(
            f"MPC_THR_MIN ({values['MPC_THR_MIN']:g}) would never let the vehicle descend; "
            f"set it below {airframe.hover_share(values):.3g}, the thrust that hovers"
        )


def check_start(craft: Craft, radius_m: float) -> None:
    start, (low, high) = craft.scene.start, craft.scene.bounds
    if (
        min(*sub(high, start), start.x - low.x, start.y - low.y, start.z - low.z if low.z > 0.0 else 1.0)
        < _OFF_BOUNDS_M
    ):
        raise InputError(f"start {list(start)} is on the edge of the bounds, which any drift would cross; widen them")
    if swept_gap(obstacle_table(craft.scene.obstacles), start, start) > radius_m:
        return
    for index, sphere in enumerate(craft.scene.obstacles):
        if norm(sub(start, sphere.center)) <= sphere.radius + radius_m:
            raise InputError(
                f"start {list(start)} is inside obstacles[{index}], "
                f"counting the vehicle's radius of {radius_m:g} m; move one of them"
            )
