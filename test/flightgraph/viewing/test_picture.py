"""What a viewer finds in a bag. Everything is decoded by the rosbags library, not by our templates."""

import math
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import layouts
from transforms3d.quaternions import qmult, rotate_vector

import flightgraph
from flight_core.errors import InputError
from flight_core.quaternion import Quat
from flight_core.signals import Odometry, unset
from flight_core.vector import ZERO, Vec3
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag
from flightgraph.features.catalog import load_graph
from flightgraph.viewing.picture import Picture
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.vehicle import PATH_POINTS

ADD, DELETE = 0, 2
SCENARIO = {
    "vehicle": "x500",
    "start": [0, 0, 2],
    "goal": [9, 2, 3],
    "obstacles": [{"center": [5, 0, 2], "radius": 1.25}],
    "bounds": [[-1, -6, 0], [12, 7, 8]],
    "duration": 2.53,
}
FLEET = {
    "vehicle": "x500",
    "namespace": "site",
    "duration": 1,
    "fleet": {"a": {"start": [0, 0, 2], "goal": [5, 0, 2]}, "bee": {"vehicle": "rp1", "start": [0, 4, 3]}},
}


class Bag:
    def __init__(self, scenario, out, **options):
        self.run = flightgraph.fly(scenario, out=out, **options)
        self.raw, self.types = defaultdict(list), {}
        for message in read_bag(out / "bag"):
            self.raw[message.topic].append((message.log_time, message.data))
            self.types[message.topic] = message.message_type

    def __getitem__(self, topic):
        return [cdr.deserialize(self.types[topic], data) for _, data in self.raw[topic]]


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return Bag(SCENARIO, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return Bag(FLEET, tmp_path_factory.mktemp("run"))


def xyz(point):
    return (point.x, point.y, point.z)


def last(series):
    return tuple(leaf[-1] for leaf in series)


def by_name(message):
    return {marker.ns: marker for marker in message.markers}


def wxyz(q):
    return (q.w, q.x, q.y, q.z)


def in_map(message, frame):
    """A frame's place and attitude, by way of its parents."""
    if frame == "map":
        return np.array([0, 0, 0, 1, 0, 0, 0])
    (own,) = (each for each in message.transforms if each.child_frame_id == frame)
    parent, (place, turn) = in_map(message, own.header.frame_id), (own.transform.translation, own.transform.rotation)
    assert math.hypot(*wxyz(turn)) == pytest.approx(1)
    return np.array([*parent[:3] + rotate_vector(xyz(place), parent[3:]), *qmult(parent[3:], wxyz(turn))])


def poses_of(bag, topic):
    pairs = zip(bag.raw[topic], bag[topic], strict=True)
    return {stamp: (*xyz(each.pose.pose.position), *wxyz(each.pose.pose.orientation)) for (stamp, _), each in pairs}


def test_tf_has_the_sensed_pose_in_odom_and_the_true_one_in_map_twenty_times_a_second_and_at_the_end(bag):
    truth, sensed, stamps = poses_of(bag, "ground_truth/odom"), poses_of(bag, "odom"), []
    for message in bag["tf"]:
        links = [(each.header.frame_id, each.child_frame_id) for each in message.transforms]
        assert links == [("map", "odom"), ("odom", "base_link")]
        (stamp,) = {nanoseconds(each.header.stamp) for each in message.transforms}
        body = message.transforms[1].transform
        assert (*xyz(body.translation), *wxyz(body.rotation)) == pytest.approx(sensed[stamp], abs=1e-12)
        assert in_map(message, "base_link") == pytest.approx(truth[stamp], abs=1e-12)
        stamps.append(stamp)
    assert stamps == [*range(0, 2_500_000_001, 50_000_000), max(truth)]


@pytest.mark.parametrize("fault", [{"kind": "off"}, {"kind": "garbage", "size": 1e300}, {"kind": "wrong"}])
def test_the_vehicle_is_drawn_where_it_truly_is_whatever_it_senses(fault, tmp_path):
    spoilt = Bag({**SCENARIO, "duration": 0.6, "faults": [{"at": 0.3, "target": "odom", **fault}]}, tmp_path)
    truth = poses_of(spoilt, "ground_truth/odom")
    for message in spoilt["tf"]:
        assert in_map(message, "base_link") == pytest.approx(truth[nanoseconds(message.transforms[0].header.stamp)])


def nanoseconds(stamp):
    return stamp.sec * 10**9 + stamp.nanosec


def test_the_flown_path_has_true_poses_with_their_stamps_from_the_start_to_the_end(bag):
    truth, path = poses_of(bag, "ground_truth/odom"), bag["ground_truth/path"][-1]
    stamps = [nanoseconds(each.header.stamp) for each in path.poses]
    assert [(*xyz(each.pose.position), *wxyz(each.pose.orientation)) for each in path.poses] == [
        *map(truth.get, stamps)
    ]
    assert len(stamps) > 5 and stamps == sorted({0, *stamps, max(truth)})
    assert {each.header.frame_id for each in (path, *path.poses)} == {"map"}
    assert [stamp for stamp, _ in bag.raw["ground_truth/path"]] == [0, 10**9, 2 * 10**9, max(truth)]


def test_the_route_goes_round_the_obstacle_to_the_goal_and_every_subgoal_is_on_it(bag):
    (route,) = bag["route/path"]
    points = np.array([xyz(each.pose.position) for each in route.poses])
    assert [*points[0], *points[-1]] == pytest.approx([0, 0, 2, 9, 2, 3], abs=0.1)
    assert np.linalg.norm(points - [5, 0, 2], axis=1).min() > 1.25 + 0.445
    for subgoal in zip(*bag.run["route/subgoal"].value.position, strict=True):
        assert np.linalg.norm(points - subgoal, axis=1).min() < 0.13
    for each, step in zip(route.poses, np.diff(points, axis=0)[:, :2], strict=False):
        assert rotate_vector([1, 0, 0], wxyz(each.pose.orientation))[:2] @ step > 0.9 * np.linalg.norm(step)


REPLANNED = {**SCENARIO, "duration": 2, "events": [{"at": 0.5, "goto": [0, -4, 2]}, {"at": 1.5, "reset": True}]}


def routes(folder):
    paths = [cdr.deserialize(each.message_type, each.data) for each in read_bag(folder / "bag", ["route/path"])]
    return [(nanoseconds(each.header.stamp), [xyz(pose.pose.position) for pose in each.poses]) for each in paths]


def test_each_plan_is_recorded_and_a_reset_empties_it_also_from_a_node_in_its_own_process(tmp_path, live):
    flightgraph.fly(REPLANNED, out=tmp_path / "direct")
    ends = [
        (stamp / 1e9, [round(x, 6) for point in each[-1:] for x in point])
        for stamp, each in routes(tmp_path / "direct")
    ]
    assert ends == [(0, [9, 2, 3]), (0.5, [0, -4, 2]), (1.5, []), (1.5, [9, 2, 3])]
    flight = live.fly(REPLANNED, "--processes")
    flight.wait()
    assert routes(flight.out) == routes(tmp_path / "direct")


def test_a_goal_with_no_way_to_it_has_an_empty_route(tmp_path):
    flightgraph.fly({**SCENARIO, "duration": 0.1, "obstacles": [{"center": [9, 2, 3], "radius": 2}]}, out=tmp_path)
    assert routes(tmp_path) == [(0, [])]


@pytest.mark.parametrize("options", [["--engine", "direct"], ["--engine", "compiled"], [], ["--processes"]], ids=str)
def test_every_nodes_health_is_there_from_the_first_tick_and_in_each_simulated_second(options, live):
    flight = live.fly(SCENARIO, *options)
    flight.wait()
    health = {
        each.log_time / 1e9: cdr.deserialize(each.message_type, each.data).status
        for each in reversed([*read_bag(flight.out / "bag", ["diagnostics"])])
    }
    names = [node.name for node in load_graph(SCENARIO).nodes]
    for second in (0, 1, 2):
        assert [(each.name, each.message, each.level) for each in health[second]] == [(x, "running", 0) for x in names]
    assert flight.summary["real_time_factor"] and flight.summary["block_share"].keys() == {*names}


def test_the_urdf_and_the_static_frames_put_the_rotors_where_px4_numbers_them(bag):
    (description,), (static,) = bag["robot_description"], bag["tf_static"]
    robot = ElementTree.fromstring(description.data)
    wanted = {"rotor_0": (1, -1, 0), "rotor_1": (-1, 1, 0), "rotor_2": (1, 1, 0), "rotor_3": (-1, -1, 0)}
    joints = {joint.find("child").get("link"): joint.find("origin").get("xyz").split() for joint in robot.iter("joint")}
    frames = {each.child_frame_id: xyz(each.transform.translation) for each in static.transforms}
    assert {link.get("name") for link in robot.iter("link")} == {"base_link", *wanted}
    for name, signs in wanted.items():
        assert [*map(float, joints[name]), *frames[name]] == pytest.approx(0.174 * np.array(signs * 2))


def test_obstacles_and_bounds_are_sent_once(bag):
    (world,) = bag["viewer/world"]
    sphere, box = world.markers
    assert (xyz(sphere.pose.position), xyz(sphere.scale)) == ((5, 0, 2), (2.5, 2.5, 2.5))
    ends = np.array([xyz(point) for point in box.points])
    assert [ends.min(axis=0).tolist(), ends.max(axis=0).tolist()] == SCENARIO["bounds"]
    assert sorted(np.linalg.norm(ends[::2] - ends[1::2], axis=1)) == [8] * 4 + [13] * 8


def test_markers_show_the_goals_and_the_arrows_in_the_world_frame(bag):
    shown, truth = by_name(bag["viewer/markers"][-1]), bag.run["ground_truth/odom"].value
    assert {(marker.action, marker.header.frame_id) for marker in shown.values()} == {(ADD, "map")}
    assert xyz(shown["goal"].pose.position) == (9, 2, 3)
    assert xyz(shown["subgoal"].pose.position) == last(bag.run["route/subgoal"].value.position)
    velocity = rotate_vector(last(truth.linear), last(truth.orientation))
    for name, vector in {"velocity": velocity, "force": last(bag.run["guidance/force"].value)}.items():
        tail, tip = map(xyz, shown[name].points)
        assert tail == last(truth.position) == xyz(shown["vehicle"].pose.position)
        assert np.subtract(tip, tail) == pytest.approx(vector)


def test_the_path_runs_from_the_start_through_flown_places_to_the_vehicle(bag):
    points = [xyz(point) for point in bag["viewer/path"][-1].markers[0].points]
    flown = list(zip(*bag.run["ground_truth/odom"].value.position, strict=True))
    assert (points[0], points[-1]) == (flown[0], flown[-1])
    assert len(points) > 5 and set(points) <= set(flown)


def test_a_reset_clears_the_path_and_a_missing_subgoal_is_not_drawn(tmp_path):
    reset = Bag({**SCENARIO, "guidance": "field", "events": [{"at": 2.41, "reset": True}]}, tmp_path)
    reach = [max(point.x for point in message.markers[0].points) for message in reset["viewer/path"]]
    assert max(reach) > 1 and reach[-1] < 0.1
    assert by_name(reset["viewer/markers"][-1])["subgoal"].action == DELETE


def test_loading_a_run_leaves_the_viewer_topics_out(bag):
    assert set(bag.run.series) | {"gateway/events"} == set(load_graph(SCENARIO).topics)


def test_a_fleet_in_a_namespace_has_frames_and_a_model_for_each_vehicle(fleet):
    poses = {frame: in_map(fleet["tf"][-1], frame)[:3] for frame in ("site/a/base_link", "site/bee/base_link")}
    assert in_map(fleet["tf"][-1], "site/fleet") == pytest.approx([*sum(poses.values()) / 2, 1, 0, 0, 0])
    assert fleet["site/a/route/path"][0].poses[-1].pose.position.x == pytest.approx(5)
    paths = fleet["site/viewer/path"][-1].markers
    rotors = {each.child_frame_id: each for each in fleet["tf_static"][0].transforms}
    for name, path in zip(["a", "bee"], paths, strict=True):
        here = last(fleet.run[f"{name}/ground_truth/odom"].value.position)
        assert in_map(fleet["tf"][-1], f"site/{name}/base_link")[:3] == pytest.approx(here)
        assert xyz(path.points[-1]) == xyz(fleet[f"site/{name}/ground_truth/path"][-1].poses[-1].pose.position) == here
        assert rotors[f"site/{name}/rotor_2"].header.frame_id == f"site/{name}/base_link"
        assert len(ElementTree.fromstring(fleet[f"site/{name}/robot_description"][0].data).findall("link")) == 5
    assert rotors["site/bee/rotor_2"].transform.translation.x < rotors["site/a/rotor_2"].transform.translation.x
    together = ElementTree.fromstring(fleet["site/robot_description"][0].data)
    parents = {each.find("child").get("link"): each.find("parent").get("link") for each in together.iter("joint")}
    assert {link.get("name") for link in together.iter("link")} == {"map", *parents}
    in_tf = {each.child_frame_id: each.header.frame_id for each in (*fleet["tf"][-1].transforms, *rotors.values())}
    assert in_tf == parents | {"site/fleet": "map"}
    assert len({(marker.ns, marker.id) for marker in fleet["site/viewer/markers"][-1].markers}) == 10


def test_both_engines_record_the_same_viewer_messages(fleet, live):
    flight = live.fly(FLEET)
    flight.wait()
    picture = Picture(graph := load_graph(FLEET), Samples(graph))
    topics = [*picture.types, "site/a/route/path"]
    recorded = defaultdict(list)
    for message in read_bag(flight.out / "bag", topics):
        recorded[message.topic].append((message.log_time, message.data))
    assert recorded == {topic: fleet.raw[topic] for topic in topics}


def frames_of(states):
    graph = load_graph("hover")
    samples, truth = Samples(graph), graph.topics["ground_truth/odom"]
    picture = Picture(graph, samples)
    for index, state in enumerate(states):
        samples.take([(truth.name, truth.codec.encode(index * 50_000_000, state))])
        yield dict(picture.frame())


def at(x):
    return Odometry(Vec3(x, 0.0, 2.0), Quat(1.0, 0.0, 0.0, 0.0), ZERO, ZERO)


def test_a_long_trail_keeps_its_newest_points_and_the_flown_path_thins_evenly():
    *_, frame = frames_of(at(float(x)) for x in range(2001))
    points = cdr.deserialize(layouts.MARKERS, frame["viewer/path"]).markers[0].points
    assert (len(points), points[0].x, points[-1].x) == (PATH_POINTS, 2002 - PATH_POINTS, 2000)
    flown = cdr.deserialize("nav_msgs/msg/Path", frame["ground_truth/path"]).poses
    assert [each.pose.position.x for each in flown] == [*range(0, 2001, 8)]


def test_an_invalid_state_leaves_the_vehicle_where_it_was():
    first, second, third = (frame["tf"] for frame in frames_of([at(1.0), unset(Odometry), at(2.0)]))
    assert first == second != third


def test_a_block_may_not_publish_on_a_viewer_topic():
    graph = load_graph("hover")
    graph.topics["tf"] = graph.topics["odom"]
    with pytest.raises(InputError, match="state_source publishes tf, which is the viewer's"):
        Picture(graph, Samples(graph))
