"""What a viewer finds in a bag. Everything is decoded by the rosbags library, not by our templates."""

import math
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import layouts
from transforms3d.quaternions import rotate_vector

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


def test_tf_is_the_true_pose_twenty_times_a_second_and_at_the_end(bag):
    truth = {
        cdr.stamp_of(data): pose
        for (_, data), pose in zip(bag.raw["ground_truth/odom"], bag["ground_truth/odom"], strict=True)
    }
    stamps = []
    for (each,) in (message.transforms for message in bag["tf"]):
        stamps.append(each.header.stamp.sec * 10**9 + each.header.stamp.nanosec)
        pose = truth[stamps[-1]].pose.pose
        assert (each.header.frame_id, each.child_frame_id) == ("map", "base_link")
        assert (xyz(each.transform.translation), each.transform.rotation) == (xyz(pose.position), pose.orientation)
    assert stamps == [*range(0, 2_500_000_001, 50_000_000), max(truth)]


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


def test_every_topic_and_field_of_the_layouts_is_in_the_bag(bag):
    assert layouts.RVIZ["Global Options"]["Fixed Frame"] == layouts.FOXGLOVE["3D!flight"]["followTf"] == "map"
    named = layouts.rviz_topics("Displays") | layouts.foxglove_topics()
    assert len(named) == 5 and named.items() <= bag.types.items()
    for path in layouts.PLOTTED:
        topic, *fields = path[1:].replace("[", ".").replace("]", "").split(".")
        value = bag[topic][-1]
        for field in fields:
            value = value[int(field)] if field.isdigit() else getattr(value, field)
        assert math.isfinite(value)


def test_a_fleet_in_a_namespace_has_frames_and_a_model_for_each_vehicle(fleet):
    assert {f"site/{topic}" for topic in layouts.rviz_topics("Displays")} <= set(fleet.types)
    poses = {each.child_frame_id: xyz(each.transform.translation) for each in fleet["tf"][-1].transforms}
    paths = fleet["site/viewer/path"][-1].markers
    rotors = {each.child_frame_id: each for each in fleet["tf_static"][0].transforms}
    for name, path in zip(["a", "bee"], paths, strict=True):
        here = last(fleet.run[f"{name}/ground_truth/odom"].value.position)
        assert poses[f"site/{name}/base_link"] == xyz(path.points[-1]) == here
        assert rotors[f"site/{name}/rotor_2"].header.frame_id == f"site/{name}/base_link"
        assert len(ElementTree.fromstring(fleet[f"site/{name}/robot_description"][0].data).findall("link")) == 5
    assert rotors["site/bee/rotor_2"].transform.translation.x < rotors["site/a/rotor_2"].transform.translation.x
    together = ElementTree.fromstring(fleet["site/robot_description"][0].data)
    assert {link.get("name") for link in together.iter("link")} == {"map", *poses, *rotors}
    assert len({(marker.ns, marker.id) for marker in fleet["site/viewer/markers"][-1].markers}) == 10


def test_both_engines_record_the_same_viewer_messages(fleet, live):
    flight = live.fly(FLEET)
    flight.wait()
    topics = Picture(graph := load_graph(FLEET), Samples(graph)).types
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


def test_a_long_path_keeps_only_its_newest_points():
    *_, frame = frames_of(at(float(x)) for x in range(2001))
    points = cdr.deserialize(layouts.MARKERS, frame["viewer/path"]).markers[0].points
    assert (len(points), points[0].x, points[-1].x) == (PATH_POINTS, 2002 - PATH_POINTS, 2000)


def test_an_invalid_state_leaves_the_vehicle_where_it_was():
    first, second, third = (frame["tf"] for frame in frames_of([at(1.0), unset(Odometry), at(2.0)]))
    assert first == second != third


def test_a_block_may_not_publish_on_a_viewer_topic():
    graph = load_graph("hover")
    graph.topics["tf"] = graph.topics["odom"]
    with pytest.raises(InputError, match="state_source publishes tf, which is the viewer's"):
        Picture(graph, Samples(graph))
