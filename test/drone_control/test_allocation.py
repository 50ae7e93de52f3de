import math

import numpy as np
import pytest
from helpers.kernels import NOT_FINITE, all_nan, assert_matches_px4, draws, flipped, gap, px4_rows, x500

from drone_control.allocation import mix
from flight_core.mixing import QUAD_X, Mixer
from flight_core.rotors import STOPPED, clip_n
from flight_core.signals import Rotors, Wrench
from flight_core.table import row_at, same_bits, stack
from flight_core.vector import ZERO, Vec3
from quad_plant import model

PX4_YAW_MARGIN = 0.15
X500_UNIT_N_M = np.array([2.088 * math.sqrt(2.0), 2.088 * math.sqrt(2.0), 0.384])
"""What a command of 1 to PX4's normalised mixer makes."""


def mixer_from_frd(roll, pitch, yaw, thrust):
    return Mixer(*(Rotors(*column.tolist()) for column in (roll, -pitch, -yaw, -thrust)))


def asking(thrust_n, torque_n_m):
    return Wrench(Vec3(0.0, 0.0, thrust_n), Vec3(*map(float, torque_n_m)))


@pytest.mark.parametrize("name", ["desaturation_default", "desaturation_random"])
def test_desaturation_matches_px4(data, name):
    gaps = []
    for row in px4_rows(data, name):
        mixer = mixer_from_frd(*(row.rotors(f"mix_{axis}") for axis in Mixer._fields))
        u = mix(mixer, row.vector("torque"), -row["thrust_z"], row["airmode"], PX4_YAW_MARGIN)
        gaps += [gap(u, row.rotors("out_raw")), gap(clip_n(u, 1.0), row.rotors("out_clipped"))]
    assert_matches_px4(name, gaps, 1e-5)


def test_the_block_matches_px4_on_the_symmetric_frame(data):
    gaps, allocate = [], x500("allocation", MC_YAW_MARGIN=PX4_YAW_MARGIN)
    for row in px4_rows(data, "desaturation_default"):
        command, left = allocate(wrench=asking(-24.0 * row["thrust_z"], X500_UNIT_N_M * row.vector("torque")))
        gaps.append(gap(8.54858e-6 * np.square(command) / 6.0, row.rotors("out_clipped")))
        gaps.append(gap(left.torque / X500_UNIT_N_M, row.vector("out_unallocated")))
    assert_matches_px4("desaturation_default, as a block", gaps, 1e-5)


def test_px4s_cases_of_desaturation(px4_cases):
    setup = px4_cases["desaturation"]["setup"]
    x, y = np.transpose(setup["rotor_xy"])
    mixer = mixer_from_frd(*np.linalg.inv(setup["ct"] * np.array([-y, x, setup["km"], [-1] * 4])).T)
    for case in px4_cases["desaturation"]["cases"]:
        u = mix(mixer, flipped(case["torque"]), -case["thrust_z"], setup["airmode"], PX4_YAW_MARGIN)
        assert gap(clip_n(u, 1.0), case["out"]) < setup["tol"], case


def test_the_plant_feels_what_was_asked_less_what_is_unallocated():
    allocate, plant = x500("allocation"), x500("plant")
    quad, hovering, whole = plant.params.quad, plant.state.body.motion, 0
    for thrust, *torque in draws(100, 4):
        wrench = asking(14.0 + 5.0 * thrust, np.multiply(torque, (0.5, 0.5, 0.05)))
        command, left = allocate(wrench=wrench)
        change = model.derivative(quad, hovering._replace(rotor_speeds=command), command, ZERO)
        felt = asking(2.064 * (change.v_world.z + 9.81), np.multiply(quad.inertia, change.w_body))
        assert gap(felt, np.subtract(wrench, left)) < 1e-13
        whole += gap(felt, wrench) < 1e-13
    assert 20 < whole < 80


@pytest.mark.parametrize(("margin", "lost_n"), [(0.0, 0.0), (0.15, 0.15 * 24.0)])
def test_yaw_takes_no_more_thrust_than_its_margin(margin, lost_n):
    left = x500("allocation", MC_YAW_MARGIN=margin)(wrench=asking(20.25, (0.0, 0.0, 0.3))).unallocated
    assert left.force.z == pytest.approx(lost_n, abs=1e-12)


@pytest.mark.parametrize("airmode", [0, 1, 2])
def test_no_wrench_stops_the_rotors(airmode):
    assert x500("allocation", MC_AIRMODE=airmode)(wrench=Wrench(ZERO, ZERO)).command == STOPPED


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_an_invalid_wrench_gives_an_invalid_command(bad):
    allocate = x500("allocation")
    assert all_nan(allocate(wrench=asking(bad, ZERO)).command)
    assert all_nan(allocate(wrench=asking(20.0, (0.0, 0.0, bad))).command)


def test_a_lane_has_its_own_bits_whether_or_not_another_saturates():
    lanes = [(Vec3(0.2 * x, 0.2 * y, 0.2 * z), 0.6, float(k % 3)) for k, (x, y, z) in enumerate(draws(60, 3))]
    together = mix(QUAD_X, *stack(lanes), PX4_YAW_MARGIN)
    for index, lane in enumerate(lanes):
        assert same_bits(row_at(together, index), mix(QUAD_X, *lane, PX4_YAW_MARGIN))
