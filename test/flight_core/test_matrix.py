"""Vectors and matrices against NumPy, and on each kind of scalar."""

import copy
import math
import operator
import pickle

import numpy as np
import pytest

from flight_core.dual import jacobian, variables
from flight_core.matrix import (
    NIL,
    Matrix,
    Vector,
    blocks,
    diagonal,
    identity,
    inverse,
    is_nil,
    outer,
    skew,
    solve,
    zeros,
)
from flight_core.scalar import repeat, when, where
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild, row_at, same_bits, stack
from flight_core.trace import Trace
from flight_core.vector import Vec3

ENTRYWISE = [operator.add, operator.sub, operator.mul, operator.truediv]


def drawn(*shape, seed=0, empty=0.0):
    """A vector or matrix with about this share of NIL, and the array that it stands for."""
    rng = np.random.default_rng([seed, *shape])
    array = rng.normal(size=shape) * (rng.random(shape) >= empty)
    rows = [[x or NIL for x in row] for row in np.atleast_2d(array).tolist()]
    return Matrix(rows) if len(shape) == 2 else Vector(rows[0]), array


def assert_is(found, expected, rtol=0.0):
    assert type(found) is (Matrix if np.ndim(expected) == 2 else Vector)
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(np.array(found.dense()), expected, rtol=rtol, atol=rtol)


@pytest.mark.parametrize("empty", [0.0, 0.5])
@pytest.mark.parametrize("shape", [(1,), (5,), (1, 1), (3, 4)])
@pytest.mark.parametrize("operation", ENTRYWISE)
def test_entry_by_entry_it_is_numpy(operation, shape, empty):
    a, x = drawn(*shape, empty=empty)
    b, y = drawn(*shape, seed=1, empty=empty * (operation is not operator.truediv))
    assert_is(operation(a, b), operation(x, y))
    assert_is(-a, -x)


@pytest.mark.parametrize("k", [0.3, 2, np.float64(0.3)])
@pytest.mark.parametrize("shape", [(5,), (3, 4)])
def test_a_number_scales_from_either_side(shape, k):
    a, x = drawn(*shape)
    for found, expected in ((a * k, x * k), (k * a, k * x), (a / k, x / k), (k / a, k / x)):
        assert_is(found, expected)


@pytest.mark.parametrize("empty", [0.0, 0.6])
@pytest.mark.parametrize(("left", "right"), [((3, 4), (4, 2)), ((3, 4), (4,)), ((3,), (3, 4)), ((1, 5), (5, 1))])
def test_products_are_numpys(left, right, empty):
    (a, x), (b, y) = drawn(*left, empty=empty), drawn(*right, seed=1, empty=empty)
    assert_is(a @ b, x @ y, 1e-14)


def test_a_sum_runs_from_its_first_term_to_its_last():
    assert Vector([1.0, 1e16, -1e16]) @ Vector([1.0] * 3) == 0.0
    assert Vector([1e16, -1e16, 1.0]) @ Vector([1.0] * 3) == 1.0
    assert same_bits(Vector([-0.0]) @ Vector([1.0]), -0.0)


def test_nil_is_left_out_where_a_zero_is_multiplied():
    wild = Vector([math.inf, 2.0])
    assert Vector([NIL, 3.0]) @ wild == 6.0
    assert math.isnan(Vector([0.0, 3.0]) @ wild)
    assert same_bits(Vector([NIL]) + Vector([-0.0]), -0.0)
    assert same_bits(Vector([0.0]) + Vector([-0.0]), 0.0)
    assert diagonal(wild) @ diagonal(wild) * 2.0 == ((math.inf, NIL), (NIL, 8.0))


def test_the_builders_and_the_indices_are_numpys():
    (a, x), (u, p), (v, q) = drawn(4, 4, empty=0.3), drawn(3), drawn(3, seed=1)
    assert_is(a[:, 1:].T, x[:, 1:].T)
    assert_is(identity(3), np.eye(3))
    assert_is(diagonal(u), np.diag(p))
    assert_is(outer(u, v[:2]), np.outer(p, q[:2]))
    assert_is(skew(u) @ v, np.cross(p, q))
    assert_is(a.mirrored(), np.triu(x) + np.triu(x, 1).T)
    assert_is(blocks([[a, NIL], [NIL, a[:2, :3]]]), np.block([[x, np.zeros((4, 3))], [np.zeros((2, 4)), x[:2, :3]]]))
    for index in (1, -1, np.s_[1:], np.s_[1, 1:], np.s_[1:, 2], np.s_[:2, 1:3]):
        assert_is(a[index], x[index])
    assert a.dense()[2, 3] == x[2, 3]
    assert zeros(2, 2).with_entry(0, 1, 5.0) == ((NIL, 5.0), (NIL, NIL))


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_solve_and_inverse_are_numpys(size):
    root, (b, y), (c, z) = drawn(size, size)[1], drawn(size), drawn(size, 2, empty=0.3)
    x = root @ root.T + np.eye(size)
    assert_is(solve(Matrix(x.tolist()), b), np.linalg.solve(x, y), 1e-13)
    assert_is(solve(Matrix(x.tolist()), c), np.linalg.solve(x, z), 1e-13)
    assert_is(inverse(Matrix(x.tolist())), np.linalg.inv(x), 1e-13)


