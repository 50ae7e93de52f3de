"""The checks of the plant, on more rotors than four, on canted ones, and with a payload."""

import random
from functools import partial

import numpy as np
import pytest
from helpers.airframes import CANTED, rotor_list
from helpers.plants import EVERY_TERM, FULL, gap_from_rotorpy, random_motion, seeded
from transforms3d.quaternions import quat2mat

from flight_core.geometry import rotors_of
from flight_core.rotors import each, rotors
from flight_core.table import same_bits
from flight_core.vector import ZERO, Vec3
from flightgraph.tools.plant import Plant
from quad_plant import detailed, effects, linear, model, payload
from quad_plant.analysis import dynamics, numerics, symmetry
from quad_plant.invariants import EPSILON
from quad_plant.kernels import kernels_of
from quad_plant.payload import Payload
from quad_plant.rollout import GROUPS, hover_speed, hovering, rollout
from verification import properties
from verification.cases import CASE_BYTES, case_from

HEXA, SKEWED = Plant({**EVERY_TERM, "frame": "hexa_x"}), Plant({**EVERY_TERM, "rotors": CANTED})
WIND = Vec3(2.0, -1.0, 0.5)
LOAD = Payload(0.4, Vec3(0.06, -0.04, -0.1))


def commands(quad, seed, holds, steps_each):
    levels = hovering(quad).rotor_speeds * seeded(seed).uniform(0.92, 1.08, (holds, 6))
    return [rotors(level) for level in levels.tolist() for _ in range(steps_each)]


def wrench_by_hand(plant, speeds):
    force, torque = np.zeros(3), np.zeros(3)
    for rotor, speed in zip(rotors_of(plant.values), speeds, strict=True):
        nominal = plant.quad.k_f * speed**2 * np.array(rotor.axis)
        force += rotor.thrust_gain * nominal
        torque += np.cross(rotor.position, rotor.thrust_gain * nominal)
        torque -= rotor.spin * rotor.torque_gain * plant.quad.k_m * nominal
    return force, torque


@pytest.mark.parametrize("with_terms", [False, True])
@pytest.mark.parametrize("plant", [HEXA, SKEWED, Plant({**EVERY_TERM, "frame": "y6"})], ids=["hexa", "canted", "y6"])
def test_the_rotors_give_the_sum_of_their_forces_and_moments(plant, with_terms):
    quad = detailed.with_effects(plant.quad, effects.effects(plant.values)) if with_terms else plant.quad
    x = hovering(quad)._replace(rotor_speeds=rotors(seeded(1).uniform(500.0, 2000.0, 6).tolist()))
    kernels, (force, torque) = kernels_of(quad), wrench_by_hand(plant, x.rotor_speeds)
    rate = kernels.derivative(quad, x, x.rotor_speeds, ZERO)
    assert quad.mass * np.add(rate.v_world, [0.0, 0.0, quad.gravity]) == pytest.approx(force, abs=1e-13)
    assert np.multiply(quad.inertia, rate.w_body) == pytest.approx(torque, abs=1e-14)
    assert kernels.air_force(quad, x, ZERO) == pytest.approx(force, abs=1e-13)
    assert kernels.lift(quad, x, ZERO) == pytest.approx(force[2], abs=1e-13)


def test_rotor_drag_acts_at_each_rotor():
    listed = rotor_list(6, height=0.07)
    plain, plant = (
        Plant({**EVERY_TERM, "rotors": listed, **terms}) for terms in ({}, {"rotor_drag_x": 1e-4, "rotor_drag_y": 2e-4})
    )
    x = plant.state(velocity=[3.0, -2.0, 0.0], rotor_speeds=seeded(2).uniform(500.0, 2000.0, 6))
    drags = np.outer(x.rotor_speeds, [-1e-4 * 3.0, 2e-4 * 2.0, 0.0])
    expected = np.cross([each["position"] for each in listed], drags).sum(axis=0)
    change = np.subtract(plant.derivative(x).w_body, plain.derivative(x).w_body)
    assert change * plant.quad.inertia == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("keys", [{"frame": "hexa_x"}, {"frame": "x12"}, {"center_of_mass": [0.02, -0.01, 0.0]}])
def test_the_hover_is_an_equilibrium(keys):
    rate = Plant({**EVERY_TERM, **keys}).derivative()
    assert np.abs([*rate.v_world, *rate.w_body]).max() < 1e-10


@pytest.mark.parametrize("center", [[0, 0, 0], [0.015, -0.01, 0.02]], ids=["centred", "off centre"])
def test_rotorpy_flies_the_same_hexarotor(center):
    plant = Plant({"base": "reference", "frame": "hexa_x", "inertia": list(FULL.inertia), "center_of_mass": center})
    bearings = np.radians([90, -90, -30, 150, 30, -150])
    places = 0.11 * np.column_stack([np.cos(bearings), -np.sin(bearings), 0.0 * bearings]) - center
    x = hovering(plant.quad)._replace(v_world=Vec3(1.0, -0.5, 0.2), w_body=Vec3(2.0, -1.0, 3.0))
    flight = plant.quad, x, commands(plant.quad, 1, 20, 100)
    metres, radians = gap_from_rotorpy(*flight, places=places, directions=(1, -1, 1, -1, -1, 1))
    print(f"{metres:.2g} m, {radians:.2g} rad")
    assert max(metres, radians) < 1e-6
    assert gap_from_rotorpy(*flight[:2], flight[2][:400], places=places, directions=(-1, 1, -1, 1, 1, -1))[1] > 1e-3


