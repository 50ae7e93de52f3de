"""Each optional term against its closed form."""

import itertools
import math

import numpy as np
import pytest
from helpers.plants import FULL, PLAIN, random_motion, seeded

from flight_core.quaternion import rotate
from flight_core.rotors import STOPPED, YAW_SIGN, dot_n, each
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3
from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.tools.plant import Plant
from quad_plant import detailed, effects, model, plant
from quad_plant.rollout import flown, hover_speed, hovering

HOVER, WEIGHT, OFFSET = hover_speed(PLAIN), PLAIN.mass * PLAIN.gravity, PLAIN.rotor_offset
ALL_ON = {
    "rotor_drag_x": 4e-5,
    "rotor_drag_y": 5e-5,
    "flapping_roll": 1e-6,
    "flapping_pitch": 2e-6,
    "rotor_damping": [1e-7, 2e-7, 3e-7],
    "flapping_saturation": 0.2,
    "advancing_blade": 1e-6,
    "inertia_coupling": [0.01, 0.05, -0.02],
    "inflow_loss": 2e-5,
    "edgewise_lift": 0.003,
    "ground_effect_radius": 0.06,
    "motor_spin_down_ratio": 1.5,
    "rotor_inertia": 4e-6,
    "thrust_gain_front_left": 1.02,
    "torque_gain_rear_left": [1.02, 0.98, 1.05],
}


def having(**terms):
    return Plant({"base": "reference", **terms})


def after(quad, seconds, command=None, **state):
    x = hovering(quad)._replace(**state)
    return flown(quad, x, [command or x.rotor_speeds] * round(seconds / 1e-3), 1e-3)


@pytest.mark.parametrize(("axis", "key"), [(0, "rotor_drag_x"), (1, "rotor_drag_y")])
def test_rotor_drag_decays_a_level_drift_along_its_own_axis(axis, key):
    velocity = after(having(**{key: 5e-5}).quad, 0.5, v_world=Vec3(4.0, 4.0, 0.0)).v_world
    assert velocity[axis] == pytest.approx(4.0 * math.exp(-0.5 * 5e-5 * 4 * HOVER / PLAIN.mass), rel=1e-9)
    assert velocity[1 - axis] == pytest.approx(4.0)


def test_flapping_tilts_the_thrust_away_from_the_travel():
    rates = having(flapping_roll=1e-6, flapping_pitch=2e-6).derivative({"velocity": [3, 5, 0]}).w_body
    # Nose up is a negative pitch, and left side up a positive roll.
    assert rates == pytest.approx([1e-6 * 4 * HOVER * 5 / 0.003, -2e-6 * 4 * HOVER * 3 / 0.003, 0.0])


def test_only_airspeed_counts():
    vehicle = having(**ALL_ON)
    carried, still = vehicle.derivative({"velocity": [3, -2, 1]}, wind=[3, -2, 1]), vehicle.derivative()
    assert leaves(carried[1:]) == pytest.approx(leaves(still[1:]))


@pytest.mark.parametrize("axis", range(3))
def test_rotor_damping_decays_a_spin(axis):
    damping = [1e-7, 2e-7, 3e-7]
    rates = after(having(rotor_damping=damping).quad, 0.5, w_body=Vec3(*np.eye(3)[axis].tolist())).w_body
    assert rates[axis] == pytest.approx(math.exp(-0.5 * damping[axis] * 4 * HOVER / PLAIN.inertia[axis]), rel=1e-9)


@pytest.mark.parametrize(("climb", "share"), [(0.0, 1.0), (-2.0, 1.0), (2.0, 0.5), (0.0, 0.375 / HOVER)])
def test_flapping_levels_off_with_the_wakes_skew(climb, share):
    state, induced = {"velocity": [3, 0, climb], "rotor_speeds": each(share * HOVER)}, 4.0 * share
    pitch = having(flapping_pitch=2e-6, flapping_saturation=0.25).derivative(state).w_body.y
    through = math.sqrt(3**2 + (induced + climb) ** 2 - 0.1 * induced * climb)
    assert pitch == pytest.approx(-2e-6 * 4 * share * HOVER * 3 * induced / through / 0.003)


@pytest.mark.parametrize(("rotor", "x", "y", "spin"), [(0, 1, -1, 1), (1, -1, 1, 1), (2, 1, 1, -1), (3, -1, -1, -1)])
def test_a_faster_rotor_shows_its_advancing_blade_and_its_drag(rotor, x, y, spin):
    state = {"velocity": [3, 5, 0], "rotor_speeds": 1000 + 100 * np.eye(4)[rotor]}
    plain = np.array(having().derivative(state).w_body)
    # In forward flight the right blade of an anticlockwise rotor advances, and lifts more.
    rolled = having(advancing_blade=1e-6).derivative(state).w_body - plain
    assert rolled == pytest.approx([-spin * 1e-6 * 100 * 3 / 0.003, -spin * 1e-6 * 100 * 5 / 0.003, 0.0])
    dragged = having(rotor_drag_x=4e-5, rotor_drag_y=5e-5).derivative(state).w_body - plain
    assert dragged == pytest.approx(np.cross([x * OFFSET, y * OFFSET, 0], [-4e-5 * 300, -5e-5 * 500, 0]) / 0.005)