def test_an_inverse_keeps_structural_zeros_and_a_singular_matrix_gives_nan():
    assert inverse(diagonal([2.0, 4.0])) == diagonal([0.5, 0.25])
    for singular in (Matrix([[1.0, 2.0], [2.0, 4.0]]), diagonal([1.0, NIL])):
        assert math.isnan(solve(singular, [1.0, 1.0])[1])


def test_vec3_and_rotors_convert_and_mix_with_it_but_keep_their_own_operators():
    v = Vec3(1.0, 2.0, 3.0)
    assert_is(v + Vector(v), [2.0, 4.0, 6.0])
    assert_is(v - 2.0 * Vector(v), [-1.0, -2.0, -3.0])
    assert (diagonal([2.0, NIL, 1.0]) @ v).to(Vec3)._asdict() == {"x": 2.0, "y": 0.0, "z": 3.0}
    assert_is(v @ identity(3), v)
    assert Vector(v + (4.0,)).to(Rotors).rear_right == 4.0


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Vector([1.0] * 2) + Vector([1.0] * 3), r"\(2\) \+ \(3\)"),
        (lambda: Vector([1.0] * 2) - 1.0, r"\(2\) - \(a number\)"),
        (lambda: identity(2) * Vector([1.0] * 2), r"\(2 × 2\) \* \(2\)"),
        (lambda: zeros(2, 3) @ zeros(2, 3), r"\(2 × 3\) @ \(2 × 3\)"),
        (lambda: 2.0 @ identity(2), r"\(a number\) @"),
        (lambda: Matrix([[1.0], [1.0, 2.0]]), "rows of one length"),
        (lambda: Matrix([]), "rows of one length"),
        (lambda: inverse(zeros(2, 3)), "square"),
        (lambda: solve(identity(2), [1.0] * 3), "do not fit"),
        (lambda: blocks([[identity(2), identity(3)]]), "one height"),
        (lambda: blocks([[identity(2), NIL]]), "one width"),
        (lambda: 2 * identity(2)[0, 1], "NIL as a number"),
        (lambda: np.float64(2.0) + identity(2)[0, 1], "NIL as a number"),
        (lambda: Vector([1.0]) / Vector([NIL]), "NIL as a number"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(TypeError, match=words):
        mistake()


def test_copies_keep_their_types_and_their_structure():
    a = drawn(3, 4, empty=0.5)[0]
    for twin in (rebuild(a, iter(leaves(a))), pickle.loads(pickle.dumps(a)), copy.deepcopy(a)):
        assert repr(twin) == repr(a)
        assert twin @ twin.T == a @ a.T
    assert len(leaves(a)) == sum(not is_nil(x) for row in a for x in row) < 12


def law(a, k):
    return where(k > 0.0, solve(a @ a.T + identity(2), a * k), a.dense())


def test_lanes_of_arrays_have_the_bits_of_floats():
    cases = [(Matrix([[1.0 + k, NIL, 0.3], [0.7, k, NIL]]), k) for k in (-1.0, 0.5, 2.0)]
    together = law(*stack(cases))
    assert type(together) is Matrix
    assert all(same_bits(row_at(together * np.ones(3), k), law(*case)) for k, case in enumerate(cases))


def test_dual_numbers_give_the_derivative_of_a_product():
    a, x = drawn(3, 4, empty=0.3)
    np.testing.assert_array_equal(jacobian(a @ Vector(variables([1.0] * 4)), 4), x)


def test_a_trace_has_no_operation_for_a_structural_zero():
    trace = Trace()
    a, v = trace.inputs((identity(10), Vector([0.0] * 10)), None)
    before = len(trace.operations)
    assert (a @ v + Vector([NIL] * 10)).shape == (10,)
    assert [name for name, *_ in trace.operations[before:]] == ["mul"] * 10


@pytest.mark.parametrize(
    "kernel",
    [
        lambda v: where(v[0] > 0.0, v, v.dense()),
        lambda v: where(v[0] > 0.0, v.dense(), v),
        lambda v: when(v[0] > 0.0, v.dense, v),
        lambda v: repeat(3, lambda v: v[::-1], v),
    ],
)
def test_a_trace_refuses_to_move_a_structural_zero(kernel):
    with pytest.raises(TypeError, match="NILs must be in the same places"):
        kernel(Trace().inputs(Vector([1.0, NIL]), None))
