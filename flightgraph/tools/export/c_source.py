"""CasADi functions as C99, in float or double.

CasADi's own generator writes double constants and calls double functions whatever the scalar, so on a
microcontroller its float code would compute in software. This one also gives plain array arguments.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import casadi

from flight_core.geometry import rotors_of
from flight_core.table import leaf_names, leaves
from flightgraph import __version__
from flightgraph.tools.export.functions import MEANINGS, Model
from quad_plant.rollout import hover_speed, hovering, longest_step

_OPERATIONS = {
    casadi.OP_ADD: "{0} + {1}",
    casadi.OP_SUB: "{0} - {1}",
    casadi.OP_MUL: "{0} * {1}",
    casadi.OP_DIV: "{0} / {1}",
    casadi.OP_NEG: "-{0}",
    casadi.OP_SQ: "{0} * {0}",
    casadi.OP_TWICE: "{0} + {0}",
    casadi.OP_INV: "R(1.0) / {0}",
    casadi.OP_SQRT: "R_SQRT({0})",
    casadi.OP_FABS: "R_ABS({0})",
    casadi.OP_SIGN: "(real)(({0} > 0) - ({0} < 0))",
    casadi.OP_IF_ELSE_ZERO: "{0} ? {1} : R(0.0)",
}
_TESTS = {
    casadi.OP_LT: "{0} < {1}",
    casadi.OP_LE: "{0} <= {1}",
    casadi.OP_EQ: "{0} == {1}",
    casadi.OP_NE: "{0} != {1}",
    casadi.OP_NOT: "!{0}",
    casadi.OP_AND: "{0} && {1}",
    casadi.OP_OR: "{0} || {1}",
}

_PRELUDE = """\
#include "{name}.h"

#include <math.h>

/* A fused multiply-add rounds once where the simulator rounds twice. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

typedef {name}_real real;
#ifdef {NAME}_FLOAT
#define R(x) x##f
#define R_SQRT sqrtf
#define R_ABS fabsf
#else
#define R(x) x
#define R_SQRT sqrt
#define R_ABS fabs
#endif
"""

_HEADER = """\
/* The flight model of {name}, written by flightgraph {version}.
 *
 * C99. It needs sqrt and fabs alone, keeps no state, allocates nothing and has no loops.
 * Define {NAME}_FLOAT, for every file that includes this, to compute in float.
 *
 * The world is east-north-up and the body forward-left-up, in SI units. The attitude (w, x, y, z) turns
 * body vectors into the world. u is the commanded speed of each rotor in rad/s, and wind is in the world.
 * Matrices are dense and row-major. An output may be the same array as an input. */
#ifndef {NAME}_H
#define {NAME}_H

#ifdef __cplusplus
extern "C" {{
#endif

#ifdef {NAME}_FLOAT
typedef float {name}_real;
#else
typedef double {name}_real;
#endif

/* Where each state is in x. */
enum {{
{states}
}};

{constants}

{prototypes}

#ifdef __cplusplus
}}
#endif

#endif
"""


def identifier(name: str) -> str:
    """The prefix of a vehicle's C names."""
    word = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40].strip("_")
    return word if word[:1].isalpha() else f"quad_{word}".rstrip("_")


def _literal(value: float) -> str:
    spelled = "(real)INFINITY" if math.isinf(value) else f"R({abs(value)!r})"
    return f"(-{spelled})" if math.copysign(1.0, value) < 0.0 else spelled


def _by_value(function: Any, index: int) -> bool:
    return bool(function.numel_in(index) == 1)


def _signature(name: str, function: Any) -> str:
    arguments = [
        f"{name}_real {each}" if _by_value(function, i) else f"const {name}_real {each}[{function.numel_in(i)}]"
        for i, each in enumerate(function.name_in())
    ]
    for i, each in enumerate(function.name_out()):
        rows, columns = function.size_out(i)
        arguments.append(f"{name}_real {each}[{rows} * {columns}]".replace(" * 1]", "]"))
    return f"void {name}_{function.name()}(\n    " + ",\n    ".join(arguments) + ")"


