"""`make cortex-m`: the exported C flies the golden scenarios on emulated cores, and is held to the host's bits."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from embedded import rig

from flightgraph import casadi_model
from flightgraph.tools.export.c_source import identifier
from flightgraph.tools.manual.reference import table

CORES = {
    "Cortex-M4F": ("mps2-an386", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"),
    "Cortex-M7": ("mps2-an500", "-mcpu=cortex-m7", "-mfpu=fpv5-d16"),
}
GCC, SIZE, QEMU = "arm-none-eabi-gcc", "arm-none-eabi-size", "qemu-system-arm"
FLAGS = ["-O2", "-fno-math-errno", "-ffunction-sections"]
ON_TARGET = ["-DMEASURED", "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0"]
YARDSTICK = [1000, 1000, 1000, 64]
IN_SOFTWARE, SOFTWARE_TOLERANCE = ("Cortex-M4F", "double"), 1e-14
"""libgcc's subtraction is one bit off for many 1 - x with x near 2⁻³³. The Jacobians meet that case."""


def emulator(board):
    options = f"-M {board} -nodefaults -display none -nic none -icount shift=7 -semihosting -kernel driver"
    return [QEMU, *options.split()]


def code_size(folder, compiler, symbol):
    """Of an image with this function alone, and whatever it needs of the compiler's library."""
    objects = [path.name for path in folder.glob("*.o")]
    rig.run(
        [*compiler, "-nostdlib", f"-Wl,--gc-sections,-e,{symbol}", *objects, "-lm", "-lc", "-lgcc", "-o", "one"], folder
    )
    return int(rig.run([SIZE, "one"], folder).splitlines()[1].split()[0])


def on_core(model, folder, scalar, core, flights, hosted):
    """A row of costs for each function, and a line for each flight that differs from the host's."""
    board, *cpu = CORES[core]
    compiler = [GCC, "-mthumb", "-mfloat-abi=hard", *cpu, *FLAGS]
    rig.build(model, folder, scalar, compiler, ON_TARGET)
    costs, differences = {}, []
    for name, flight in flights.items():
        *results, printed = rig.flown(folder, flight, emulator(board))
        for what, found, expected in zip(("states", "calls"), results, hosted[name][:2], strict=True):
            lenient = what == "calls" and (core, scalar) == IN_SOFTWARE and found.shape == expected.shape
            if lenient and np.allclose(found, expected, rtol=SOFTWARE_TOLERANCE, atol=SOFTWARE_TOLERANCE):
                continue
            if difference := rig.first_difference(found, expected):
                differences.append(f"{core}, {scalar}, {name}, {what}: {difference}")
        for function, *figures in map(str.split, printed.splitlines()):
            costs.setdefault(function, []).append([int(each) for each in figures])
    assert costs.pop("yardstick") == [YARDSTICK] * len(flights), "the meter is off"
    rows = []
    for function, figures in costs.items():
        least, _, most, stack = np.transpose(figures)
        size = code_size(folder, compiler, f"{identifier(model.plant.name)}_{function}")
        rows.append(
            [
                function,
                f"{size:,}",
                f"{stack.max():,}",
                " to ".join(f"{each:,}" for each in dict.fromkeys([least.min(), most.max()])),
            ]
        )
    return rows, differences


def main():
    if missing := [tool for tool in (GCC, QEMU, "cc") if not shutil.which(tool)]:
        sys.exit(f"{missing[0]} is missing; install gcc, gcc-arm-none-eabi, libnewlib-arm-none-eabi and {QEMU}")
    golden, rows, drifts, differences = rig.golden_flights(), [], [], []
    golden["hop"] = rig.recorded(rig.HOP)
    with tempfile.TemporaryDirectory() as scratch:
        for vehicle in sorted({flight.vehicle for flight in golden.values()}):
            model = casadi_model(rig.DETAILED if vehicle == rig.DETAILED["name"] else vehicle)
            flights = {name: flight for name, flight in golden.items() if flight.vehicle == vehicle}
            for scalar in rig.SCALARS:
                folder = Path(scratch, vehicle, scalar)
                host = rig.build(model, folder / "host", scalar, rig.SANITIZED)
                hosted = {name: rig.flown(host, flight) for name, flight in flights.items()}
                for name, flight in flights.items():
                    if scalar == "float":
                        error = np.abs(hosted[name][0] - flight.states[1:])
                        steps = len(error) * flight.substeps
                        drifts.append([name, f"{steps:,}", f"{error[:, :3].max():.1e}", f"{error[:, 6:10].max():.1e}"])
                    elif difference := rig.first_difference(hosted[name][0], flight.states[1:]):
                        differences.append(f"host against the simulator, {name}: {difference}")
                for core in CORES:
                    costs, differing = on_core(model, folder / core, scalar, core, flights, hosted)
                    rows += [[vehicle, core, scalar, *row] for row in costs]
                    differences += differing
    print(*(rig.run([tool, "--version"], ".").splitlines()[0] for tool in (GCC, QEMU)), " ".join(FLAGS), sep="; ")
    print(table(["Vehicle", "Core", "Scalar", "Function", "Code, bytes", "Stack, bytes", "Instructions"], rows), "\n")
    print(table(["Flight in float", "Steps", "Position error, m", "Quaternion error"], drifts), "\n")
    print("\n".join(differences) or f"PASSED: {len(golden)} flights have the host's states, bit for bit, in each build")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
