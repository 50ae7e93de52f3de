"""The optional terms of the model, and their keys in a vehicle file. Each is off by default.

With airspeed a in the body frame, rotor i of N at r_i with spin s_i, S = ΣΩ_i, S' = Σ s_i Ω_i, and height z:

T_i = g_i G max(σ k_f Ω_i² - k_z Ω_i (a + ω × r_i)_z + k_h (a_x² + a_y²) min(Ω_i / Ω_hover, 1), 0)
G   = 1 / (1 - (R / 4 max(z, R / 2))²)
D_i = -Ω_i (d_x a_x, d_y a_y, 0)
M   = Σ T_i e_i ∘ (r_y,i, -r_x,i, -s_i k_m) + Σ r_i × D_i + S W (f_x a_y, -f_y a_x, 0) - k_b S' (a_x, a_y, 0) - S b ∘ ω
W   = 1 / √(1 + 1.9 u_z + |u|²),   u = κ a · N Ω_hover / S
J dω/dt = M - J_r dS'/dt e_z - ω × (J ω + J_r S' e_z)

G is Cheeseman and Bennett's ground effect. With 2 for 1.9, W is the rotors' induced velocity 1 / κ over the speed
of the air through them, so flapping follows the sine of the wake's skew. 1.9 keeps W finite in a descent.
"""

from typing import NamedTuple

from flight_core import airframe, geometry
from flight_core.parameters import Values, fixed
from flight_core.rotors import rotors
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3

_EVEN = Vec3(1.0, 1.0, 1.0)
THRUST_GAINS = tuple(f"thrust_gain_{rotor}" for rotor in Rotors._fields)
TORQUE_GAINS = tuple(f"torque_gain_{rotor}" for rotor in Rotors._fields)
GAINS = THRUST_GAINS + TORQUE_GAINS
"""They are for rotors 0 to 3 of a vehicle that has four."""

PARAMETERS = (
    fixed("rotor_drag_x", 0.0, "N s²/m", 0.0, 1.0, "Rotor drag along body x, per airspeed and summed rotor speed"),
    fixed("rotor_drag_y", 0.0, "N s²/m", 0.0, 1.0, "Rotor drag along body y, per airspeed and summed rotor speed"),
    fixed("flapping_roll", 0.0, "N s²", -1.0, 1.0, "Roll torque away from sideways airspeed, per it and rotor speed"),
    fixed("flapping_pitch", 0.0, "N s²", -1.0, 1.0, "Pitch torque away from forward airspeed, per it and rotor speed"),
    fixed("rotor_damping", ZERO, "N m s²", 0.0, 1.0, "Torque against each body rate, per summed rotor speed"),
    fixed("flapping_saturation", 0.0, "s/m", 0.0, 10.0, "One over the airspeed at which flapping levels off"),
    fixed("advancing_blade", 0.0, "N s²", 0.0, 1.0, "A rotor's rolling torque per its airspeed and its speed"),
    fixed("inflow_loss", 0.0, "N s²/m", 0.0, 1.0, "Thrust that a rotor loses per its speed and axial airspeed"),
    fixed("edgewise_lift", 0.0, "N s²/m²", -100.0, 100.0, "Thrust that a rotor gains per squared edgewise airspeed"),
    fixed("ground_effect_radius", 0.0, "m", 0.0, 10.0, "Rotor radius for ground effect; 0 is none"),
    fixed("motor_spin_down_ratio", 1.0, "", 1.0, 20.0, "A slowing rotor's time constant over motor_time_constant"),
    fixed("rotor_inertia", 0.0, "kg m²", 0.0, 10.0, "Moment of inertia of one rotor and its motor about their shaft"),
    fixed("inertia_coupling", ZERO, "", -0.45, 0.45, "Products of inertia yz, xz and xy, as J_ij / √(J_ii J_jj)"),
    *(fixed(f"thrust_gain_{x}", 1.0, "", 0.2, 5.0, f"Factor on the {x} rotor's thrust") for x in Rotors._fields),
    *(fixed(f"torque_gain_{x}", _EVEN, "", 0.05, 5.0, f"Factors on the {x} rotor's 3 torques") for x in Rotors._fields),
)
_DEFAULTS = {parameter.name: parameter.default for parameter in PARAMETERS}


class Effects(NamedTuple):
    rotor_drag_x: float
    rotor_drag_y: float
    flapping_roll: float
    flapping_pitch: float
    rotor_damping: Vec3
    flapping_saturation: float
    advancing_blade: float
    inflow_loss: float
    edgewise_lift: float
    ground_effect_radius: float
    motor_spin_down_ratio: float
    rotor_inertia: float
    inertia_coupling: Vec3
    thrust_gain: Rotors
    roll_gain: Rotors
    pitch_gain: Rotors
    yaw_gain: Rotors
    hover_speed: float


def any_on(values: Values) -> bool:
    """The values may be as a file gives them, unchecked."""
    given = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    return any(given.get(key, default) != default for key, default in _DEFAULTS.items())


def effects(values: Values) -> Effects:
    own: Values = {**_DEFAULTS, **values}
    others = [1.0] * (geometry.rotor_count(values) - len(THRUST_GAINS))
    roll, pitch, yaw = (rotors([own[key][axis] for key in TORQUE_GAINS] + others) for axis in range(3))
    return Effects(
        **{key: own[key] for key in Effects._fields if key in _DEFAULTS},
        thrust_gain=rotors([own[key] for key in THRUST_GAINS] + others),
        roll_gain=roll,
        pitch_gain=pitch,
        yaw_gain=yaw,
        hover_speed=airframe.hover_rotor_speed(values),
    )
