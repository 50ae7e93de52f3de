import math

import pytest
from helpers.kernels import NOT_FINITE, Bench, values_of

from flight_core import airframe
from flight_core.errors import InputError
from flight_core.quaternion import Quat
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3
from quad_plant import plant
from quad_plant.invariants import EPSILON, VIOLATIONS, violation

PLANT = Bench(plant.BLOCK)
QUAD, SOUND = PLANT.params.quad, PLANT.state.body.motion

FAULTS = [
    ("I4: the state is not finite", "w_body", Vec3(0.0, math.nan, 0.0)),
    ("I2: the attitude is not a unit quaternion", "q_world_body", Quat(1.0 + 5 * EPSILON, 0.0, 0.0, 0.0)),
    ("I3: a rotor speed is out of range", "rotor_speeds", Rotors(0.0, 0.0, -1e-300, 0.0)),
    ("I3: the energy drawn is negative", "energy", -1e-300),
    ("I5: the vehicle is below the ground", "p_world", Vec3(0.0, 0.0, -1e-300)),
]


def named(motion):
    return VIOLATIONS[int(violation(QUAD, motion, EPSILON))]


@pytest.mark.parametrize("first", range(len(FAULTS)))
def test_each_violation_is_named_alone_and_before_the_later_ones(first):
    name, field, value = FAULTS[first]
    assert named(SOUND._replace(**{field: value})) == name
    assert named(SOUND._replace(**{field: value for _, field, value in FAULTS[first:]})) == name


def test_the_limits_themselves_are_sound():
    edge = SOUND._replace(p_world=ZERO, q_world_body=Quat(1.0 + 4 * EPSILON, 0.0, 0.0, 0.0))
    assert named(edge._replace(rotor_speeds=Rotors(0.0, 0.0, 0.0, QUAD.max_speed))) == "none"
    too_fast = Rotors(0.0, 0.0, 0.0, math.nextafter(QUAD.max_speed, math.inf))
    assert named(edge._replace(rotor_speeds=too_fast)).startswith("I3: a rotor")


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_every_one_of_the_18_states_must_be_finite(bad):
    for index in range(18):
        numbers = leaves(SOUND)
        numbers[index] = bad
        assert named(rebuild(SOUND, iter(numbers))).startswith("I4")


@pytest.mark.parametrize("parameter", airframe.PHYSICS, ids=lambda each: each.name)
def test_the_declared_ranges_hold_i1(parameter):
    may_be_zero = parameter.name in ("drag_linear", "drag_quadratic", "power_coefficient", "battery_sag")
    refused = [*NOT_FINITE, -1e-9] + [0.0] * (not may_be_zero) + [1.0] * (parameter.name == "battery_sag")
    for bad in refused:
        with pytest.raises(InputError, match=parameter.name):
            values_of(plant.BLOCK, **{parameter.name: [1.0, bad, 1.0] if isinstance(parameter.default, Vec3) else bad})


@pytest.mark.parametrize("rotor", Rotors._fields)
def test_each_rotor_has_both_limits(rotor):
    top = QUAD.max_speed
    for speed, sound in ((-5e-324, False), (-0.0, True), (top, True), (math.nextafter(top, math.inf), False)):
        assert (named(SOUND._replace(rotor_speeds=SOUND.rotor_speeds._replace(**{rotor: speed}))) == "none") == sound


@pytest.mark.parametrize(("roundings", "sound"), [(-9, False), (-8, True), (8, True), (9, False)])
def test_i2_allows_eight_roundings_either_way(roundings, sound):
    epsilon = 2.0**-20  # Coarse, so that a double can hit each multiple.
    q = Quat(math.sqrt(1.0 + 0.999 * roundings * epsilon), 0.0, 0.0, 0.0)
    assert (violation(QUAD, SOUND._replace(q_world_body=q), epsilon) == 0.0) == sound
