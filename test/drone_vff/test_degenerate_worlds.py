"""The planner on repeated, nested, touching and lattice-aligned spheres, against a flood fill of a grid."""

import itertools

import numpy as np
import pytest
from helpers.planning import FLOOR_M, gaps, planned
from scipy import ndimage

from flight_core.scene import EVERYWHERE, Box
from flight_core.vector import Vec3

CELL_M = 0.1
LOW, HIGH = np.array([0.0, -2.0, 1.0]), np.array([8.0, 2.0, 5.0])


def lattice(random):
    """Walls of equal spheres, some missing, whose holes are shut, tight or wide."""
    pitch = random.choice([1.0, 2.0])
    across = np.arange(-2.0, 2.1, pitch) + random.choice([0.0, 0.5 * pitch])
    layers = 4.0 + pitch * np.arange(random.integers(-1, 1), 1)
    radius = pitch * random.choice([0.25, 0.375, 0.5, 0.5**0.5, 0.75])
    spheres = [(x, y, z + 3.0, radius) for x, y, z in itertools.product(layers, across, across)]
    return [each for each in spheres if random.random() > 0.04]


def touching(random):
    """Each sphere touches an earlier one, from inside or outside, along an axis."""
    spheres = [np.array([4.0, 0.0, 3.0, 1.0])]
    for _ in range(random.integers(5, 60)):
        old, radius = spheres[random.integers(len(spheres))], random.choice([0.5, 1.0])
        step = np.eye(3)[random.choice(3, p=[0.1, 0.45, 0.45])] * random.choice([-1, 1])
        spheres.append(np.append(old[:3] + step * (old[3] + random.choice([-1, 1]) * radius), radius))
    return spheres


def rings(random):
    """Spheres on circles about the straight line, so that many share one edge of the diagram."""
    count, hole = random.choice([4, 6, 12]), random.choice([0.0, 0.3, 0.6])
    angles = np.arange(count) * 2.0 * np.pi / count
    return [(4.0, r * np.cos(a), 3.0 + r * np.sin(a), 1.0) for r in (hole + 1.0, hole + 2.0) for a in angles]


def pencil(random):
    """Spheres that meet in one circle once grown by the least gap. All but the outer two have cells of no volume."""
    waist = random.choice([0.5, 1.5, 2.7])
    return [(4.0 + x, 0.0, 3.0, np.hypot(x, waist) - FLOOR_M) for x in (0.0, -0.5, 0.5, 1.0, -1.0)]


def scattered(random):
    return random.uniform((3, -2, 1, 0.5), (5, 2, 5, 1.3), (random.integers(1, 30), 4))


def with_copies(random, spheres):
    """Copies of some: exact, moved by a rounding error or a hair, concentric, or nested off centre."""
    spheres = np.array(spheres)
    copies = spheres[random.integers(len(spheres), size=random.integers(1, 8))].repeat(random.integers(1, 30), axis=0)
    shift = random.choice([0.0, 1e-15, 1e-12, 1e-9, 1e-6, 1e-3]) * random.normal(size=(len(copies), 3))
    shrink = random.choice([0.0, 0.0, 0.5]) * copies[:, 3] * random.random(len(copies))
    copies[:, :3] += shift + random.choice([0.0, 1.0]) * shrink[:, None] * np.eye(3)[random.integers(3)]
    copies[:, 3] -= shrink
    return random.permutation(np.vstack([spheres, copies]))


def check_world(seed):
    """Whether a way was found. The ends are points of the grid, often on a plane of symmetry."""
    random = np.random.default_rng(seed)
    spheres = np.array((lattice, lattice, touching, rings, pencil, scattered)[seed % 6](random))
    axes = [np.linspace(low, high, round((high - low) / CELL_M) + 1) for low, high in zip(LOW, HIGH, strict=True)]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    room, (x, y, z) = np.minimum(grid - LOW, HIGH - grid).min(axis=-1), np.ix_(*axes)
    for a, b, c, radius in np.unique(spheres, axis=0):
        room = np.minimum(room, np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) - radius)
    spheres = with_copies(random, spheres) if random.random() < 0.7 else spheres
    free = 5 * np.argwhere(room[::5, ::5, ::5] > FLOOR_M + 0.05)
    start, goal = (tuple(random.choice(free[side])) for side in (free[:, 0] <= 40, free[:, 0] >= 40))

    def connected(clearance_m):
        labels = ndimage.label(room >= clearance_m)[0]
        return labels[start] == labels[goal]

    moved = random.choice([0.0, 0.0, 1024.0, 65536.0]) * np.array([1.0, -1.0, 0.0])
    bounds = Box(Vec3(*LOW + moved), Vec3(*HIGH + moved))
    points = planned(spheres + [*moved, 0.0], bounds, Vec3(*grid[start] + moved), Vec3(*grid[goal] + moved))
    if points is None:
        assert not connected(FLOOR_M + 0.02), seed
        return False
    assert connected(FLOOR_M - CELL_M), seed
    assert gaps(points - moved, spheres).min() > 0.85 * FLOOR_M, seed
    assert all(bounds.holds(point) for point in points), seed
    assert np.allclose(points[[0, -1]] - moved, (grid[start], grid[goal])), seed
    return True


@pytest.mark.parametrize("seeds", [range(90), pytest.param(range(90, 3000), marks=pytest.mark.long)], ids=str)
def test_it_finds_a_way_if_and_only_if_a_flood_fill_does(seeds):
    found = [check_world(seed) for seed in seeds]
    assert 0.05 < 1.0 - np.mean(found) < 0.5


@pytest.mark.parametrize("goal_m", [10.0, 3000.0])
@pytest.mark.parametrize("spare_m", [-0.01, 0.01])
def test_a_cage_of_lattice_spheres_in_an_open_world_is_left_if_its_holes_are_wide_enough(spare_m, goal_m):
    radius = 0.5**0.5 - FLOOR_M - spare_m
    cage = [(x, y, z + 9, radius) for x, y, z in itertools.product(range(-2, 3), repeat=3) if 2 in np.abs((x, y, z))]
    points = planned(cage * 3, EVERYWHERE, Vec3(0.0, 0.0, 9.0), Vec3(goal_m, 0.0, 9.0))
    assert (points is not None) == (spare_m > 0.0)
    assert points is None or gaps(points, cage).min() > 0.85 * FLOOR_M
