"""The filter's algebra against the textbook's dense forms, and its Jacobian against the navigation itself."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from drone_control.estimation.belief import ACCEL_BIAS, DRIFT, EXCESS, Belief, Row, fused, packed, predicted, unpacked
from drone_control.estimation.inertial import UNBIASED, Motion, advanced, between, joined
from drone_control.estimation.tuning import Process
from flight_core.matrix import Matrix, Vector
from flight_core.quaternion import LEVEL, conjugate, from_angles, from_small_rotation, multiply, to_small_rotation
from flight_core.signals import Imu
from flight_core.vector import ZERO, Vec3, add, sub


@pytest.mark.parametrize("learns", [True, False])
def test_a_fusion_is_josephs_form(learns):
    root = np.random.default_rng(1).standard_normal((DRIFT, DRIFT))
    p, h = root @ root.T, np.zeros(DRIFT)
    h[[1, 8]] = 0.3, 1.0
    after = fused(Belief(Vector([0.0] * DRIFT), packed(Matrix(p))), Row({1: 0.3, 8: 1.0}, 2.0, 0.5), True, learns)
    gain = p @ h / (h @ p @ h + 0.5)
    gain[ACCEL_BIAS:EXCESS] *= learns
    kept = np.eye(DRIFT) - np.outer(gain, h)
    assert np.allclose(unpacked(after.triangle), kept @ p @ kept.T + 0.5 * np.outer(gain, gain))
    assert np.allclose(after.error, 2.0 * gain)


@pytest.mark.parametrize("state", range(DRIFT))
def test_the_prediction_moves_each_error_as_navigation_does(state):
    sample, size = Imu(Vec3(0.3, -0.2, 0.1), Vec3(1.0, -2.0, 9.0)), 1e-6
    increment, motion = between(sample, sample, 0.002), Motion(from_angles(Vec3(0.3, -0.5, 2.0)), Vec3(1, 2, 3), ZERO)
    error = size * np.eye(DRIFT)[state]
    turn, dv, dp, gyro, accel = (Vec3(*error[k : k + 3]) for k in range(0, EXCESS, 3))
    true = Motion(multiply(from_small_rotation(turn), motion.q_world_body), add(motion.v_world, dv), dp)
    a = advanced(true, increment, Imu(gyro, add(accel, Vec3(0, 0, error[EXCESS]))), 9.8)
    b = advanced(motion, increment, UNBIASED, 9.8)
    moved = np.ravel([to_small_rotation(multiply(a[0], conjugate(b[0]))), sub(a[1], b[1]), sub(a[2], b[2])]) / size

    p = Matrix(np.outer(error, error) / size**2)
    after = np.array(predicted(p, Process(0, 0, 0, 0, ()), motion.q_world_body, increment, ZERO))
    assert after[:9, state] / np.sqrt(after[state, state]) == pytest.approx(moved, abs=2e-5)


def test_increments_fly_a_level_circle():
    rate, speed, dt = 2.0, 10.0, 0.004
    sample = Imu(Vec3(0.0, 0.0, rate), Vec3(0.0, rate * speed, 9.8))
    three = joined(joined(one := between(sample, sample, dt), one), one)
    motion = Motion(LEVEL, Vec3(speed, 0.0, 0.0), ZERO)
    for _ in range(100):
        motion = advanced(motion, three, UNBIASED, 9.8)
    angle = rate * 300 * dt
    assert motion.p_world == pytest.approx(speed / rate * np.array([np.sin(angle), 1 - np.cos(angle), 0]), abs=1e-4)
    assert Rotation.from_quat(np.roll(motion.q_world_body, -1)).as_rotvec() == pytest.approx([0, 0, angle], abs=1e-8)
