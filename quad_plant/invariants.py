"""What every state of the model satisfies. I1, on the parameters, is held by their declared ranges."""

import sys

from flight_core.quaternion import squared_norm
from flight_core.rotors import sum_n, within_n
from flight_core.scalar import is_finite, kernel, where
from flight_core.vector import add, all_finite
from quad_plant.model import Motion, Quadrotor

EPSILON = sys.float_info.epsilon

VIOLATIONS = (
    "none",
    "I4: the state is not finite",
    "I2: the attitude is not a unit quaternion",
    "I3: a rotor speed is out of range",
    "I3: the energy drawn is negative",
    "I5: the vehicle is below the ground",
)


@kernel
def violation(quad: Quadrotor, x: Motion, epsilon: float) -> float:
    """The index in VIOLATIONS of the first one that applies. `epsilon` is that of the scalar type."""
    q_squared = squared_norm(x.q_world_body)
    finite = all_finite(add(add(x.p_world, x.v_world), x.w_body)) & is_finite(
        q_squared + sum_n(x.rotor_speeds) + x.energy
    )
    code = where(x.p_world.z >= quad.ground_z, 0.0, 5.0)
    code = where(x.energy >= 0.0, code, 4.0)
    code = where(within_n(x.rotor_speeds, quad.max_speed), code, 3.0)
    code = where(abs(q_squared - 1.0) <= 8.0 * epsilon, code, 2.0)
    return where(finite, code, 1.0)
