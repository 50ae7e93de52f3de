"""The model against RotorPy, and against the equations of PX4's SIH."""

import numpy as np
import pytest
from helpers.plants import FULL, PLAIN, gap_from_rotorpy, rotorpy_state, rotorpy_vehicle, seeded
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from flight_core.quaternion import Quat
from flight_core.rotors import STOPPED, each, scale_n
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from flightgraph.tools.plant import Plant
from quad_plant import model
from quad_plant.analysis.symmetry import random_commands
from quad_plant.rollout import attitude_error, hover_speed, hovering, rollout

DT, STEPS, TOLERANCE = 1e-3, 2000, 1e-6
HOVER = hover_speed(PLAIN)
UNEVEN = PLAIN._replace(inertia=FULL.inertia)
X500 = Plant("x500").quad._replace(drag_linear=ZERO, drag_quadratic=ZERO)


def doublet(signs, share):
    levels = [Rotors(*(HOVER * (1 + side * share * np.array(signs))).tolist()) for side in (1, -1, 0, 0, -1, 1, 0, 0)]
    return [level for level in [*levels, each(HOVER), each(HOVER)] for _ in range(STEPS // 10)]


def scenario(quad, commands=None, **start):
    x = hovering(quad)._replace(**start)
    return quad, x, commands or [x.rotor_speeds] * STEPS


TUMBLING = {"v_world": Vec3(1.0, -0.5, 0.2), "w_body": Vec3(2.0, -1.0, 3.0)}
SCENARIOS = {
    "free tumble as the rotors stop": (scenario(UNEVEN, [STOPPED] * STEPS, **TUMBLING), {}),
    "roll and pitch doublets": (scenario(UNEVEN, doublet((-1, 3, 1, -3), 0.004)), {}),
    "yaw doublets": (scenario(UNEVEN, doublet((-1, -1, 1, 1), 0.1)), {}),
    "random commands": (scenario(UNEVEN, random_commands(HOVER, seeded(1), 20, 100), **TUMBLING), {}),
    "x500 under random commands": (scenario(X500, random_commands(hover_speed(X500), seeded(2), 20, 100)), {}),
    # Its quadratic drag goes with ‖v‖ v, which is ours only along one body axis.
    "clamped commands against quadratic drag": (
        scenario(PLAIN._replace(drag_quadratic=FULL.drag_quadratic), doublet((1, 1, 1, 1), 1.5)),
        {},
    ),
    "quadratic drag into a wind": (
        scenario(PLAIN._replace(drag_quadratic=FULL.drag_quadratic), v_world=Vec3(6.0, 0.0, 0.0)),
        {"wind": Vec3(-4.0, 0.0, 0.0)},
    ),
    # It has no linear drag, but its rotor drag is the same at steady, equal speeds without rotation.
    "linear drag": (
        scenario(PLAIN._replace(drag_linear=Vec3(0.3, 0.3, 0.5)), v_world=Vec3(4.0, -3.0, 2.0)),
        {"hub_drag": (0.3 / (4 * HOVER), 0.5 / (4 * HOVER))},
    ),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_rotorpy_flies_the_same_two_seconds(name):
    flight, options = SCENARIOS[name]
    metres, radians = gap_from_rotorpy(*flight, **options)
    print(f"{name}: {metres:.2g} m, {radians:.2g} rad")
    assert max(metres, radians) < TOLERANCE


def test_the_comparison_notices_reversed_spins():
    quad, x, commands = SCENARIOS["yaw doublets"][0]
    assert gap_from_rotorpy(quad, x, commands[:200], directions=(1, 1, -1, -1))[1] > 0.1


def one_rotor_faster(rotor):
    return hovering(PLAIN)._replace(rotor_speeds=Rotors(*(HOVER * (1 + 0.1 * np.eye(4)[rotor])).tolist()))


@pytest.mark.parametrize(("rotor", "signs"), enumerate([(-1, -1, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]))
def test_one_rotor_gives_the_same_torque_signs_in_rotorpy(rotor, signs):
    command = one_rotor_faster(rotor).rotor_speeds
    ours = model.step(PLAIN, model.State(hovering(PLAIN), 0.0), command, ZERO, DT).motion.w_body
    theirs = rotorpy_vehicle(PLAIN).step(rotorpy_state(hovering(PLAIN)), {"cmd_motor_speeds": np.array(command)}, DT)
    assert tuple(np.sign(ours)) == tuple(np.sign(theirs["w"])) == signs


FLIP = np.array([1.0, -1.0, -1.0])
"""Between our frames and SIH's, north-east-down and forward-right-down."""


def sih_rates(_, state, quad, throttles):
    """SIH's quadcopter (PX4 commit 00c59fa5) on a flat Earth at rest, with its angular damper at 0.

    Thrust is linear in the throttle, and drag is linear and the same in every direction.
    """
    v, q, w = state[3:6], state[6:10], state[10:]
    most = quad.k_f * quad.max_speed**2
    levers = np.array([quad.rotor_offset, quad.rotor_offset, quad.k_m])
    moment = most * levers * (np.array([[-1, 1, 1, -1], [1, -1, 1, -1], [1, 1, -1, -1]]) @ throttles)
    force = Rotation.from_quat(q).apply([0.0, 0.0, -most * throttles.sum()]) - quad.drag_linear.x * v
    turning = 0.5 * np.append(q[3] * w + np.cross(q[:3], w), -q[:3] @ w)
    spin_up = (moment - np.cross(w, quad.inertia * w)) / quad.inertia
    return np.concatenate([v, force / quad.mass + [0.0, 0.0, quad.gravity], turning, spin_up])


@pytest.mark.parametrize(
    "shares",
    [
        (1, 1, 1, 1),
        (0.998, 1.002, 1.002, 0.998),
        (0.998, 1.002, 0.998, 1.002),
        (0.98, 0.98, 1.02, 1.02),
        (1.01, 1, 1, 1),
    ],
    ids=["hover", "roll", "pitch", "yaw", "one rotor"],
)
def test_px4_sih_flies_the_same_at_steady_rotor_speeds(shares):
    quad = UNEVEN._replace(drag_linear=Vec3(0.3, 0.3, 0.3))
    x = hovering(quad)._replace(v_world=Vec3(1.0, -0.5, 0.2), rotor_speeds=scale_n(Rotors(*shares), HOVER))
    throttles = np.square(x.rotor_speeds) / quad.max_speed**2
    start, times = np.concatenate([ZERO, FLIP * x.v_world, [0, 0, 0, 1], ZERO]), np.linspace(0.0, STEPS * DT, 21)
    theirs = solve_ivp(
        sih_rates, times[[0, -1]], start, "DOP853", times, args=(quad, throttles), rtol=1e-12, atol=1e-12
    )
    ours = rollout(quad, model.State(x, 0.0), [x.rotor_speeds] * STEPS, DT)[:: STEPS // 20]
    pairs = list(zip(ours, theirs.y.T, strict=True))
    metres = max(np.linalg.norm(FLIP * state[:3] - x.p_world) for (x, _), state in pairs)
    radians = max(attitude_error(x.q_world_body, Quat(state[9], *FLIP * state[6:9])) for (x, _), state in pairs)
    print(f"{metres:.2g} m, {radians:.2g} rad")
    assert max(metres, radians) < TOLERANCE
