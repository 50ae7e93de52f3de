"""Small vectors and matrices for kernels, with the operators of NumPy.

They are tuples, so they hold any scalar type, may be a kernel's params or state, and pass through `where`. Every sum
runs from its first term to its last, so Python and native code round alike.

An entry that is `NIL` is a structural zero: it takes no memory, and products and sums leave it out. An entry of 0.0 is
a number like any other, since 0.0 * x is not 0.0 for a negative, infinite or NaN x.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, TypeVar, cast, overload

from flight_core.scalar import NAN, where

T = TypeVar("T")
Self = TypeVar("Self", bound="_Array")


class StructuralZero(tuple[()]):
    """A tuple of no numbers, so that it is part of a value's shape. Copies are made, so test for it with `is_nil`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "NIL"

    def _refuse(self, *_: Any) -> NoReturn:
        raise TypeError("it uses NIL as a number; call `dense()` on the vector or matrix first")

    __float__ = __neg__ = __abs__ = __add__ = __sub__ = __mul__ = __truediv__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __array_ufunc__ = None


NIL: Any = StructuralZero()


def is_nil(entry: Any) -> bool:
    return type(entry) is StructuralZero


def _plus(a: Any, b: Any) -> Any:
    return b if is_nil(a) else a if is_nil(b) else a + b


def _minus(a: Any, b: Any) -> Any:
    return a if is_nil(b) else -b if is_nil(a) else a - b


def _times(a: Any, b: Any) -> Any:
    return NIL if is_nil(a) or is_nil(b) else a * b


def _over(a: Any, b: Any) -> Any:
    return NIL if is_nil(a) and not is_nil(b) else a / b


def _dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    total = NIL
    for x, y in zip(a, b, strict=True):
        if type(x) is not StructuralZero and type(y) is not StructuralZero:
            total = x * y if total is NIL else total + x * y
    return total


def _shape(value: Any) -> tuple[int, ...]:
    if not isinstance(value, tuple) or is_nil(value):
        return ()
    return (len(value), *(_shape(value[0]) if value else ()))


def _misfit(a: Any, sign: str, b: Any) -> TypeError:
    first, second = (" × ".join(map(str, _shape(each))) or "a number" for each in (a, b))
    return TypeError(f"the sizes do not fit in ({first}) {sign} ({second})")


def _entrywise(operation: Callable[[Any, Any], Any], a: Any, b: Any, shape: tuple[int, ...]) -> Any:
    """Apply an operation to each pair of entries. A number stands for itself in every entry."""
    firsts, seconds = (x if isinstance(x, tuple) and x else (x,) * shape[0] for x in (a, b))
    if len(shape) == 1:
        return Vector(map(operation, firsts, seconds))
    return Matrix(_entrywise(operation, x, y, shape[1:]) for x, y in zip(firsts, seconds, strict=True))


def _combined(operation: Callable[[Any, Any], Any], a: Any, sign: str, b: Any) -> Any:
    """One operand may be plain tuples of the other's shape, such as a Vec3, and for * and / a number."""
    first, second = _shape(a), _shape(b)
    if first != second and (sign in "+-" or (first and second)):
        raise _misfit(a, sign, b)
    return _entrywise(operation, a, b, first or second)


def _product(a: Any, b: Any) -> Any:
    first, second = _shape(a), _shape(b)
    if not first or first[-1:] != second[:1]:
        raise _misfit(a, "@", b)
    if len(second) == 1:
        return _dot(a, b) if len(first) == 1 else Vector(_dot(row, b) for row in a)
    columns = list(zip(*b, strict=True))
    rows = Matrix([_dot(row, column) for column in columns] for row in ([a] if len(first) == 1 else a))
    return rows[0] if len(first) == 1 else rows


