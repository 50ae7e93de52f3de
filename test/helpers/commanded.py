"""A flight without ROS, which a test commands with real serialised messages and then flies on."""

import math

import numpy as np

from flight_core.quaternion import yaw_of
from flight_core.signals import Event
from flightgraph.bags import cdr
from flightgraph.engines.command_messages import CommandReader
from flightgraph.engines.commander import Commander
from flightgraph.engines.compiled.logs import logged_run, sampled_topics
from flightgraph.engines.one_flight import OneFlight
from flightgraph.features.catalog import load_graph

OPEN = {"vehicle": "x500", "start": [0, 0, 2], "open_ended": True, "duration": 3600}


def xyz(values):
    return dict(zip("xyz", map(float, values), strict=True))


def turned(heading_deg):
    half = math.radians(heading_deg or 0) / 2
    return {} if heading_deg is None else {"w": math.cos(half), "z": math.sin(half)}


def message(kind, fields):
    return cdr.deserialize(kind, cdr.serialize(kind, fields))


def pose(place, heading_deg=None, frame=""):
    fields = {"header": cdr.header(0, frame), "pose": {"position": xyz(place), "orientation": turned(heading_deg)}}
    return message("geometry_msgs/msg/PoseStamped", fields)


def point(time_s, place=None, heading_deg=None, velocity=None, turn=0.0, acceleration=None):
    return {
        "time_from_start": cdr.header(round(time_s * 1e9), "")["stamp"],
        "transforms": [] if place is None else [{"translation": xyz(place), "rotation": turned(heading_deg)}],
        "velocities": [] if velocity is None else [{"linear": xyz(velocity), "angular": xyz((0, 0, turn))}],
        "accelerations": [] if acceleration is None else [{"linear": xyz(acceleration)}],
    }


class Commanded:
    def __init__(self, scenario=OPEN, member="", warm_s=0.1, **keys):
        self.graph, self.member = load_graph(scenario, keys), member
        flight = OneFlight(self.graph, logged=sampled_topics(self.graph))
        self.machine = flight.machine
        self.commander = Commander(self.graph, flight.runners[self.graph.gateway], lambda x: self.machine.sample(0, x))
        self.reader, self.gateway = CommandReader(self.graph, member), self.commander.instance
        self.fly(warm_s)

    def fly(self, seconds):
        self.machine.advance(self.machine.tick + round(seconds * self.graph.tick_hz))

    def go(self, *poses, goal_id="goal", frame=""):
        self.commander.add(self.reader.goal(goal_id, poses, frame))

    def steer(self, *points, frame="map", stamp_s=0.0):
        fields = {"header": cdr.header(round(stamp_s * 1e9), frame), "points": list(points)}
        given = message("trajectory_msgs/msg/MultiDOFJointTrajectory", fields)
        self.commander.add(self.reader.trajectory(given, self.commander.time_s, 0.5))

    def result(self, within_s=120):
        """Fly until a goal has ended, and return its last Progress."""
        deadline_s = self.commander.time_s + within_s
        while not self.gateway.state.results:
            assert self.machine.flying and self.commander.time_s < deadline_s, self.gateway.state.goals
            self.fly(0.05)
        return self.gateway.state.results.pop(0)

    @property
    def truth(self):
        return self.machine.sample(0, self.graph.path(self.member, "ground_truth/odom"))

    @property
    def heading_deg(self):
        return math.degrees(yaw_of(self.truth.orientation))

    def track(self):
        """End the flight, and return its times, positions, speeds and headings in degrees."""
        self.gateway.outside.append(Event("stop"))
        self.fly(1)
        self.run = logged_run(self.machine)
        time_s, truth = self.run[self.graph.path(self.member, "ground_truth/odom")]
        headings = np.degrees(yaw_of(truth.orientation))
        return time_s, np.transpose(truth.position), np.linalg.norm(truth.linear, axis=0), headings
