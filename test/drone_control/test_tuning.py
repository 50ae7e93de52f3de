"""Derived gains and margins, and flights on them."""

import numpy as np
import pytest
from helpers.airframes import random_vehicle

from drone_control.analysis.loops import shortfall
from flightgraph import InputError, fly
from flightgraph.features.catalog import load_graph
from quad_plant.effects import THRUST_GAINS, TORQUE_GAINS

FOREST_WIND = {"mean": [0, 3, 0], "turbulence": 1.0}
DATASHEET = {"mass": 0.65, "arm_length": 0.113, "max_thrust": 11.16}


def values(vehicle, **keys):
    return load_graph({"vehicle": vehicle, **keys}).values[""]


def test_a_plain_vehicle_s_rate_loop_is_half_the_inverse_of_its_lag():
    found = values(DATASHEET)
    authority = 2 * 11.16 * 0.113 / 2**0.5 / found["inertia"].x
    assert found["MC_ROLLRATE_P"] * authority == pytest.approx(0.5 / (0.02 + 0.002 + 0.003))
    assert (found["MC_ROLLRATE_FF"], found["MC_RR_INT_LIM"], found["MPC_XY_VEL_MAX"]) == (0.0, 0.3, 12.0)


def test_rotors_of_half_the_gain_get_the_gains_of_half_the_thrust():
    weak, small = values(DATASHEET | dict.fromkeys(THRUST_GAINS, 0.5)), values(DATASHEET | {"max_thrust": 5.58})
    names = [name for name in weak if name.startswith(("MC_", "MPC_"))]
    assert [weak[name] for name in names] == pytest.approx([small[name] for name in names], abs=1e-6)
    assert weak["SAFE_USABLE_THRUST"] == pytest.approx(0.5)


def test_stiffened_loops_keep_their_stability_margins():
    """The linear model has equal rotors with one lag."""
    unmodelled = {*THRUST_GAINS, *TORQUE_GAINS, "motor_spin_down_ratio"}
    vehicles = [{key: value for key, value in random_vehicle(n).items() if key not in unmodelled} for n in range(24)]
    found = [values(vehicle) for vehicle in vehicles]
    assert sum(each["IMU_DGYRO_CUTOFF"] > 21.0 for each in found) > 12
    assert [shortfall(each) for each in found] == [0.0] * 24


def test_the_margin_grows_with_what_the_wind_does_to_this_vehicle():
    def margin(vehicle, wind=FOREST_WIND):
        return values(vehicle, wind=wind)["SAFE_MARGIN"]

    draggy = DATASHEET | {"rotor_drag_y": 2e-4}
    assert margin("x500") == margin("rp1") == margin(DATASHEET) == pytest.approx(0.17)
    assert margin(draggy) > 0.2
    assert margin(draggy, {}) == pytest.approx(0.1)


def test_a_vehicle_that_flapping_would_overturn_flies_slower_in_wind():
    vehicle = random_vehicle(260)
    assert values(vehicle, wind=FOREST_WIND)["MPC_XY_VEL_MAX"] < values(vehicle)["MPC_XY_VEL_MAX"] < 6.0
    assert fly("forest", vehicle=vehicle, seed=260, engine="compiled").outcome == "arrived"
    assert not fly("forest", vehicle=vehicle, seed=260, engine="compiled", params={"MPC_XY_VEL_MAX": 12}).passed


def test_calibrated_gains_give_way_to_an_optional_term_only_if_it_matters():
    calibrated = values("x500")["MC_ROLLRATE_P"]
    assert values({"base": "x500", "flapping_roll": 1e-7})["MC_ROLLRATE_P"] == calibrated
    twice = values({"base": "x500", **dict.fromkeys(TORQUE_GAINS, (2, 2, 2))})
    assert twice["MC_ROLLRATE_P"] == pytest.approx(0.5 * calibrated, rel=0.1)


def test_a_vehicle_with_an_optional_term_that_is_too_heavy_is_told_so():
    with pytest.raises(InputError, match="too heavy to hover"):
        values({"base": "x500", "mass": 3, "flapping_roll": 1e-7})


@pytest.mark.parametrize("vehicle", ["crazyflie", "blackbird", "cinerat"])
def test_a_take_off_in_wind_drifts_half_as_far_as_on_gains_that_ignore_the_optional_terms(vehicle):
    def drift_m(params):
        run = fly({"vehicle": vehicle, "mission": [{"takeoff": 2}], "wind": {"mean": [3, 0, 0]}}, params=params)
        return np.abs(run["ground_truth/odom"].value.position.x).max()

    whole = values(vehicle)
    plain = values({key: whole[key] for key in ("mass", "inertia", "arm_length", "max_thrust", "motor_time_constant")})
    assert drift_m({}) < min(
        0.35, 0.5 * drift_m({name: plain[name] for name in plain if name.startswith(("MC_", "MPC_"))})
    )
