"""The step in other scalar types, and what it counts."""

import math
import operator
from collections import Counter

import numpy as np
import pytest
from helpers.plants import FULL, seeded, usable

from flight_core.quaternion import z_axis
from flight_core.table import leaves, same_bits
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.analysis import numerics
from quad_plant.analysis.scalars import KINDS, SCALARS, operation_counts, traced_step
from quad_plant.invariants import violation
from quad_plant.rollout import hovering
from verification.cases import CASE_BYTES, case_from


@pytest.fixture(params=SCALARS)
def scalar(request):
    return usable(request.param)


def test_epsilon_is_the_gap_from_one_to_the_next_number(scalar):
    assert [float(scalar.convert(1.0 + share * scalar.epsilon)) for share in (0.4, 1.0)] == [1.0, 1.0 + scalar.epsilon]


@pytest.mark.parametrize("steps", [200, pytest.param(2000, marks=pytest.mark.long)])
def test_a_spinning_flight_keeps_the_invariants_with_i2_at_eight_epsilon(scalar, steps):
    x = hovering(FULL)._replace(w_body=Vec3(6.0, -5.0, 3.0))
    quad, state, command, wind, dt = scalar.convert(
        (FULL._replace(ground_z=-1e4), model.State(x, 0.0), x.rotor_speeds, ZERO, 0.005)
    )
    lowest = 1.0
    for _ in range(steps):
        state = model.step(quad, state, command, wind, dt)
        assert violation(quad, state.motion, scalar.epsilon) == 0.0
        lowest = min(lowest, float(z_axis(state.motion.q_world_body).z))
    assert {type(leaf) for leaf in leaves(state.motion)} == {type(dt)}
    assert lowest < 0.5


def test_i2_still_catches_a_bad_attitude(scalar):
    x = hovering(FULL)
    x = x._replace(q_world_body=x.q_world_body._replace(w=1.0 + 6.0 * scalar.epsilon))
    assert violation(*scalar.convert((FULL._replace(ground_z=0.0), x)), scalar.epsilon) == 2.0


def test_narrower_types_drift_further():
    commands = numerics.manoeuvre(FULL, 1.0, 0.01)
    drifts = [
        numerics.drift(FULL, hovering(FULL), commands, 0.01, usable(name)).errors[-1, 0]
        for name in ("float64", "float32")
    ]
    assert 0.0 == drifts[0] < drifts[1] < 100 * SCALARS["float32"].epsilon


def followed(trace, inputs):
    """Follows a trace on floats, skipping what native code skips. Returns each value, and a tally of the arithmetic."""
    functions = {"div": operator.truediv, "sqrt": math.sqrt, "and": operator.and_, "or": operator.or_}
    functions |= {"select": lambda condition, a, b: a if condition else b}
    values, tally, skipping = {}, Counter(), False
    for index, (name, *given) in enumerate(trace.operations):
        if name == "endif":
            values[given[0]] = values[given[0]] if skipping else [values[each] for each in given[1:]]
            skipping = False
        elif skipping:
            continue
        elif name == "if":
            skipping, values[index] = not values[given[0]], [values[each] for each in given[1:]]
        elif name == "merged":
            values[index] = values[given[0]][given[1]]
        elif name in ("input", "constant"):
            values[index] = inputs[given[1]] if name == "input" else float.fromhex(given[0])
        else:
            values[index] = (functions.get(name) or getattr(operator, name))(*(values[each] for each in given))
            if name not in ("select", "and", "or"):
                tally[KINDS[name]] += 1
    return values, tally


@pytest.mark.parametrize("count", [400, pytest.param(4000, marks=pytest.mark.long)])
def test_the_operation_count_is_fixed_for_each_way_of_meeting_the_ground(count):
    expected, random, seen = operation_counts(FULL), seeded(1), set()
    ways = {(0, 0): "in the air", (1, 0): "lifting off", (0, 1): "touching down", (1, 1): "at rest"}
    trace, end = traced_step(FULL)
    for _ in range(count):
        case = case_from(random.bytes(CASE_BYTES))
        way = ways[case.state.on_ground, model.step(*case).on_ground]
        seen.add(way)
        values, tally = followed(trace, leaves(case))
        assert same_bits(tuple(values[each.index] for each in leaves(end)), model.step(*case)), case
        assert tally == expected[way], case
    assert seen == expected.keys()
    assert np.ptp([counts.total() for counts in expected.values()]) == 1
    assert expected["in the air"]["square root"] == 4