def test_products_of_inertia_follow_eulers_equation():
    moments, w = np.array([0.003, 0.004, 0.006]), np.array([3.0, -2.0, 5.0])
    tensor = np.sqrt(np.outer(moments, moments)) * [[1, 0.3, 0.2], [0.3, 1, 0.1], [0.2, 0.1, 1]]
    vehicle = having(inertia=moments.tolist(), inertia_coupling=[0.1, 0.2, 0.3])
    torque = PLAIN.k_f * 1e6 * np.array([-OFFSET, -OFFSET, -PLAIN.k_m])
    found = vehicle.derivative({"rates": w, "rotor_speeds": [1000, 0, 0, 0]}).w_body
    assert found == pytest.approx(np.linalg.solve(tensor, torque - np.cross(w, tensor @ w)))


def test_inflow_gives_a_climb_its_terminal_speed():
    speed, loss = 1.1 * HOVER, 2e-4
    terminal, rate = 0.21 * WEIGHT / (4 * loss * speed), 4 * loss * speed / PLAIN.mass
    climb = after(having(inflow_loss=loss).quad, 0.5, rotor_speeds=each(speed)).v_world.z
    assert climb == pytest.approx(terminal * -math.expm1(-0.5 * rate), rel=1e-9)


@pytest.mark.parametrize("rates", [(2, 0, 0), (0, 2, 0)])
def test_inflow_damps_roll_and_pitch(rates):
    found = having(inflow_loss=2e-5).derivative({"rates": rates}).w_body
    assert found == pytest.approx(-4 * 2e-5 * HOVER * OFFSET**2 / 0.003 * np.array(rates))


def test_inflow_never_makes_a_rotor_pull():
    assert having(inflow_loss=1e-3).derivative({"velocity": [0, 0, 50]}).v_world.z == -PLAIN.gravity


@pytest.mark.parametrize(("share", "acting"), [(0.0, 0.0), (0.5, 0.5), (1.0, 1.0), (1.5, 1.0)])
def test_edgewise_lift_goes_with_the_squared_airspeed_and_needs_a_turning_rotor(share, acting):
    found = having(edgewise_lift=0.01).derivative({"velocity": [3, 4, 0], "rotor_speeds": each(share * HOVER)})
    assert found.v_world.z == pytest.approx((share**2 - 1) * PLAIN.gravity + acting * 4 * 0.01 * 25)


@pytest.mark.parametrize(("height", "gain"), [(0.0, 4 / 3), (0.05, 4 / 3), (0.1, 16 / 15), (0.4, 256 / 255)])
def test_ground_effect_is_cheeseman_and_bennetts(height, gain):
    quad = having(ground_effect_radius=0.1).quad._replace(ground_z=2.0)
    force = detailed.air_force(quad, hovering(quad, Vec3(0.0, 0.0, 2.0 + height)), ZERO)
    assert force.z == pytest.approx(gain * WEIGHT)


def test_ground_effect_stops_fading_at_10_km_and_without_a_radius_is_none_even_on_the_ground():
    high, low = having(ground_effect_radius=10).quad, having(inflow_loss=1e-5).quad._replace(ground_z=0.0)
    gains = [detailed.air_force(quad, hovering(quad), ZERO).z / WEIGHT for quad in (high, low)]
    assert gains == pytest.approx([1 / (1 - (10 / 4e4) ** 2), 1.0], rel=1e-14, abs=0)


def test_the_accelerometers_force_is_the_one_that_moves_it():
    quad = having(**ALL_ON, drag_linear=[0.1, 0.2, 0.3]).quad
    x = random_motion(quad, seeded(1))
    moving = np.add(detailed.derivative(quad, x, STOPPED, ZERO).v_world, [0.0, 0.0, quad.gravity])
    assert rotate(x.q_world_body, detailed.air_force(quad, x, ZERO)) == pytest.approx(quad.mass * moving)


def test_the_stages_of_a_step_are_weighed_by_simpsons_rule():
    still = rebuild(hovering(PLAIN), itertools.repeat(0.0))
    end = detailed.runge_kutta(lambda power, x: still._replace(energy=power), (1.0, 10.0, 100.0), hovering(PLAIN), 6.0)
    assert end.energy == 141.0


