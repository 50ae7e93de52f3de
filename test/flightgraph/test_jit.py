"""The kernels under Numba give the bits that they give in Python."""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
import pytest
from kernel_helpers import draws

from drone_control import allocation, attitude, modes, rate, velocity
from drone_vff import field, safety
from flight_core import imu, scalar
from flight_core.signals import INACTIVE, Odometry, Rotors, Wrench, go_to, unset
from flight_core.status import ACTION, MODE, Task
from flight_core.table import leaf_names, least_over, leaves, map_over, row_at, same_bits, stack, sum_over
from flight_core.vector import NO_VECTOR, ZERO, Vec3, add, cross, dot, times
from flightgraph.build import load_graph
from flightgraph.engines import jit
from quad_plant import esc, plant, state_source, wind

HZ = 60
GOAL = go_to(Vec3(-25.0, 12.0, 4.0))
SCENARIO = {
    "vehicle": "x500",
    "start": [0, 0, 0],
    "goal": list(GOAL.position),
    "obstacles": [{"center": [-3 * k, 3 + k, 2 + k % 3], "radius": 0.5} for k in range(1, 12)],
    "wind": {"mean": [1, 3, 0], "turbulence": 1.5},
}


class Blocks(NamedTuple):
    wind: Any
    plant: Any
    imu: Any
    state_source: Any
    guidance: Any
    modes: Any
    safety: Any
    velocity_controller: Any
    attitude_controller: Any
    rate_controller: Any
    allocation: Any
    esc: Any


def fly(p, s, noise, ticks, command, air, unallocated):
    """Every block's state and outputs at every tick. The position is lost for a moment after 4 s."""
    task, log = Task(ACTION.goto, 1.0), []
    for tick in range(ticks):
        n = row_at(noise, tick)
        s0, blown = wind.step(p.wind, s.wind, wind.Inputs(tick / HZ, n[:5]))
        s1, truth = plant.step(p.plant, s.plant, plant.Inputs(command, air))
        s2, felt = imu.step(p.imu, s.imu, imu.Inputs(truth.imu, n[5:17]))
        s3, seen = state_source.step(p.state_source, s.state_source, state_source.Inputs(truth.odometry, n[17:]))
        position, q, linear, angular = seen.state
        state = Odometry(NO_VECTOR if 4 * HZ < tick < 4 * HZ + 9 else position, q, linear, angular)
        s4, guided = field.step(p.guidance, s.guidance, field.Inputs(state, task, GOAL, GOAL))
        s5, chosen = modes.step(p.modes, s.modes, modes.Inputs(state, task, GOAL, guided.setpoint, INACTIVE))
        s6, kept = safety.step(p.safety, s.safety, safety.Inputs(state, chosen.status, chosen.setpoint))
        s7, lean = velocity.step(p.velocity_controller, s.velocity_controller, velocity.Inputs(state, kept.safe))
        s8, turn = attitude.step(p.attitude_controller, (), attitude.Inputs(state, lean.attitude, chosen.setpoint))
        s9, push = rate.step(
            p.rate_controller, s.rate_controller, rate.Inputs(felt.imu, turn.rates, lean.thrust, unallocated)
        )
        s10, mixed = allocation.step(p.allocation, (), allocation.Inputs(push.wrench))
        s11, driven = esc.step(p.esc, s.esc, esc.Inputs(mixed.command))
        s = Blocks(s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11)
        command, air, unallocated = driven.output, blown.wind, mixed.unallocated
        log.append((s, Blocks(blown, truth, felt, seen, guided, chosen, kept, lean, turn, push, mixed, driven)))
    return log


@pytest.fixture(scope="module", autouse=True)
def enabled():
    jit.enable()


