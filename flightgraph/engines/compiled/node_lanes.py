"""One node in several flights at once. Each flight is a lane of its native step, or else is stepped in Python."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from flight_core.signals import Event
from flight_core.table import leaves
from flightgraph.engines.compiled.kernel import Kernel, input_shapes, kernel_of, output_shape
from flightgraph.engines.compiled.shapes import (
    LENGTH,
    OWN_LENGTH,
    ROWS,
    SCRATCH,
    SCRATCH_COLUMNS,
    Group,
    Packed,
    address_of,
    aligned,
    assembler,
    packer,
    size,
)
from flightgraph.engines.instance import Instance

native_call = cache(ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64))
"""Makes the address of a native step callable."""
Renewals = dict[Any, tuple[Any, Any]]
"""Remembers renewed states, so that flights in the same worlds plan each route once."""


def lanes_in(mask: int) -> Iterator[int]:
    return (lane for lane in range(mask.bit_length()) if mask >> lane & 1)


class NodeLanes:
    """`own` is the memory of its params and state, and `ports` are the addresses of its outputs and of each input."""

    def __init__(self, kernel: Kernel | None, own: np.ndarray, ports: Sequence[int]) -> None:
        self._kernel, self._own, self._width = kernel, own, own.shape[1]
        self._addresses = (ctypes.c_int64 * (1 + len(ports)))(address_of(own), *ports)
        self.function = kernel.address(self._width) if kernel else 0
        self.arguments = ctypes.addressof(self._addresses)
        self.instances: dict[int, Instance] = {}
        self.in_python = 0
        """The lanes whose values do not fit the kernel, or all if there is none. Each lane is a bit."""
        self.renewals: Renewals | None = None
        self._tables: list[tuple[Any, ...]] = [()] * self._width
        self._table_memory: dict[int, tuple[list[Any], np.ndarray, np.ndarray]] = {}

    def start(self, instances: Mapping[int, Instance], packed: Mapping[int, Packed | None] | None = None) -> None:
        """Give these lanes to these instances, whose values may have been packed already."""
        self.instances.update(instances)
        self.in_python &= ~sum(1 << lane for lane in instances)
        self._push(packed or {lane: self._packed(lane) for lane in instances})

    def _packed(self, lane: int) -> Packed | None:
        instance = self.instances[lane]
        return self._kernel.pack((instance.params, instance.state)) if self._kernel else None

    def _push(self, packed: Mapping[int, Packed | None]) -> None:
        native = {lane: each for lane, each in packed.items() if each}
        self.in_python |= sum(1 << lane for lane in packed if lane not in native)
        if not native or not self._kernel:
            return
        numbers = np.frombuffer(b"".join([each for each, _ in native.values()]))
        self._own[:, list(native)] = numbers.reshape(len(native), -1).T
        if self._kernel.table_slots:
            spare = next(iter(native.values()))[1]  # A lane without a flight computes too.
            self._tables = [native[k][1] if k in native else old or spare for k, old in enumerate(self._tables)]
            self.write_tables()

    def write_tables(self) -> None:
        """Bring the tables' memory up to date, and their slots, which all lanes share."""
        for index, slot in enumerate(self._kernel.table_slots if self._kernel and all(self._tables) else ()):
            self._write_table(slot, [each[index] for each in self._tables])

    def _write_table(self, slot: int, tables: list[Any]) -> None:
        """A lane with fewer rows than another repeats its last."""
        written, rows, scratch = self._table_memory.get(slot) or ([None] * self._width, np.empty(0), np.empty(0))
        lengths = [len(leaves(table)[0]) for table in tables]
        if len(rows) < (longest := max(lengths)):
            written, rows = [None] * self._width, aligned(longest, len(leaves(tables[0])), self._width)
            scratch = aligned(longest, SCRATCH_COLUMNS, self._width)
        for lane, (table, length) in enumerate(zip(tables, lengths, strict=True)):
            if table is not written[lane]:
                rows[:length, :, lane].T[...] = leaves(table)
                rows[length:, :, lane] = rows[length - 1, :, lane]
        self._table_memory[slot] = tables, rows, scratch
        self._own[slot + OWN_LENGTH] = lengths
        header = self._own[slot:, 0].view(np.int64)
        header[ROWS], header[LENGTH], header[SCRATCH] = address_of(rows), longest, address_of(scratch)

    def current(self, lane: int) -> Instance:
        """Return a lane's instance, with its state as it is now."""
        instance = self.instances[lane]
        if self._kernel and not self.in_python >> lane & 1:
            instance.state = self._kernel.assemble(self._own[:, lane].tolist(), self._tables[lane])[1]
        return instance

    def obey(self, lane: int, tick: int, event: Event) -> None:
        if not self.instances[lane].heeds(event) or self.in_python >> lane & 1:
            self.instances[lane].obey(tick, event)
        else:
            self.current(lane).obey(tick, event)
            self._push({lane: self._packed(lane)})

    def _renew(self, instance: Instance, tick: int, inputs: Any) -> None:
        """An entry of `renewals` keeps its scene alive, so that no other takes its id."""
        if self.renewals is None:
            instance.state = instance.renewed(tick, inputs)
            return
        assert self._kernel is not None
        setup, packed = instance.setup, self._kernel.pack((instance.params, instance.state))
        key = (instance.node.name, id(setup.scene), *setup.values.values(), packed and packed[0], repr(inputs))
        if key not in self.renewals:
            self.renewals[key] = setup.scene, instance.renewed(tick, inputs)
        instance.state = self.renewals[key][1]

    def fire(self, flying: int, given: Callable[[int], tuple[int, Any]]) -> dict[int, Any]:
        """Step these lanes, and return the outputs of those that Python stepped. The others' are in memory.

        `given` returns a lane's tick and inputs.
        """
        stepped, native = {}, flying & ~self.in_python
        if native != flying:
            stepped = {lane: self.instances[lane].step(*given(lane)) for lane in lanes_in(flying & ~native)}
        if native and (asking := native_call(self.function)(self.arguments, native)):
            renewed = {}
            for lane in lanes_in(asking):
                instance = self.current(lane)
                if instance.node.block.renew:
                    self._renew(instance, *given(lane))
                    renewed[lane] = self._packed(lane)
                if not renewed.get(lane):  # For the events of a `usual_step`, or a state that no longer fits.
                    stepped[lane] = instance.step(*given(lane), may_renew=False)
            self._push(renewed)
            native_call(self.function)(self.arguments, 0)
        return stepped


class OneLane(NodeLanes):
    """One node in one flight, whose inputs and outputs are Python's values."""

    def __init__(self, instance: Instance) -> None:
        kernel, block = kernel_of(instance), instance.node.block
        inputs, outputs = input_shapes(block), output_shape(block)
        starts = list(accumulate(map(size, (outputs, *inputs)), initial=0))
        ports = aligned(starts[-1] + 1)
        super().__init__(kernel, aligned(kernel.size if kernel else 0, 1), [address_of(ports[x:]) for x in starts[:-1]])
        self.start({0: instance})
        self._outputs, self._inputs = ports[: starts[1]], ports[starts[1] : -1].view(np.uint8).data
        self._pack, self._assemble = packer(Group(tuple, tuple(inputs))), assembler(outputs)

    def step(self, tick: int, inputs: Any) -> Any:
        if self.in_python:
            return self.instances[0].step(tick, inputs)
        self._inputs[:] = self._pack(inputs)[0]  # type: ignore[index]
        stepped = self.fire(1, lambda lane: (tick, inputs))
        return stepped[0] if stepped else self._assemble(self._outputs.tolist())
