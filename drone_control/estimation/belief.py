"""The error state and its covariance: prediction, and fusion of one number at a time.

The errors are, in this order: attitude about the world's axes, velocity, position, gyro bias, accelerometer bias, the
excess, and the slow errors of the GPS and the barometer. The truth is the estimate plus the error. The excess is a
second bias along the body's z axis, large and quick, which is there only while that axis clips or is in doubt.

    dδθ/dt = -R δb_gyro        dδv/dt = -[R f]× δθ - R (δb_accel + δe ẑ)        dδp/dt = δv
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from drone_control.estimation.inertial import Increment
from drone_control.estimation.tuning import Process
from flight_core.matrix import NIL, Matrix, Vector, blocks, diagonal, skew, zeros
from flight_core.quaternion import Quat, rotate
from flight_core.scalar import TINY, maximum, sqrt, where
from flight_core.vector import Vec3

ATTITUDE, VELOCITY, POSITION, GYRO_BIAS, ACCEL_BIAS, EXCESS = range(0, 18, 3)
DRIFT = EXCESS + 1
"""Where each part of the error state begins."""
_DOUBTED_FORCE = 4.9**2 * 0.2
"""In m²/s³, along an axis of the accelerometer that is in doubt: EKF2's 4.9 m/s², taken to last for 0.2 s."""
_DOUBTED_PLACE = 0.25
"""In m²/s, along that axis. Its error is one-sided, so the position must lean on its own sensors."""
_EXCESS_WALK, _EXCESS_FADES_S = 4.0, 0.3
"""How the excess wanders in doubt, in m²/s⁵, and how fast it goes afterwards."""

Triangle = tuple[float, ...]
"""A symmetric matrix: its lower triangle, row by row."""


class Belief(NamedTuple):
    error: Vector
    """What the fusions of this step have found so far."""
    triangle: Triangle


class Row(NamedTuple):
    """One measured number, linearised about the state before this step's fusions."""

    slopes: Mapping[int, float]
    """By error state, where it is not zero."""
    innovation: float
    variance: float


def _at(i: int, j: int) -> int:
    return max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


def packed(matrix: Matrix) -> Triangle:
    return tuple(entry for i, row in enumerate(matrix) for entry in row[: i + 1])


def unpacked(triangle: Triangle) -> Matrix:
    size = int((2 * len(triangle)) ** 0.5)
    return Matrix([triangle[_at(i, j)] for j in range(size)] for i in range(size))


def matrix_of(q: Quat) -> Matrix:
    w, x, y, z = q
    return Matrix(
        [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y)],
            [2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x)],
            [2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)],
        ]
    )


def _on_the_diagonal(parts: Sequence[Matrix]) -> Matrix:
    return blocks([[part if i == j else NIL for j in range(len(parts))] for i, part in enumerate(parts)])


def faded(doubted: Vec3, seconds: float) -> float:
    """Return the share of the excess that goes in this time."""
    return (1.0 - doubted.z) * seconds / (_EXCESS_FADES_S + seconds)


def predicted(p: Matrix, process: Process, q: Quat, increment: Increment, doubted: Vec3) -> Matrix:
    """Return (I + A) P (I + A)ᵀ + Q. `doubted` is 1 for each body axis on which the accelerometer is in doubt."""
    t, r, none = increment.seconds, matrix_of(q), zeros(3, 3)
    a = blocks(
        [
            [none, none, none, r * -t, none, NIL],
            [-skew(rotate(q, increment.velocity)), NIL, NIL, NIL, r * -t, r[:, 2:] * -t],
            [-skew(rotate(q, increment.position)), diagonal([t] * 3), NIL, NIL, NIL, NIL],
            [zeros(6, 3), NIL, NIL, NIL, NIL, NIL],
            [NIL, NIL, NIL, NIL, NIL, diagonal([-faded(doubted, t)])],
        ]
    )
    doubt = r @ diagonal(Vector(doubted) * t) @ r.T
    noises = [
        diagonal([process.gyro * t + increment.turn_variance] * 3),
        diagonal([process.accel * t + increment.velocity_variance] * 3) + doubt * _DOUBTED_FORCE,
        doubt * _DOUBTED_PLACE,
        diagonal([process.gyro_bias * t] * 3 + [process.accel_bias * t] * 3),
        diagonal([_EXCESS_WALK * doubted.z * t, *(each.density * t for each in process.drifts)]),
    ]
    if process.drifts:
        a = _on_the_diagonal([a, diagonal([-each.pull * t for each in process.drifts])])
    left = p + a @ p
    moved: Matrix = left + left @ a.T
    return moved + _on_the_diagonal(noises)


def _with_each_state(belief: Belief, row: Row) -> list[float]:
    """P Hᵀ."""
    slopes = Vector(row.slopes.values())
    return [slopes @ tuple(belief.triangle[_at(i, j)] for j in row.slopes) for i in range(len(belief.error))]


def _along(row: Row, numbers: Sequence[float]) -> float:
    total: float = Vector(row.slopes.values()) @ tuple(numbers[i] for i in row.slopes)
    return total


def residual(belief: Belief, row: Row) -> float:
    """Return the innovation that this step's earlier fusions have left."""
    return row.innovation - _along(row, belief.error)


def deviations(belief: Belief, row: Row) -> float:
    """Return that residual, in its own standard deviations."""
    return residual(belief, row) / sqrt(maximum(_along(row, _with_each_state(belief, row)) + row.variance, TINY))


def fused(belief: Belief, row: Row, used: bool, learns: bool) -> Belief:
    """Return the belief after a measurement, if that is `used`. Unless it `learns`, the accelerometer's bias stays.

    With that bias's gain at zero, Joseph's form leaves its own block of P as it was, and all else as usual.
    """
    ph = _with_each_state(belief, row)
    weight = where(used, 1.0 / maximum(_along(row, ph) + row.variance, TINY), 0.0)
    surprise, held = where(used, residual(belief, row), 0.0), range(ACCEL_BIAS, EXCESS)
    optimal = [each * weight for each in ph]
    gain = [where(learns, each, 0.0) if i in held else each for i, each in enumerate(optimal)]
    triangle = [
        belief.triangle[_at(i, j)] - (gain[i] if j in held else optimal[i]) * ph[j]
        for i in range(len(ph))
        for j in range(i + 1)
    ]
    return Belief(Vector(x + k * surprise for x, k in zip(belief.error, gain, strict=True)), tuple(triangle))


def widened(belief: Belief, variances: Mapping[int, float], condition: bool) -> Belief:
    """Add to the variances of some states."""
    triangle = list(belief.triangle)
    for i, variance in variances.items():
        triangle[_at(i, i)] = triangle[_at(i, i)] + where(condition, variance, 0.0)
    return Belief(belief.error, tuple(triangle))


def overruled(belief: Belief, row: Row, state: int, condition: bool) -> tuple[Belief, float]:
    """Put a state where a measurement of it says, and return how far it moved.

    Its variance grows, so that fusing the measurement next leaves it with that measurement's own error.
    """
    shift = where(condition, residual(belief, row), 0.0)
    error = Vector(x + shift if i == state else x for i, x in enumerate(belief.error))
    return widened(Belief(error, belief.triangle), {state: 1.0 + 1e4 * row.variance}, condition), shift
