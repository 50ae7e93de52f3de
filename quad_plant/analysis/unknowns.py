"""What is fitted, within which physical bounds, and what is assumed where the logs say nothing."""

import math

from flight_core import airframe
from flight_core.parameters import Values
from quad_plant.analysis.solver import Flat, Unknown, flat
from quad_plant.effects import THRUST_GAINS, TORQUE_GAINS


def _axes(key: str) -> tuple[str, ...]:
    return tuple(f"{key}.{axis}" for axis in "xyz")


GAINS = (THRUST_GAINS, *(tuple(f"{key}.{axis}" for key in TORQUE_GAINS) for axis in "xyz"))
"""Each four have a fixed mean, or they would stand in for k_f, k_m and the inertia."""
_OF_THE_AIR = ("rotor_drag_x", "rotor_drag_y", "flapping_roll", "flapping_pitch", "inflow_loss", "edgewise_lift")
_SINGLE = (*_OF_THE_AIR, "rotor_inertia", *_axes("rotor_damping"), "advancing_blade", *_axes("inertia_coupling"))
OPTIONAL = (*((name,) for name in _SINGLE), *GAINS)
"""A group of these is kept only if the logs show it."""
STEADY = ("flapping_roll", "flapping_pitch", "flapping_saturation", *THRUST_GAINS)
"""The optional terms that are fitted even without rotor speeds."""


def of_the_body(values: Values) -> dict[str, Unknown]:
    """Return the body's unknowns about a first guess. Each spread is what that term could be at this size."""
    now: Flat = flat(values)
    mass, arm, k_f = values["mass"], values["arm_length"], values["thrust_coefficient"]
    hover = airframe.hover_rotor_speed(values)
    per_speed = mass / (4.0 * hover)

    def near(name: str, share: float) -> Unknown:
        return Unknown(now[name], share * now[name], 0.1 * now[name], 10.0 * now[name])

    def positive(spread: float) -> Unknown:
        return Unknown(0.0, spread, 0.0, 5.0 * spread)

    def signed(spread: float) -> Unknown:
        return Unknown(0.0, spread, -3.0 * spread, 3.0 * spread)

    tilting = now["inertia.x"] + now["inertia.y"]
    return {
        "thrust_coefficient": near("thrust_coefficient", 0.5),
        "torque_coefficient": near("torque_coefficient", 2.0)._replace(high=3.0 * now["torque_coefficient"]),
        "inertia.x": near("inertia.x", 1.0),
        "inertia.y": near("inertia.y", 1.0),
        "inertia.z": Unknown(0.85 * tilting, 0.15 * tilting, 0.5 * tilting, tilting),
        **dict.fromkeys(_axes("drag_linear"), positive(mass)),
        **dict.fromkeys(_axes("drag_quadratic"), positive(0.2 * mass)),
        **dict.fromkeys(("rotor_drag_x", "rotor_drag_y"), positive(0.5 * per_speed)),
        **dict.fromkeys(("flapping_roll", "flapping_pitch"), signed(per_speed * arm)),
        **dict.fromkeys(_axes("rotor_damping"), positive(per_speed * arm * arm)),
        "flapping_saturation": Unknown(0.2, 0.3, 0.0, 2.0),
        "advancing_blade": positive(0.5 * per_speed * arm),
        **dict.fromkeys(_axes("inertia_coupling"), signed(0.1)),
        "inflow_loss": positive(0.5 * per_speed),
        "edgewise_lift": signed(0.02 * mass),
        "rotor_inertia": positive(min(math.sqrt(k_f * mass * arm**3), 0.02 * tilting)),
        **{name: Unknown(now[name], 0.1, 0.7, 1.3) for name in THRUST_GAINS},
        **{name: Unknown(now[name], 0.3, 0.3 * now[name], 1.9 * now[name]) for group in GAINS[1:] for name in group},
        **dict.fromkeys(_axes("imu_position"), signed(arm / 2.0)),
        **dict.fromkeys(_axes("accel_bias"), signed(0.3)),
        "accel_delay": signed(0.02),
    }


DELAY = Unknown(0.0, 0.02, -0.08, 0.08)
SMOOTHING = Unknown(0.0, 0.01**2, 0.0, 0.015**2)
LAG = Unknown(0.03, 0.05, 0.004, 0.3)
SPIN_DOWN = Unknown(1.0, 1.0, 1.0, 10.0)
