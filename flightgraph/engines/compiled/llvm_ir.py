"""Writes a trace as an LLVM function on vectors of doubles, with one lane for each flight.

Every operation is the IEEE one on each lane, with no fused or reordered arithmetic, so a lane has the bits of Python.
The text is written directly, since llvmlite's builder would take longer than the compiler. Its pointers are typed,
which old and new versions of LLVM both read.

The function is `i64 entry(i64* addresses, i64 flying)`. An input or a store names one of the addresses, and a slot
there. If `asks` holds in some lane whose bit is set in `flying`, it stores nothing and returns those lanes.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.trace import Column, Operation
from flightgraph.engines.compiled.shapes import LENGTH, OWN_LENGTH, ROWS, SCRATCH, SCRATCH_COLUMNS

_BINARY = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_BINARY |= {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq", "ne": "fcmp une"}
_LOGIC = ("and", "or", "xor")
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "rint": "rint", "floor": "floor"}
_C_LIBRARY = ("tanh", "erfc")
_AT_USE = ("constant", "truth", "input", "carried", "merged", "rows", "cell")
"""These are written where they are used, or by the operation that they belong to."""
_ALWAYS = ("if", "endif", "loop", "while", "next", "keep")


class Function(NamedTuple):
    """A trace, and what to do with its values, which are given by their index."""

    operations: Sequence[Operation]
    truths: frozenset[int]
    stores: Mapping[tuple[int, int], int]
    """The value to store, by address and slot."""
    asks: int | None


def _operands(operation: Operation) -> Sequence[int]:
    name = operation[0]
    if name in _AT_USE:
        return ()
    return operation[2:] if name in ("loop", "lookup", "keep") else operation[1:]


def _needed(function: Function) -> set[int]:
    needed = {*function.stores.values(), *[function.asks or 0]}
    for index in range(len(function.operations) - 1, -1, -1):
        if index in needed or function.operations[index][0] in _ALWAYS:
            needed.add(index)
            needed.update(_operands(function.operations[index]))
    return needed


class _Writer:
    def __init__(self, function: Function, width: int) -> None:
        self._operations, self._truths, self._width = function.operations, function.truths, width
        self.real, self.mask, self._single = (
            f"<{width} x {kind}>" if width > 1 else kind for kind in ("double", "i1", "float")
        )
        self.lines: list[str] = []
        self.declared: set[str] = set()
        self.sources: set[int] = set()
        self._block = "entry"
        self._known: dict[str, str] = {}
        """The name of each instruction of this basic block. The next loads its inputs again, to spare registers."""
        self._open: dict[int, tuple[str, list[str], int]] = {}
        """For each `if` and `loop`: the block before it, the values there, and its first line."""

    def put(self, instruction: str) -> str:
        if (name := self._known.get(instruction)) is None:
            name = self._known[instruction] = f"%t{len(self.lines)}"
            self.lines.append(f"{name} = {instruction}")
        return name

    def jump(self, branch: str, block: str) -> None:
        """End this basic block, and begin the next."""
        self.lines += [branch, f"{block}:"]
        self._block, self._known = block, {}

    def _literal(self, kind: str, text: str) -> str:
        return f"<{', '.join([f'{kind} {text}'] * self._width)}>" if self._width > 1 else text

    def _constant(self, x: float) -> str:
        return self._literal("double", f"0x{struct.pack('>d', x).hex()}")

    def _type(self, index: int) -> str:
        return self.mask if index in self._truths else self.real

    def pointer(self, source: int, slot: int) -> str:
        self.sources.add(source)
        return self.put(f"getelementptr {self.real}, {self.real}* %source{source}, i64 {slot}")

    def _load(self, pointer: str) -> str:
        return self.put(f"load {self.real}, {self.real}* {pointer}, align 8")

    def store(self, value: str, pointer: str) -> None:
        self.lines.append(f"store {self.real} {value}, {self.real}* {pointer}, align 8")

    def use(self, index: int) -> str:
        """Return the name of an operation's value."""
        operation = self._operations[index]
        if operation[0] not in _AT_USE:
            return f"%v{index}"
        match operation:
            case ("input", source, slot):
                return self._load(self.pointer(source, slot))
            case ("constant", text):
                return self._constant(float.fromhex(text))
            case ("truth", holds):
                return self._literal("i1", str(holds).lower())
            case ("rows", column):
                return self._load(self.pointer(column.table[0], column.table[1] + OWN_LENGTH))
            case ("cell", column, loop):
                return self._load(self._cell(column, f"%turn{loop}"))
        return f"%v{operation[1]}.{operation[2]}"

    def lanes(self, index: int) -> str:
        """Return a condition as an i64 with a bit for each lane."""
        bits = self.put(f"bitcast {self.mask} {self.use(index)} to i{self._width}")
        return self.put(f"zext i{self._width} {bits} to i64")

    def _anywhere(self, index: int) -> str:
        return self.put(f"icmp ne i64 {self.lanes(index)}, 0") if self._width > 1 else self.use(index)

    def _lane(self, vector: str, lane: int) -> str:
        return self.put(f"extractelement {self.real} {vector}, i32 {lane}") if self._width > 1 else vector

    def _vector(self, numbers: Sequence[str]) -> str:
        vector = "undef" if self._width > 1 else numbers[0]
        for lane, number in enumerate(numbers if self._width > 1 else ()):
            vector = self.put(f"insertelement {self.real} {vector}, double {number}, i32 {lane}")
        return vector

    def _spread(self, whole: str) -> str:
        return self._vector([self.put(f"sitofp i64 {whole} to double")] * self._width)

    def _header(self, column: Column, part: int) -> str:
        pointer = self.put(f"bitcast {self.real}* {self.pointer(column.table[0], column.table[1] + part)} to i64*")
        return self.put(f"load i64, i64* {pointer}")

    def _cell(self, column: Column, row: str) -> str:
        part, columns = (SCRATCH, SCRATCH_COLUMNS) if column.is_scratch else (ROWS, column.columns)
        first = self.put(f"inttoptr i64 {self._header(column, part)} to {self.real}*")
        start = self.put(
            f"getelementptr {self.real}, {self.real}* {first}, i64 {self.put(f'mul i64 {row}, {columns}')}"
        )
        return self.put(f"getelementptr {self.real}, {self.real}* {start}, i64 {column.position}")

    def _look_up(self, column: Column, row: str) -> str:
        """The row is clamped, NaN included, because a flight that has ended computes on in its lane."""
        last = self._spread(self.put(f"sub i64 {self._header(column, LENGTH)}, 1"))
        for test, limit in (("ogt", self._constant(0.0)), ("olt", last)):
            within = self.put(f"fcmp {test} {self.real} {row}, {limit}")
            row = self.put(f"select {self.mask} {within}, {self.real} {row}, {self.real} {limit}")
        numbers = []
        for lane in range(self._width):
            cell = self._cell(column, self.put(f"fptosi double {self._lane(row, lane)} to i64"))
            first = self.put(f"bitcast {self.real}* {cell} to double*")
            numbers.append(
                self.put(f"load double, double* {self.put(f'getelementptr double, double* {first}, i64 {lane}')}")
            )
        return self._vector(numbers)

    def _call(self, name: str, kind: str, x: str) -> str:
        self.declared.add(f"declare {kind} @{name}({kind}) #0")
        return f"call {kind} @{name}({kind} {x})"

    def _instruction(self, index: int, name: str, arguments: Sequence[Any]) -> str:
        real, kind = self.real, self._type(index)
        if name == "lookup":
            return f"bitcast {real} {self._look_up(arguments[0], self.use(arguments[1]))} to {real}"
        a, *others = map(self.use, arguments)
        if name in _BINARY:
            return f"{_BINARY[name]} {real} {a}, {others[0]}"
        if name == "select":
            return f"select {self.mask} {a}, {kind} {others[0]}, {kind} {others[1]}"
        if name in _LOGIC:
            return f"{name} {kind} {a}, {others[0]}"
        if name in _INTRINSICS:
            return self._call(f"llvm.{_INTRINSICS[name]}.{f'v{self._width}' * (self._width > 1)}f64", real, a)
        if name in _C_LIBRARY:  # Lane by lane, with the function that Python calls.
            results = [self.put(self._call(name, "double", self._lane(a, lane))) for lane in range(self._width)]
            return f"bitcast {real} {self._vector(results)} to {real}"
        if name == "single":
            return f"fpext {self._single} {self.put(f'fptrunc {real} {a} to {self._single}')} to {real}"
        assert name == "neg", name
        return f"fneg {real} {a}"

    def _phis(self, start: int, values: Sequence[int]) -> list[str]:
        """Return the instructions that join the values from before an `if` or a loop with these, from its end."""
        before, firsts, _ = self._open[start]
        return [
            f"%v{start}.{k} = phi {self._type(each)} [{first}, %{before}], [{self.use(each)}, %{self._block}]"
            for k, (first, each) in enumerate(zip(firsts, values, strict=True))
        ]

    def write(self, index: int) -> None:
        match self._operations[index]:
            case ("if", condition, *values):
                self._open[index] = self._block, [*map(self.use, values)], 0
                self.jump(f"br i1 {self._anywhere(condition)}, label %then{index}, label %end{index}", f"then{index}")
            case ("endif", start, *values):
                phis = self._phis(start, values)
                self.jump(f"br label %end{start}", f"end{start}")
                self.lines += phis
            case ("loop", extent, *values):
                count = self._header(extent, LENGTH) if isinstance(extent, Column) else extent
                before, firsts = self._block, [*map(self.use, values)]
                self.jump(f"br label %head{index}", f"head{index}")
                self._open[index] = before, firsts, len(self.lines)
                self.lines.append("")
                more = self.put(f"icmp slt i64 %turn{index}, {count}")
                self.jump(f"br i1 {more}, label %body{index}, label %end{index}", f"body{index}")
                self.lines.append(f"%v{index} = bitcast {self.real} {self._spread(f'%turn{index}')} to {self.real}")
            case ("while", start, condition):
                self.jump(f"br i1 {self._anywhere(condition)}, label %on{index}, label %end{start}", f"on{index}")
            case ("next", start, *values):
                before, _, line = self._open[start]
                turn = (
                    f"%turn{start} = phi i64 [0, %{before}], [{self.put(f'add i64 %turn{start}, 1')}, %{self._block}]"
                )
                self.lines[line] = "\n".join([turn, *self._phis(start, values)])
                self.jump(f"br label %head{start}", f"end{start}")
            case ("keep", column, loop, value):
                self.store(self.use(value), self._cell(column, f"%turn{loop}"))
            case (name, *arguments) if name not in _AT_USE:
                self.lines.append(f"%v{index} = {self._instruction(index, name, arguments)}")


def llvm_ir(function: Function, width: int) -> str:
    writer = _Writer(function, width)
    for index in sorted(_needed(function) & {*range(len(function.operations))}):
        writer.write(index)
    if function.asks is not None:
        asking = writer.put(f"and i64 {writer.lanes(function.asks)}, %flying")
        writer.jump(f"br i1 {writer.put(f'icmp ne i64 {asking}, 0')}, label %ask, label %store", "ask")
        writer.jump(f"ret i64 {asking}", "store")
    values = [writer.use(each) for each in function.stores.values()]  # Every load comes before the first store.
    for place, value in zip(function.stores, values, strict=True):
        writer.store(value, writer.pointer(*place))
    sources = [
        f"%place{k} = getelementptr i64, i64* %addresses, i64 {k}\n%address{k} = load i64, i64* %place{k}\n"
        f"%source{k} = inttoptr i64 %address{k} to {writer.real}*"
        for k in sorted(writer.sources)
    ]
    head = "define i64 @entry(i64* %addresses, i64 %flying) nounwind {\nentry:"
    return "\n".join([*sorted(writer.declared), head, *sources, *writer.lines, "ret i64 0\n}\n"])