def test_a_closed_loop_flight_has_the_same_bits_compiled():
    graph, ticks = load_graph(SCENARIO), 8 * HZ
    nodes = [graph.node(name) for name in Blocks._fields]
    params = Blocks(*(node.block.configure(node.setup) for node in nodes))
    states = Blocks(*(node.block.initial(node.setup) for node in nodes))
    arguments = (params, states, stack(draws(ticks, 35)), ticks, unset(Rotors), ZERO, unset(Wrench))

    plain, compiled = fly(*arguments), numba.njit(fly)(*arguments)

    names = leaf_names(plain[0])
    for tick, (a, b) in enumerate(zip(plain, compiled, strict=True)):
        pairs = zip(names, leaves(a), leaves(b), strict=True)
        assert same_bits(a, b), f"at tick {tick}: {[name for name, x, y in pairs if not same_bits(x, y)]}"
    outputs = [each for _, each in plain]
    saturated = sum(max(map(abs, each.allocation.unallocated.torque)) > 1e-3 for each in outputs)
    assert 10 < saturated < ticks - 10
    assert {each.modes.status.mode for each in outputs} >= {MODE.takeoff, MODE.goto, MODE.failsafe}
    assert not all(same_bits(each.safety.safe, each.modes.setpoint) for each in outputs)
    assert outputs[-1].plant.odometry.position.x < -5.0


def test_primitives_have_the_same_bits_compiled():
    def primitives(x, y):
        return (
            (scalar.sqrt(abs(x)), scalar.sin(x), scalar.cos(x), scalar.tanh(x), scalar.atan2(y, x)),
            (scalar.single(x), scalar.nearest_integer(x), scalar.wrap_angle(x), scalar.clip(x, -1.0, y)),
            (scalar.anywhere(x < y), scalar.negate(x < y), scalar.is_finite(x)),
            scalar.where(x < y, (Vec3(x, y, 0), (x,)), (ZERO, (y,))),
        )

    compiled = numba.njit(primitives)
    edges = (0.0, -0.0, 0.5, -0.5, 1.5, -0.3, 1e-320, 2.0**51 + 0.5, -(2.0**52) - 1.0, 1e30, 1e300, math.inf, math.nan)
    for x, y in [*((3.0 * x, y) for x, y in draws(1000, 2)), *((x, y) for x in edges for y in edges)]:
        assert same_bits(primitives(x, y), compiled(x, y)), (x, y)


def test_tables_reduce_to_the_same_bits_compiled():
    def reduce(rows, v):
        turned = map_over(cross, rows, v)
        least = least_over(dot, rows, v), least_over(times, rows, v), least_over(times, rows, Vec3(0.0, 1.0, 1.0))
        return sum_over(add, turned, v), row_at(turned, 0.0), row_at(turned, 299.0), least

    compiled, rows = numba.njit(reduce), stack([Vec3(*row) for row in draws(300, 3)])
    for x in (-9.0, math.nan):
        rows.x[[100, 200]] = x
        assert same_bits(reduce(rows, Vec3(1.0, 2.0, 3.0)), compiled(rows, Vec3(1.0, 2.0, 3.0)))


def test_arrays_are_chosen_lane_by_lane_compiled():
    def choose(rows):
        return scalar.where(rows.x < 0.0, rows, ZERO), scalar.anywhere(rows.x < 0.0), scalar.anywhere(rows.y < 0.0)

    chosen, *found = numba.njit(choose)(stack([Vec3(-1.0, 2.0, 3.0), Vec3(4.0, 5.0, 6.0)]))
    assert (np.transpose(chosen).tolist(), found) == ([[-1.0, 2.0, 3.0], [0.0, 0.0, 0.0]], [True, False])


def test_enabling_again_adds_a_later_kernel(monkeypatch):
    monkeypatch.setattr(scalar, "KERNELS", list(scalar.KERNELS))

    @scalar.kernel
    def reciprocal(x):
        return 1.0 / scalar.minimum(x, 4.0)

    jit.enable()
    compiled = numba.njit(lambda x: reciprocal(x))
    assert (compiled(8.0), compiled(0.0)) == (0.25, np.inf)