def test_ground_effect_lifts_off_a_vehicle_that_would_stay():
    quad = having(ground_effect_radius=0.1).quad._replace(ground_z=0.0)
    parked = model.State(hovering(quad)._replace(rotor_speeds=each(0.9 * HOVER)), 1.0)
    assert not detailed.step(quad, parked, each(0.9 * HOVER), ZERO, 1e-3).on_ground
    assert model.step(quad, parked, each(0.9 * HOVER), ZERO, 1e-3).on_ground


def test_a_rotor_slows_more_slowly_than_it_speeds_up():
    command = Rotors(HOVER + 0.5, HOVER - 0.5, HOVER - 0.5, HOVER + 0.5)
    speeds = after(having(motor_spin_down_ratio=3.0).quad, 0.02, command).rotor_speeds
    up, down = 0.5 * -math.expm1(-1.0), 0.5 * math.expm1(-1 / 3)
    assert np.subtract(speeds, HOVER) == pytest.approx([up, down, down, up], rel=1e-6)


def test_rotor_inertia_conserves_the_angular_momentum_of_body_and_rotors():
    quad = having(rotor_inertia=1e-5).quad._replace(k_f=1e-30)

    def momentum(x):
        own = np.multiply(quad.inertia, x.w_body) - [0.0, 0.0, 1e-5 * dot_n(YAW_SIGN, x.rotor_speeds)]
        return rotate(x.q_world_body, Vec3(*own))

    start = hovering(PLAIN)._replace(w_body=Vec3(2.0, -1.0, 0.5), rotor_speeds=STOPPED)
    end = flown(quad, start, [Rotors(1000.0, 1000.0, 0.0, 0.0)] * 500, 1e-3)
    assert end.w_body.z == pytest.approx(0.5 - 1e-5 * 2000 / 0.005)  # Against the anticlockwise pair.
    assert momentum(end) == pytest.approx(momentum(start), rel=1e-5)


@pytest.mark.parametrize(
    ("rotor", "signs"), list(zip(Rotors._fields, [(-1, -1, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)], strict=True))
)
def test_each_rotors_gains_act_at_its_own_corner(rotor, signs):
    per_newton = np.multiply(signs, [OFFSET, OFFSET, PLAIN.k_m]) / PLAIN.inertia
    stronger = having(**{f"thrust_gain_{rotor}": 1.2}).derivative()
    assert stronger.v_world.z == pytest.approx(0.05 * PLAIN.gravity)
    assert stronger.w_body == pytest.approx(0.05 * WEIGHT * per_newton)
    longer = having(**{f"torque_gain_{rotor}": [1.1, 1.2, 1.3]}).derivative()
    assert longer.w_body == pytest.approx(0.25 * WEIGHT * per_newton * [0.1, 0.2, 0.3])


@pytest.mark.parametrize("seed", range(3))
def test_with_every_term_off_it_is_the_base_model(seed):
    values = Plant("reference").values
    off, x = detailed.with_effects(FULL, effects.effects(values)), random_motion(FULL, seeded(seed))
    arguments = model.State(x, 0.0), Rotors(-5.0, 1500.0, 1800.0, 9e3), Vec3(1.0, 2.0, -1.0), 0.005
    assert leaves(detailed.step(off, *arguments)) == pytest.approx(leaves(model.step(FULL, *arguments)), rel=1e-12)


def test_the_linearisation_has_the_terms():
    assert detailed.in_free_flight(having(**ALL_ON).values) == having(**ALL_ON).quad
    assert having(rotor_drag_x=5e-5).linearize().A[3, 3] == pytest.approx(-5e-5 * 4 * HOVER / PLAIN.mass)
    assert np.isfinite(having(**ALL_ON).linearize().Ad).all()


@pytest.mark.parametrize(
    ("given", "block"),
    [({}, plant.BLOCK), ({"rotor_damping": [0, 0, 0]}, plant.BLOCK), ({"Inflow_Loss": 1e-5}, plant.DETAILED)],
)
def test_only_a_vehicle_with_a_term_on_flies_the_detailed_plant(given, block):
    assert next(node.block for node in load_graph("hover", given).nodes if node.name == "plant") is block


def test_the_compiled_engine_gives_the_same_bits(monkeypatch):
    scenario = {"vehicle": {"base": "x500", **ALL_ON}, "start": [0, 0, 0.5], "duration": 1}
    compiled = fly(scenario, engine="compiled")["ground_truth/odom"].value
    monkeypatch.setenv("FLIGHTGRAPH_PYTHON", "1")
    direct = fly(scenario, engine="direct")["ground_truth/odom"].value
    assert np.array_equal(leaves(direct), leaves(compiled))
    assert np.ptp(direct.angular.x) > 0.01
