"""The native loop. It follows a tape of calls round and round, until one of them needs Python.

A call is three words: a function, the address of its arguments, and the lanes for which Python makes it instead.
Each function takes its arguments and the flying lanes, as a native step does, and returns the lanes that need Python.
"""

import ctypes
import time
from functools import cache
from typing import Any

from flightgraph.engines.compiled.library import native_address

FUNCTION, ARGUMENTS, IN_PYTHON = range(3)
SOURCE, TARGET, BYTES, SOURCE_STEP, TARGET_STEP = range(5)
"""The arguments of `move`."""


def _words(pointer: str, *names: str) -> str:
    """Return instructions that load successive words, each with its place as NAME.at."""
    return "\n".join(
        f"%{name}.at = getelementptr i64, i64* %{pointer}, i64 {k}\n%{name} = load i64, i64* %{name}.at"
        for k, name in enumerate(names)
    )


_RUN = f"""
define i64 @entry([3 x i64]* %calls, i32* %tape, i64 %length, i64 %start, i64 %stop, i64 %flying) nounwind {{
entry:
  %first = urem i64 %start, %length
  br label %head
head:
  %position = phi i64 [%start, %entry], [%position.next, %advance]
  %index = phi i64 [%first, %entry], [%index.next, %advance]
  %more = icmp slt i64 %position, %stop
  br i1 %more, label %look, label %leave
look:
  %number.at = getelementptr i32, i32* %tape, i64 %index
  %number = load i32, i32* %number.at
  %call = getelementptr [3 x i64], [3 x i64]* %calls, i32 %number, i64 0
  {_words("call", "function", "arguments", "in_python")}
  %wanted = and i64 %in_python, %flying
  %native = icmp eq i64 %wanted, 0
  br i1 %native, label %make, label %leave
make:
  %callee = inttoptr i64 %function to i64 (i64, i64)*
  %asking = call i64 %callee(i64 %arguments, i64 %flying)
  %done = icmp eq i64 %asking, 0
  br i1 %done, label %advance, label %leave
advance:
  %position.next = add i64 %position, 1
  %after = add i64 %index, 1
  %wraps = icmp eq i64 %after, %length
  %index.next = select i1 %wraps, i64 0, i64 %after
  br label %head
leave:
  ret i64 %position
}}"""

_MOVE = f"""
declare i64 @memmove(i64, i64, i64) #0
define i64 @entry(i64* %arguments, i64 %flying) nounwind {{
  {_words("arguments", "source", "target", "bytes", "source_step", "target_step")}
  call i64 @memmove(i64 %target, i64 %source, i64 %bytes)
  %source.next = add i64 %source, %source_step
  store i64 %source.next, i64* %source.at
  %target.next = add i64 %target, %target_step
  store i64 %target.next, i64* %target.at
  ret i64 0
}}"""

_LAP = f"""
declare i32 @clock_gettime(i32, i64*) #0
define i64 @entry(i64* %arguments, i64 %flying) nounwind {{
  %clock = alloca i64, i32 2
  call i32 @clock_gettime(i32 {time.CLOCK_MONOTONIC}, i64* %clock)
  {_words("clock", "seconds", "nanoseconds")}
  {_words("arguments", "total", "shared")}
  %whole = mul i64 %seconds, 1000000000
  %now = add i64 %whole, %nanoseconds
  %last.at = inttoptr i64 %shared to i64*
  %last = load i64, i64* %last.at
  store i64 %now, i64* %last.at
  %taken = sub i64 %now, %last
  %sum = add i64 %total, %taken
  store i64 %sum, i64* %total.at
  ret i64 0
}}"""


@cache
def runner() -> Any:
    """Return `run(calls, tape, length, start, stop, flying)`, which gives the position that it stopped at.

    Positions count on through each round of the tape. It releases the GIL.
    """
    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)(native_address(_RUN))


@cache
def move() -> int:
    """Return a function that copies bytes, and then moves its source and its target on by their steps."""
    return native_address(_MOVE)


@cache
def lap() -> int:
    """Return a function that adds the ns since the last lap to its first argument. Its second points at that time."""
    return native_address(_LAP)
