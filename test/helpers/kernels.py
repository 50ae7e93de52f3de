"""What the tests of kernels share: blocks built alone, and PX4's reference vectors in our frames."""

import csv

import numpy as np
from transforms3d.euler import euler2quat

from flight_core.block import Setup
from flight_core.quaternion import LEVEL, Quat, unrotate
from flight_core.scene import Scene
from flight_core.signals import Odometry
from flight_core.table import leaves
from flight_core.vector import ZERO, Vec3
from flightgraph.features.catalog import load_graph

ALOFT = Vec3(0.0, 0.0, 5.0)
IN_THE_AIR = Scene(start=ALOFT)
NOT_FINITE = (np.nan, np.inf, -np.inf)


def values_of(block, **given):
    """The block's declared defaults, with the given values checked and put in their place."""
    declared = {each.name: each for each in block.parameters}
    defaults = {name: each.default for name, each in declared.items()}
    return defaults | {name: declared[name].check(value) for name, value in given.items()}


class Bench:
    """One block on its own. A call steps it with inputs by port name."""

    def __init__(self, block, dt=0.01, scene=IN_THE_AIR, **given):
        self.block = block
        self.setup = Setup(values_of(block, **given), dt, scene)
        self.params, self.state = block.configure(self.setup), block.initial(self.setup)

    def __call__(self, **inputs):
        self.state, outputs = self.block.step(self.params, self.state, self.block.inputs(**inputs))
        return outputs


def x500(name, **given):
    """A block as the shipped x500 has it, hovering."""
    node = load_graph({"vehicle": "x500", "start": list(ALOFT)}).node(name)
    return Bench(node.block, node.setup.dt, node.setup.scene, **(node.setup.values | given))


def draws(rows, width, seed=1):
    return [tuple(row) for row in np.random.default_rng(seed).standard_normal((rows, width)).tolist()]


def euler(roll=0.0, pitch=0.0, yaw=0.0):
    return Quat(*euler2quat(roll, pitch, yaw).tolist())


def odometry(position=ALOFT, q=LEVEL, v_world=ZERO, w_body=ZERO):
    return Odometry(position, q, unrotate(q, v_world), w_body)


def gap(a, b):
    """The largest difference between the leaves of two values; NaN if any is."""
    a, b = (np.array(leaves(each), dtype=float).ravel() for each in (a, b))
    assert a.shape == b.shape
    return np.abs(a - b).max()


def rotation_gap(a, b):
    return min(gap(a, b), gap(a, -np.array(b)))


def all_nan(value):
    return np.isnan(leaves(value)).all()


def flipped(v):
    """Between NED or FRD and our frames, either way: a half turn about x. None is unset."""
    x, y, z = (np.nan if each is None else float(each) for each in v)
    return Vec3(x, -y, -z)


def flipped_quat(q):
    return Quat(float(q[0]), *flipped(q[1:]))


class Px4Row(dict):
    def axes(self, name):
        return Vec3(*(self[f"{name}_{axis}"] for axis in "xyz"))

    def vector(self, name):
        return flipped(self.axes(name))

    def quat(self, name):
        return flipped_quat([self[f"{name}_{axis}"] for axis in "wxyz"])

    def rotors(self, name):
        return np.array([self[f"{name}_{index}"] for index in range(4)])


def px4_rows(data, name):
    with (data / "px4" / f"{name}.csv").open() as file:
        rows = [Px4Row({key: float(text) for key, text in row.items()}) for row in csv.DictReader(file)]
    assert len(rows) == 400
    return rows


def assert_matches_px4(name, gaps, tolerance):
    """`pytest -rP` shows the worst difference."""
    worst = np.max(gaps)
    print(f"{name}: worst difference from PX4 {worst:.2g}")
    assert worst <= tolerance
