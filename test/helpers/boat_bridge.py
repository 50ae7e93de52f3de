"""The bridge of `foil run` on a clock of the test's own, with its controller in the same process."""

from collections import deque

import can

from flight_core.boat import Pin
from flight_core.quaternion import LEVEL
from flight_core.signals import Imu
from flight_core.vector import ZERO, Vec3
from flightgraph.features.boat import boat_nodes
from flightgraph.tools.boat_bus.block_subset import BlockSubset, real_boat
from flightgraph.tools.boat_bus.bridge import Bridge
from flightgraph.tools.boat_bus.controller import answer
from foil_control import ahrs

SENSED = {boat_nodes.ATTITUDE: ahrs.attitude_only(LEVEL), boat_nodes.IMU: Imu(ZERO, Vec3(0.0, 0.0, 9.80665))}


class Controller:
    """The far end of the pipe, in this process."""

    def __init__(self, graph):
        self.blocks = BlockSubset(graph, [node.name for node in graph.nodes if not node.sampled])
        self.periods, self.answers, self.state = deque(), deque([None]), "running"

    def send(self, period):
        self.periods.append(period)

    def poll(self, wait_s):
        while self.periods and self.state == "running":
            self.answers.append(answer(self.blocks, self.periods.popleft()))
        return bool(self.answers) or self.state == "dead"

    def recv(self):
        if self.state == "dead":
            raise EOFError
        return self.answers.popleft()


class Bench:
    height = b"\2\xa4\1"

    def __init__(self, bus, boat):
        graph, self.bus, self.boat, self.now = real_boat({}), bus, boat, 0.0
        self.controller = Controller(graph)
        self.bridge = Bridge(graph, bus, self.controller, lambda: self.now)

    def tick(self, level):
        self.samples = self.bridge.tick({**SENSED, boat_nodes.ENABLE: Pin(level)})
        self.now += 0.02

    def period(self, level, echo):
        if echo:
            self.boat.send(can.Message(0.0, 0x011, is_extended_id=False, data=self.height))
        self.tick(level)
        sent = list(iter(lambda: self.boat.recv(0), None))
        assert {each.arbitration_id for each in sent} <= {0x010, 0x250, 0x251}
        return [int.from_bytes(each.data, "big") for each in sent if each.arbitration_id == 0x010]

    def run(self, periods, level=0.0, echo=True):
        """The rear commands that reach the boat."""
        return [command for _ in range(periods) for command in self.period(level, echo)]
