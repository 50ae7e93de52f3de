import pickle

import numpy as np
import pytest
from helpers.airframes import CANTED, DEAD_CAT, rotor_list
from helpers.kernels import assert_matches_px4, gap, px4_rows
from scipy.optimize import linprog

from flight_core import airframe, geometry, mixing
from flight_core.errors import InputError
from flight_core.geometry import FRAMES, ROTORS, Rotor
from flight_core.rotors import each
from flight_core.vector import Vec3

SIZES = {"arm_length": 0.25, "max_thrust": 8.0, "torque_coefficient": 0.016}


def mixing_of(listed, **keys):
    return airframe.mixing_of({**SIZES, "frame": "listed", "rotors": ROTORS.check(listed), **keys})


def test_the_mixer_is_px4s_on_irregular_frames(data):
    gaps = []
    for row in px4_rows(data, "desaturation_random"):
        places = zip(row.rotors("px").tolist(), row.rotors("py").tolist(), (1.0, 1.0, -1.0, -1.0), strict=True)
        found = tuple(Rotor(Vec3(x, -y, 0.0), spin) for x, y, spin in places)
        theirs = [
            sign * row.rotors(f"mix_{axis}") for sign, axis in zip((1, -1, -1, -1), mixing.Mixer._fields, strict=True)
        ]
        gaps.append(gap(mixing.of_rotors(found, row["ct"], row["km"]).mixer, np.array(theirs)))
    assert_matches_px4("the mixer of desaturation_random", gaps, 1e-3)  # PX4 inverts in float32.


def test_the_closed_form_of_the_quad_x_is_the_general_one():
    assert gap(airframe.mixing_of(SIZES), mixing.of_rotors(geometry.rotors_of(SIZES), 8.0, 0.016)) < 1e-13


@pytest.mark.parametrize("frame", FRAMES)
def test_every_frame_has_a_mixer_that_inverts_it_and_unless_coaxial_an_even_hover(frame):
    found = airframe.mixing_of({**SIZES, "frame": frame})
    assert np.array(found.effect) @ np.transpose(found.mixer) == pytest.approx(np.eye(4), abs=1e-12)
    assert np.abs(np.subtract(found.mixer.thrust, 1.0)).max() < (0.2 if frame[0] in "xy" else 1e-12)


@pytest.mark.parametrize(("frame", "left"), [("hexa_x", 0.667), ("hexa_plus", 0.667), ("octo_x", 0.707)])
def test_the_thrust_left_without_any_one_rotor_is_the_known_share(frame, left):
    *torques, thrust = np.array(airframe.mixing_of({**SIZES, "frame": frame}).effect)
    for lost in range(len(thrust)):
        bounds = [(0.0, float(index != lost)) for index in range(len(thrust))]
        assert -linprog(-thrust, A_eq=torques, b_eq=[0.0] * 3, bounds=bounds).fun == pytest.approx(left, abs=1e-3)


@pytest.mark.parametrize("listed", [DEAD_CAT, CANTED, rotor_list(5), rotor_list(7), rotor_list(11)])
def test_irregular_frames_have_a_mixer(listed):
    found = mixing_of(listed)
    assert np.array(found.effect) @ np.transpose(found.mixer) == pytest.approx(np.eye(4), abs=1e-3)


def changed(listed, **keys):
    return [{**rotor, **{key: values[index] for key, values in keys.items()}} for index, rotor in enumerate(listed)]


@pytest.mark.parametrize(
    ("listed", "keys", "words"),
    [
        (changed(DEAD_CAT, spin=["cw"] * 4), {}, "all spin the same way"),
        (changed(rotor_list(6), spin=["ccw"] * 6), {}, "all spin the same way"),
        (changed(rotor_list(4), spin=["cw", "cw", "ccw", "ccw"]), {}, "let neighbours spin opposite ways"),
        (changed(rotor_list(4), spin=["cw", "cw", "cw", "ccw"]), {}, "let neighbours spin opposite ways"),
        (changed(DEAD_CAT, position=[[x, x, 0] for x in (-0.2, -0.1, 0.1, 0.2)]), {}, "on one line"),
        (changed(DEAD_CAT, position=[[0, 0, 0]] * 4), {}, "on one line"),
        (DEAD_CAT, {"center_of_mass": Vec3(0.15, 0.0, 0.0)}, "would have to stop"),
        (changed(DEAD_CAT, torque_gain=[0] * 4), {}, "nothing turns the vehicle in yaw"),
        (changed(rotor_list(4), axis=[[0.5, 0, 1]] * 4), {}, "thrust leans 27°"),
        (changed(DEAD_CAT, axis=[[0, 0, -1]] * 4), {}, r"rotors\[0\]: axis must be within 60°"),
        (changed(DEAD_CAT, axis=[[0, 0, 0]] * 4), {}, "axis must be within 60°"),
        (changed(DEAD_CAT, spin=["cw", "left", "cw", "cw"]), {}, r"rotors\[1\]: unknown spin 'left'"),
        (changed(DEAD_CAT, position=[[0, np.nan, 0]] * 4), {}, "position must be a number"),
        (changed(DEAD_CAT, spin=[None] * 4), {}, "`spin` is missing"),
        (changed(DEAD_CAT, axes=[1] * 4), {}, "did you mean 'axis'"),
        (DEAD_CAT[:3], {}, "there are 3 rotors; a multirotor needs from 4 to 12"),
        (rotor_list(13), {}, "there are 13 rotors"),
        ([1, 2, 3, 4], {}, "a rotor is a mapping"),
        (6, {}, "rotors must be a list"),
        ([], {}, "`rotors` is empty"),
    ],
)
def test_rotors_that_cannot_hover_are_refused_with_the_reason(listed, keys, words):
    with pytest.raises(InputError, match=words):
        mixing_of(listed, **keys)


def test_a_sample_of_any_number_of_rotors_can_be_pickled():
    assert pickle.loads(pickle.dumps(each(2.0, 7))).rotor_6 == 2.0
