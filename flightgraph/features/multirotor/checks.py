"""Refuses a multirotor that could not fly, or could not start where it is put."""

from collections.abc import Mapping
from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np

from flight_core import airframe
from flight_core.errors import InputError
from flight_core.scene import obstacle_table
from flight_core.vector import norm, sub
from flightgraph.scenario.model import Craft
from quad_plant import payload

MOST_HOVER_SHARE = 0.97
"""The share of its thrust above which a hovering vehicle has nothing left to steer with."""
_OFF_BOUNDS_M = 0.01


def check_can_fly(values: Mapping[str, Any]) -> None:
    check_can_hover(values)
    if values["MPC_THR_MIN"] >= airframe.hover_share(values):
        raise InputError(
            f"MPC_THR_MIN ({values['MPC_THR_MIN']:g}) would never let the vehicle descend; "
            f"set it below {airframe.hover_share(values):.3g}, the thrust that hovers"
        )


def check_can_hover(values: Mapping[str, Any]) -> None:
    heavier, allowed = max(values["SIM_MASS_SCALE"], 1.0), values["MPC_THR_MAX"]
    payload_kg = values[payload.MASS.name]
    weight = values["mass"] * values["gravity"] * heavier + payload_kg * values["gravity"]
    thrust = min(airframe.full_thrust(values) * allowed, airframe.level_thrust(values))
    if weight > MOST_HOVER_SHARE * thrust:
        cures = ["raise MPC_THR_MAX"] * (allowed < 1.0) + ["lower SIM_MASS_SCALE"] * (heavier > 1.0)
        most_kg = MOST_HOVER_SHARE * thrust / values["gravity"] / heavier
        name, most_kg = (
            (payload.MASS.name, (most_kg - values["mass"]) * heavier) if most_kg > values["mass"] else ("mass", most_kg)
        )
        cures.append(f"lower {name} to {Context(3, ROUND_DOWN).create_decimal(most_kg):f} kg")
        raise InputError(
            f"the vehicle is too heavy to hover: it weighs {weight:.4g} N, over {100 * MOST_HOVER_SHARE:g} % of the "
            f"{thrust:.4g} N that its rotors give; {', '.join(cures)}, or raise max_thrust, which is for one rotor"
        )


def check_start(craft: Craft) -> None:
    start, (low, high), radius_m = craft.scene.start, craft.scene.bounds, craft.parameters.values["radius"]
    if (
        min(*sub(high, start), start.x - low.x, start.y - low.y, start.z - low.z if low.z > 0.0 else 1.0)
        < _OFF_BOUNDS_M
    ):
        raise InputError(f"start {list(start)} is on the edge of the bounds, which any drift would cross; widen them")
    spheres = obstacle_table(craft.scene.obstacles)
    if np.min(norm(sub(spheres.center, start)) - spheres.radius) > radius_m:
        return
    for index, sphere in enumerate(craft.scene.obstacles):
        if norm(sub(start, sphere.center)) <= sphere.radius + radius_m:
            raise InputError(
                f"start {list(start)} is inside obstacles[{index}], "
                f"counting the vehicle's radius of {radius_m:g} m; move one of them"
            )
