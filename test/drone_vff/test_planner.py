import numpy as np
import pytest
from helpers.planning import FLOOR_M, GOAL, ROOM, START, gaps, planned
from scipy import ndimage

from drone_vff import polyline
from drone_vff.obstacles import FOREST_CLEARING_M, barriers, default_charge, forest, gap_to
from flight_core.errors import InputError
from flight_core.scene import EVERYWHERE, Box, Scene, Sphere, obstacle_table
from flight_core.table import leaves
from flight_core.vector import Vec3


def wall_with_hole(hole_m):
    ring = [(6, (hole_m + 1) * np.cos(a), 2 + (hole_m + 1) * np.sin(a), 1) for a in np.arange(12) * np.pi / 6]
    grid = [(6, y, z, 1) for y in np.arange(-4.0, 4.1) for z in np.arange(-1.0, 5.1) if np.hypot(y, z - 2) > hole_m + 1]
    return ring + grid


def test_a_hole_is_found_exactly_if_it_is_wide_enough():
    assert planned(wall_with_hole(FLOOR_M - 0.005)) is None
    spheres = wall_with_hole(FLOOR_M + 0.005)
    assert gaps(planned(spheres), spheres).min() > 0.9 * FLOOR_M


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_a_way_if_and_only_if_a_flood_fill_does(seed):
    random = np.random.default_rng(seed)
    spheres = random.uniform((4, -3.5, -0.5, 0.6), (8, 3.5, 4.5, 1.5), (random.integers(15, 60), 4))
    axes = np.arange(-0.85, 12.86, 0.1), np.arange(-2.85, 2.86, 0.1), np.arange(0.35, 3.86, 0.1)
    room = gaps(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1), spheres)

    def connected(clearance_m):
        labels = ndimage.label(room >= clearance_m)[0]
        return labels[0, 28, 16] == labels[-1, 28, 16]

    points = planned(spheres)
    if points is None:
        assert not connected(FLOOR_M + 0.02)
    else:
        assert connected(FLOOR_M - 0.1)
        assert gaps(points, spheres).min() > 0.85 * FLOOR_M
        assert all(ROOM.holds(point) for point in points)
        assert np.allclose(points[[0, -1]], (START, GOAL))


def test_it_prefers_a_wide_way_round_to_a_tight_way_through():
    spheres = wall_with_hole(0.25)
    assert gaps(planned(spheres, EVERYWHERE), spheres).min() > 0.8


@pytest.mark.parametrize("scale", [1, 400])
def test_a_route_round_one_sphere_is_near_the_shortest_at_any_distance(scale):
    points = planned([(10 * scale, 0, 5, 2)], EVERYWHERE, Vec3(0.0, 0.0, 5.0), Vec3(20.0 * scale, 0.0, 5.0))
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).sum() < 20 * scale + 3


def test_bounds_without_thickness_give_a_route_in_their_plane():
    points = planned([(6, 0, 2, 1)], Box(Vec3(-1.0, -5.0, 2.0), Vec3(13.0, 5.0, 2.0)))
    assert np.abs(points[:, 2] - 2.0).max() < 1e-3
    assert gaps(points, [(6, 0, 2, 1)]).min() > 0.5


def test_repeated_and_nested_spheres_are_no_trouble():
    spheres = [(6, 0, 2, 1)] * 5 + [(6, 0, 2, 0.5), (6, 0.1, 2, 0.2)]
    assert gaps(planned(spheres), spheres).min() > 0.5


def test_a_forest_has_its_count_radii_and_clearings():
    region = Box(Vec3(0.0, -5.0, 0.0), Vec3(12.0, 5.0, 4.0))
    spheres = forest(np.random.default_rng(0), 300, (0.5, 1.5), region, [START, GOAL])
    rows = [(*each.center, each.radius) for each in spheres]
    assert len(rows) == 300
    assert all(region.holds(each.center) and 0.5 <= each.radius <= 1.5 for each in spheres)
    assert FOREST_CLEARING_M <= gaps(np.array([START, GOAL]), rows).min() < FOREST_CLEARING_M + 0.2
    with pytest.raises(InputError, match="no room"):
        forest(np.random.default_rng(0), 1, (0.5, 1.5), Box(START, START), [START])


def through_a_strip(length_m, seed=0):
    """A forest of one obstacle to two metres."""
    spheres = np.random.default_rng(seed).uniform((5, -8, 0, 0.3), (length_m - 5, 8, 6, 1.5), (length_m // 2, 4))
    return planned(spheres, Box(Vec3(-1.0, -8.0, 0.0), Vec3(length_m + 1.0, 8.0, 6.0)), goal=Vec3(length_m, 0.0, 2.0))


@pytest.mark.parametrize("seed", range(4))
def test_leaving_out_far_obstacles_changes_no_bit_of_a_route(seed, monkeypatch):
    route = through_a_strip(600, seed)
    monkeypatch.setattr(polyline, "_BATCH", 10**9)
    assert np.array_equal(route, through_a_strip(600, seed))


def test_the_planners_gaps_have_the_bits_of_the_kernel():
    spheres, starts, ends = np.random.default_rng(0).uniform(0.0, 10.0, (3, 4, 200))
    ends[:, :20] = starts[:, :20]
    of_kernel = gap_to(Sphere(Vec3(*spheres[:3]), spheres[3], 0.0), (Vec3(*starts[:3]), Vec3(*ends[:3])))
    assert np.array_equal(polyline.gaps_to(spheres, starts[:3], ends[:3]), of_kernel)


def test_a_drawn_forest_comes_with_the_table_of_its_spheres():
    spheres = forest(np.random.default_rng(0), 50, (0.5, 2.5), Box(START, Vec3(20.0, 5.0, 4.0)), [START])
    assert np.array_equal(leaves(obstacle_table(spheres)), leaves(obstacle_table(list(spheres))))
    assert [each.charge for each in spheres] == [default_charge(each.radius) for each in spheres]


def test_the_kept_barriers_follow_the_vehicles_radius_and_bounds():
    spheres = forest(np.random.default_rng(0), 5, (0.5, 1.5), Box(START, Vec3(20.0, 5.0, 4.0)), [])
    for radius_m, bounds in ((0.2, EVERYWHERE), (0.4, EVERYWHERE), (0.4, Box(START, Vec3(20.0, 5.0, 4.0)))):
        kept, fresh = (barriers(Scene(obstacles=x, bounds=bounds), radius_m) for x in (spheres, tuple(spheres)))
        assert np.array_equal(leaves(kept), leaves(fresh))


def test_ten_times_the_forest_takes_under_twenty_times_the_gaps(monkeypatch):
    measured, gaps_to = [], polyline.gaps_to

    def counted(*arguments):
        gaps = gaps_to(*arguments)
        measured[-1] += gaps.size
        return gaps

    monkeypatch.setattr(polyline, "gaps_to", counted)
    for length_m in (500, 5000):
        measured.append(0)
        assert through_a_strip(length_m) is not None
    assert measured[1] < 20 * measured[0]