class _Array(tuple[Any, ...]):
    __slots__ = ()
    __array_ufunc__ = None  # NumPy's scalars then defer to the operators here.

    @property
    def shape(self) -> tuple[int, ...]:
        return _shape(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"

    def __neg__(self: Self) -> Self:
        return tuple.__new__(type(self), [_minus(NIL, each) for each in self])

    def __add__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_plus, self, "+", other))

    def __radd__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_plus, other, "+", self))

    def __sub__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_minus, self, "-", other))

    def __rsub__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_minus, other, "-", self))

    def __mul__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_times, self, "*", other))

    def __rmul__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_times, other, "*", self))

    def __truediv__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_over, self, "/", other))

    def __rtruediv__(self: Self, other: Any) -> Self:
        return cast(Self, _combined(_over, other, "/", self))

    def __matmul__(self, other: Any) -> Any:
        return _product(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return _product(other, self)


class Vector(_Array):
    """`Vector([x, y])`, or `Vector(v)` of a Vec3 or any other tuple of numbers. `a @ b` is the dot product."""

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        found = tuple.__getitem__(self, index)
        return Vector(found) if type(index) is slice else found

    def dense(self) -> "Vector":
        """Return it with 0.0 for each NIL."""
        return Vector(0.0 if is_nil(each) else each for each in self)

    def to(self, kind: Callable[..., T]) -> T:
        """Return it as a Vec3, Rotors or the like, with 0.0 for each NIL."""
        return kind(*self.dense())


class Matrix(_Array):
    """`Matrix([[a, b], [c, d]])`: a tuple of rows, each a Vector. It is indexed as `m[i]`, `m[i, j]` or `m[:3, 3:]`."""

    __slots__ = ()

    def __new__(cls, rows: Iterable[Iterable[Any]]) -> "Matrix":
        matrix = tuple.__new__(cls, map(Vector, rows))
        if len(lengths := {len(row) for row in matrix}) != 1 or 0 in lengths:
            raise TypeError(f"a matrix needs rows of one length above 0, not of {[len(row) for row in matrix]}")
        return matrix

    def __getitem__(self, index: Any) -> Any:
        rows, columns = index if type(index) is tuple else (index, None)
        found = tuple.__getitem__(self, rows)
        if type(rows) is not slice:
            return found if columns is None else found[columns]
        found = found if columns is None else [row[columns] for row in found]
        return Matrix(found) if columns is None or type(columns) is slice else Vector(found)

    @property
    def T(self) -> "Matrix":
        return Matrix(zip(*self, strict=True))

    def dense(self) -> "Matrix":
        """Return it with 0.0 for each NIL."""
        return Matrix(row.dense() for row in self)

    def with_entry(self, row: int, column: int, entry: Any) -> "Matrix":
        rows = [list(each) for each in self]
        rows[row][column] = entry
        return Matrix(rows)

    def mirrored(self) -> "Matrix":
        """Return the symmetric matrix with this upper triangle. Native code then never computes the lower one."""
        size = _side(self)
        return Matrix([self[min(i, j), max(i, j)] for j in range(size)] for i in range(size))


def _side(matrix: Matrix) -> int:
    rows, columns = matrix.shape
    if rows != columns:
        raise TypeError(f"a square matrix is needed, not one of {rows} × {columns}")
    return rows


def zeros(rows: int, columns: int) -> Matrix:
    """Return a matrix of NIL. Its `dense()` has 0.0 instead."""
    return Matrix([[NIL] * columns] * rows)


def diagonal(entries: Sequence[Any]) -> Matrix:
    """Return the matrix with these on its diagonal, and NIL elsewhere."""
    return Matrix([entry if i == j else NIL for j in range(len(entries))] for i, entry in enumerate(entries))


def identity(size: int) -> Matrix:
    return diagonal([1.0] * size)


def outer(a: Sequence[Any], b: Sequence[Any]) -> Matrix:
    """a bᵀ."""
    return Matrix([_times(x, y) for y in b] for x in a)


def skew(a: Sequence[Any]) -> Matrix:
    """Return the matrix of the cross product: skew(a) @ b = a × b."""
    (x, y, z), (less_x, less_y, less_z) = a, -Vector(a)
    return Matrix([[NIL, less_z, y], [z, NIL, less_x], [less_y, x, NIL]])


def blocks(grid: Sequence[Sequence[Any]]) -> Matrix:
    """Join rows of matrices into one. A block that is NIL takes its size from the others of its row and column."""

    def extent(line: Iterable[Any], axis: int) -> int:
        if len(sizes := {each.shape[axis] for each in line if not is_nil(each)}) != 1:
            raise TypeError(f"a row of blocks needs one height, and a column one width, not {sorted(sizes)}")
        return int(sizes.pop())

    widths, rows = [extent(column, 1) for column in zip(*grid, strict=True)], []
    for line in grid:
        height = extent(line, 0)
        filled = [zeros(height, width) if is_nil(each) else each for each, width in zip(line, widths, strict=True)]
        rows += [[entry for block in filled for entry in block[i]] for i in range(height)]
    return Matrix(rows)


@overload
def solve(a: Matrix, b: Matrix) -> Matrix: ...
@overload
def solve(a: Matrix, b: Sequence[float]) -> Vector: ...
def solve(a: Matrix, b: Any) -> Any:
    """Return x with a @ x = b, for a positive definite `a` such as a covariance.

    It is Gaussian elimination without row exchanges, which such a matrix does not need. A pivot of zero gives NaN.
    """
    size, shape = _side(a), _shape(b := b if isinstance(b, tuple) else Vector(b))
    if shape[:1] != (size,):
        raise _misfit(a, "\\", b)
    rows = [Vector([*left, *(right if shape[1:] else [right])]) for left, right in zip(a, b, strict=True)]
    for k in range(size):  # Each row now begins at column k.
        pivot = rows[k][0]
        leading = rows[k][1:] / (NAN if is_nil(pivot) else where(pivot == 0.0, NAN, pivot))
        rows[k:] = [leading, *(row[1:] - leading * row[0] for row in rows[k + 1 :])]
    solved: list[Vector] = []
    for row in reversed(rows):
        known = len(solved)
        solved.insert(0, row[known:] - row[:known] @ Matrix(solved) if known else row)
    return Matrix(solved) if shape[1:] else Matrix(solved)[:, 0]


def inverse(a: Matrix) -> Matrix:
    """Return the inverse of a positive definite matrix, as `solve` finds it."""
    return solve(a, identity(len(a)))