def _statements(function: Any) -> Iterator[str]:
    """Yield the function's C statements. All inputs are read first, so that outputs may share their arrays."""
    names: dict[int, str] = {}
    """The C expression that each of CasADi's work slots now holds."""
    halves: dict[str, tuple[str, str]] = {}
    negations: dict[str, str] = {}
    definitions: dict[str, str] = {}
    reads, lines = [], []
    places = [function.sparsity_out(i).get_triplet() for i in range(function.n_out())]
    for k in range(function.n_instructions()):
        code, given, made = function.instruction_id(k), function.instruction_input(k), function.instruction_output(k)
        if code == casadi.OP_CONST:
            names[made[0]] = _literal(function.instruction_constant(k))
            continue
        if code == casadi.OP_OUTPUT:
            row, column = (each[made[1]] for each in places[made[0]])
            index = row * function.size2_out(made[0]) + column
            lines.append(f"{function.name_out(made[0])}[{index}] = {names[given[0]]};")
            continue
        name = f"a{k}"
        if code == casadi.OP_INPUT:
            reads.append(name)
            definitions[name] = f"real {name} = {function.name_in(given[0])}" + (
                "" if _by_value(function, given[0]) else f"[{given[1]}]"
            )
        else:
            a, b = names[given[0]], names[given[-1]]
            value = (_TESTS.get(code) or _OPERATIONS[code]).format(a, b)
            if code == casadi.OP_NOT:
                negations[name] = a
            elif code == casadi.OP_IF_ELSE_ZERO:
                halves[name] = a, b
            elif code == casadi.OP_ADD and a in halves and b in halves:
                # CasADi's if_else is a sum of two halves, which would lose the sign of a zero.
                for (test, chosen), (other, otherwise) in ((halves[a], halves[b]), (halves[b], halves[a])):
                    if negations.get(other) == test:
                        value = f"{test} ? {chosen} : {otherwise}"
            definitions[name] = f"{'int' if code in _TESTS else 'real'} {name} = {value}"
            lines.append(name)
        names[made[0]] = name

    used: set[str] = set()
    kept = []
    for line in reversed(reads + lines):
        if line in used or line not in definitions:
            kept.append(f"const {definitions[line]};" if line in definitions else line)
            used.update(re.findall(r"\ba\d+", kept[-1]))
    kept.reverse()
    first = sum(name in used for name in reads)
    yield from kept[:first]
    yield from (f"(void){each};" for each in function.name_in() if not any(f"= {each}" in x for x in kept[:first]))
    for i, (rows, columns) in enumerate(places):
        width = function.size2_out(i)
        filled = {row * width + column for row, column in zip(rows, columns, strict=True)}
        yield from (f"{function.name_out(i)}[{at}] = 0;" for at in range(function.numel_out(i)) if at not in filled)
    yield from kept[first:]


def source(name: str, functions: list[Any]) -> str:
    bodies = [
        f"{_signature(name, function)}\n{{\n" + "".join(f"    {line}\n" for line in _statements(function)) + "}\n"
        for function in functions
    ]
    title = f"/* Written by flightgraph {__version__}. See {name}.h. */\n"
    return "\n".join([title + _PRELUDE.format(name=name, NAME=name.upper()), *bodies])


def header(name: str, model: Model) -> str:
    quad, prefix = model.plant.quad, name.upper()
    hover = hovering(quad)
    constants = {
        "STEP_DT": (model.plant.dt, "The step that the simulator takes, s"),
        "LONGEST_DT": (longest_step(quad), "The most that step's dt may be, s"),
        "DISCRETE_DT": (model.dt, "The fixed interval, s"),
        "MAX_ROTOR_SPEED": (quad.max_speed, "Commands are clamped between 0 and this, rad/s"),
        "HOVER_ROTOR_SPEED": (hover_speed(quad), "At which nominal rotors carry the weight, rad/s"),
    }
    for index, rotor in enumerate(rotors_of(model.plant.values) if quad.layout else ()):
        place = f"at ({', '.join(f'{x:.4g}' for x in rotor.position)}) m, {'ccw' if rotor.spin > 0.0 else 'cw'}"
        constants[f"HOVER_SPEED_{index}"] = hover.rotor_speeds[index], f"Of rotor {index}, {place}, rad/s"
    states = [f"    {prefix}_{each.upper().replace('.', '_')}," for each in leaf_names(hover)]
    return _HEADER.format(
        name=name,
        NAME=prefix,
        version=__version__,
        states="\n".join([*states, f"    {prefix}_STATES /* {len(leaves(hover))} */"]),
        constants="\n".join(
            f"#define {prefix}_{key} (({name}_real){value!r}) /* {meaning} */"
            for key, (value, meaning) in constants.items()
        ),
        prototypes="\n\n".join(f"/* {MEANINGS[each.name()]} */\n{_signature(name, each)};" for each in model.functions),
    )