@pytest.mark.parametrize("plant", [HEXA, SKEWED], ids=["hexa", "canted"])
def test_it_converges_at_fourth_order(plant):
    study = numerics.convergence(plant.quad, numerics.tumbling(plant.quad))
    assert all(3.7 <= study.fitted_order(index) <= 4.4 for index in range(len(GROUPS)))


@pytest.mark.parametrize("plant", [HEXA, SKEWED], ids=["hexa", "canted"])
def test_the_jacobians_match_the_closed_form_and_the_hover_is_controllable(plant):
    found, speeds = plant.linearize(), np.array(plant.state().rotor_speeds)
    assert found.A.shape == (18, 18) and found.B.shape == (18, 6)
    for index, speed in enumerate(speeds):
        force, torque = (2.0 * part / speed for part in wrench_by_hand(plant, speeds * np.eye(6)[index]))
        assert found.A[3:6, 12 + index] == pytest.approx(force / plant.quad.mass, abs=1e-15)
        assert found.A[9:12, 12 + index] == pytest.approx(torque / plant.quad.inertia, abs=1e-14)
    assert dynamics.controllability_rank(found.A, found.B) == len(linear.coordinate_names(found.next))


def test_a_mirrored_hexarotor_flies_the_mirrored_path():
    def swapped(speeds):
        return rotors(speeds[index] for index in (1, 0, 4, 5, 2, 3))

    def mirrored(x):
        return symmetry.mirrored(x._replace(rotor_speeds=each(0.0)))._replace(rotor_speeds=swapped(x.rotor_speeds))

    quad, asked = HEXA.quad, commands(HEXA.quad, 3, 5, 20)
    x = random_motion(quad, seeded(3))
    first = rollout(quad, model.State(x, 0.0), asked, 0.005, WIND)
    second = rollout(quad, model.State(mirrored(x), 0.0), map(swapped, asked), 0.005, WIND._replace(y=-WIND.y))
    errors = symmetry.relative_errors([x for x, _ in second], [mirrored(x) for x, _ in first])
    assert errors.max() / EPSILON <= symmetry.SYMMETRY_EPSILONS


@pytest.mark.parametrize("name", [name for name in properties.PROPERTIES if not name.startswith("validators")])
def test_the_property_holds_in_ten_thousand_hexarotors(name, monkeypatch):
    monkeypatch.setattr(properties, "case_from", partial(case_from, frame="hexa_x"))
    data = random.Random(name).randbytes(10**4 * CASE_BYTES)
    assert len(properties.case_from(data).command) == 6
    properties.PROPERTIES[name](data)


def momenta(quad, load, x):
    """Of the vehicle and its payload together: linear, and angular about the origin."""
    turn, w = quat2mat(x.q_world_body), np.array(x.w_body)
    place, velocity = x.p_world + turn @ load.position, x.v_world + turn @ np.cross(w, load.position)
    own, its = quad.mass * np.array(x.v_world), load.mass * velocity
    spin = turn @ np.array(detailed.inertia_rows(quad)) @ w
    return np.concatenate([own + its, spin + np.cross(x.p_world, own) + np.cross(place, its)])


@pytest.mark.parametrize("terms", [{}, {"inertia_coupling": [0.1, -0.2, 0.15]}], ids=["base", "optional terms"])
def test_a_payload_changes_the_momenta_at_the_rate_of_the_forces(terms):
    plant = Plant({**EVERY_TERM, "rotors": CANTED, **terms})
    quad, dt = plant.quad, 1e-6
    x = random_motion(quad, seeded(5))._replace(v_world=ZERO, energy=0.0)
    after = payload.step(quad, model.State(x, 0.0), x.rotor_speeds, ZERO, dt, LOAD).motion
    turn, down = quat2mat(x.q_world_body), np.array([0.0, 0.0, -quad.gravity])
    force, torque = (turn @ part for part in wrench_by_hand(plant, x.rotor_speeds))
    pulled = force + quad.mass * down
    moment = torque + np.cross(x.p_world, pulled) + np.cross(x.p_world + turn @ LOAD.position, LOAD.mass * down)
    expected = np.concatenate([pulled + LOAD.mass * down, moment])
    assert (momenta(quad, LOAD, after) - momenta(quad, LOAD, x)) / dt == pytest.approx(expected, abs=1e-3)
    felt = payload.specific_force(quad, LOAD, x, x.rotor_speeds, ZERO)
    assert turn @ felt + down == pytest.approx(np.divide(after.v_world, dt), abs=1e-3)


def test_a_payload_of_no_mass_changes_no_bit():
    x = random_motion(HEXA.quad, seeded(6))
    arguments = HEXA.quad, model.State(x, 0.0), x.rotor_speeds, WIND, 0.005
    assert same_bits(payload.step(*arguments, LOAD._replace(mass=0.0)), model.step(*arguments))


@pytest.mark.parametrize(("load_kg", "stays"), [(0.1, False), (0.4, True)])
def test_the_ground_holds_a_vehicle_until_it_lifts_its_payload_too(load_kg, stays):
    quad = HEXA.quad._replace(ground_z=0.0)
    x = hovering(quad)._replace(rotor_speeds=each(1.1 * hover_speed(quad), 6))
    after = payload.step(quad, model.State(x, 1.0), x.rotor_speeds, ZERO, 0.005, LOAD._replace(mass=load_kg))
    assert bool(after.on_ground) == stays and (after.motion.q_world_body == x.q_world_body) == stays
