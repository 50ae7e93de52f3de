import math

import numpy as np
import pytest
from helpers.flights import fault
from transforms3d.euler import euler2quat
from transforms3d.quaternions import qmult

from flight_core.block import Setup
from flight_core.faults import KINDS, TARGETS, fault_block
from flight_core.quaternion import Quat
from flight_core.scene import Scene
from flight_core.signals import Odometry, unset
from flight_core.table import leaves, rebuild, same_bits
from flightgraph.bags.codec import codec
from flightgraph.scenario.declare import read
from flightgraph.scenario.faults import FaultKeys

HZ = 100


def ramp(signal, tick):
    """Number i of the signal is tick + 1 + i / 16, which float32 holds exactly."""
    return rebuild(unset(signal), (tick + 1 + index / 16 for index in range(13)))


def outputs(*entries, ticks=100, source=ramp):
    block = fault_block("faults", HZ, [read(FaultKeys, entry).build() for entry in entries])
    setup, signal = Setup({}, 1 / HZ, Scene()), block.input_ports["healthy"]
    params, state, results = block.configure(setup), block.initial(setup), []
    for tick, noise in enumerate(np.random.default_rng(1).standard_normal((ticks, block.noise)).tolist()):
        state, result = block.step(params, state, block.inputs(tick / HZ, tuple(noise), source(signal, tick)))
        results.append(result)
    return results


def table(*entries, **keywords):
    return np.array([leaves(result.faulty) for result in outputs(*entries, **keywords)])


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("off", {}, [math.nan] * 6),
        ("stuck", {}, [11] * 6),
        ("wrong", {"scale": 2, "offset": [0.5, 0, 0]}, [22.5, 24.5, 26.5, 28.5, 30.5, 32.5]),
        ("slow", {"period": 0.04}, [11, 11, 11, 11, 15, 15]),
        ("delayed", {"delay": 0.03}, [8, 9, 10, 11, 12, 13]),
        ("intermittent", {"share": 1}, [math.nan] * 6),
        ("intermittent", {"share": 0}, [11, 12, 13, 14, 15, 16]),
    ],
)
def test_each_kind_acts_for_exactly_its_time(kind, options, expected):
    gyro_x = table(fault("gyro", kind, 0.1, 0.06, **options))[9:17, 0]
    np.testing.assert_array_equal(gyro_x, [10, *expected, 17])


@pytest.mark.parametrize(
    ("target", "columns"),
    {
        "imu": range(6),
        "gyro": range(3),
        "accel": range(3, 6),
        "odom": range(13),
        "position": range(3),
        "attitude": range(3, 7),
        "velocity": range(7, 10),
        "battery": range(2),
        **{f"rotor_{index}": [index] for index in range(4)},
    }.items(),
)
def test_a_target_is_its_own_numbers_only(target, columns):
    changed = table(fault(target, "stuck"))[5] != leaves(ramp(TARGETS[target].signal, 5))
    assert list(np.flatnonzero(changed)) == list(columns)


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_spoil_every_target_and_survive_the_message(kind):
    for target, (signal, _, _) in TARGETS.items():
        if target in [f"rotor_{index}" for index in range(4, 12)]:
            continue
        samples = [result.faulty for result in outputs(fault(target, kind), ticks=40)]
        assert not all(same_bits(sample, ramp(signal, tick)) for tick, sample in enumerate(samples)), target
        assert all(same_bits(codec(signal).decode(codec(signal).encode(0, each)), each) for each in samples), target


def test_a_battery_reading_beyond_float32_is_infinite():
    assert np.isinf(table(fault("battery", "garbage", size=1e300, invalid=0))).all()


def test_a_rotor_stops_and_never_gets_an_invalid_command():
    assert (table(fault("rotor_2", "off"))[:, 2] == 0).all()
    garbage = table(fault("rotor_2", "garbage", invalid=0.5))[:, 2]
    assert garbage.min() == 0 and 500 < garbage.max() <= 1000


def test_a_wrong_attitude_is_turned_about_the_body_axes():
    q = Quat(*euler2quat(0.3, -0.2, 1.0))
    entry = fault("attitude", "wrong", offset=[0.1, 0.2, -0.4])
    turned = table(entry, ticks=1, source=lambda signal, tick: unset(Odometry)._replace(orientation=q))[0, 3:7]
    assert turned == pytest.approx(qmult(q, euler2quat(0.1, 0.2, -0.4)))


def test_garbage_has_the_size_and_invalid_share_asked_for():
    values = table(fault("imu", "garbage", size=5, invalid=0.3), ticks=1000)
    finite = values[np.isfinite(values)]
    assert finite.size / values.size == pytest.approx(0.7, abs=0.02)
    assert abs(finite).max() <= 5 and finite.std() == pytest.approx(5 / math.sqrt(3), rel=0.03)
    assert np.isnan(values).any() and np.isposinf(values).any() and np.isneginf(values).any()


def test_intermittent_drops_whole_periods_at_the_share_asked_for():
    lost = np.isnan(table(fault("gyro", "intermittent", period=0.03, share=0.25), ticks=3000)[:, 0]).reshape(-1, 3)
    assert (lost == lost[:, :1]).all()
    assert lost.mean() == pytest.approx(0.25, abs=0.04)


def test_a_fault_shorter_than_a_sample_still_spoils_one():
    assert list(np.flatnonzero(np.isnan(table(fault("gyro", "off", 0.103, 0.001))[:, 0]))) == [11]


def test_overlapping_faults_apply_in_order():
    double, shift = fault("rotor_0", "wrong", scale=2), fault("rotor_0", "wrong", offset=10)
    assert (table(double, shift)[0, 0], table(shift, double)[0, 0]) == (12, 22)


def test_adding_a_fault_changes_no_other_faults_draws():
    alone = table(fault("accel", "garbage"))
    np.testing.assert_array_equal(table(fault("gyro", "garbage"), fault("accel", "garbage"))[:, 3:], alone[:, 3:])


def test_the_start_and_the_end_are_announced_once():
    results = outputs(fault("gyro", "slow", 0.1, 0.5))
    announced = [(tick, event.name, dict(event.values)) for tick, each in enumerate(results) for event in each.events]
    values = {"target": "gyro", "kind": "slow"}
    assert announced == [(10, "fault", values), (60, "fault_cleared", values)]
