"""What is measured on the model, against closed forms."""

import math

import numpy as np
import pytest

from flight_core.response import base_response
from flight_core.table import leaves
from flight_core.vector import Vec3
from flightgraph.features.catalog import load_graph
from quad_plant.effects import THRUST_GAINS, TORQUE_GAINS
from quad_plant.response import response_of

PLAIN = load_graph({"vehicle": "reference"}).values[""]
BASE = base_response(PLAIN)
HOVER_SPEED = math.sqrt(9.80665 / 4 / 8.9e-7)


def response(**terms):
    return response_of(PLAIN | terms)


def test_a_term_that_changes_nothing_gives_the_base_response():
    assert leaves(response(ground_effect_radius=0.1)) == pytest.approx(leaves(BASE), rel=1e-9, abs=1e-9)


def test_weak_rotors_hover_higher_and_turn_slower():
    weak = response(**dict.fromkeys(THRUST_GAINS, 0.5), **dict.fromkeys(TORQUE_GAINS, (1.0, 0.5, 2.0)))
    assert weak.hover == pytest.approx(2.0 * BASE.hover)
    assert weak.authority == pytest.approx(np.multiply(BASE.authority, (0.5, 0.25, 1.0)))


def test_one_weak_rotor_is_the_busiest_and_needs_a_steady_torque():
    uneven = response(thrust_gain_front_left=0.8)
    assert (uneven.idlest, uneven.busiest) == pytest.approx((BASE.hover, BASE.hover / 0.8))
    assert uneven.balance == pytest.approx([0.125 * BASE.hover] * 3)


def test_terms_that_grow_with_rotor_speed_are_taken_at_hover():
    found = response(rotor_drag_y=5e-5, flapping_pitch=-2e-6, rotor_damping=Vec3(1e-6, 0.0, 0.0), rotor_inertia=3e-6)
    assert found.drag_linear == pytest.approx(4 * HOVER_SPEED * 5e-5)
    assert found.flapping == pytest.approx(4 * HOVER_SPEED * 2e-6 / 0.003)
    assert found.damping.x == pytest.approx(4 * HOVER_SPEED * 1e-6 / 0.003)
    assert found.yaw_lead_s == pytest.approx(3e-6 / (2 * 8.9e-7 * HOVER_SPEED * 0.016))


def test_a_rotor_that_slows_late_lags_by_the_mean_and_starts_by_the_harmonic_mean():
    found = response(motor_spin_down_ratio=3.0)
    assert (found.motor_lag_s, found.motor_rise_s) == pytest.approx((0.04, 0.03))


def test_the_top_speed_is_where_flapping_would_all_but_stop_a_rotor():
    found = response(flapping_pitch=8e-6)
    exact = 0.85 * BASE.hover * 2.0 * BASE.authority.y / found.flapping
    assert exact <= found.top_braking_speed <= exact + 0.25


def test_a_vehicle_that_cannot_hover_still_has_a_response():
    found = response(max_thrust=3.0, thrust_gain_rear_left=0.2, torque_gain_front_left=(0.05, 5.0, 0.05))
    assert 0.0 < found.idlest < found.busiest < 1.0
    assert not np.isnan(leaves(found)).any()
