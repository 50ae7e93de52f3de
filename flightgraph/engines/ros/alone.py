"""A block outside any flight, as against real hardware: it ticks from the monotonic clock and never waits.

It takes each input's newest message, of any QoS. One that is too old reads as unset.
"""

import time
from functools import partial

from flight_core.requests import set_event
from flightgraph.base.document import at
from flightgraph.engines.block_runner import BlockRunner
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import Outlet
from flightgraph.engines.ros.default_scenario import default_scenario
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.newest import Newest
from flightgraph.engines.ros.parameters import BlockParameters, take_overrides
from flightgraph.features.catalog import load_graph
from flightgraph.graph.model import Topic


class Alone:
    """The ROS parameter `scenario` or `vehicle` says what it is part of; by default an x500 or the boat."""

    def __init__(self, host: Host, name: str) -> None:
        self._host, self._ros = host, host.create_node(name)
        overrides = take_overrides(self._ros)
        with at(f"the ROS parameters of {name}"):
            self._graph = load_graph(overrides.pop("scenario", None) or default_scenario(name), overrides)
        node = self._graph.node(name)
        self._runner = BlockRunner(
            self._graph, node, self._connect, lockstep=False, subscribe=partial(ports.listen, host, self._ros)
        )
        self._outlet = Outlet(self._ros, self._graph, node)
        self._runner.instance.plan_listeners.append(self._outlet.show_plan)
        BlockParameters(
            self._ros,
            node.block.parameters,
            self._graph.values_of(node),
            partial(self._graph.checked_change, node.vehicle),
            lambda new: self._runner.obey(0, set_event(new)),
        )
        self._origin = time.monotonic()
        host.alarm = self._tick

    def _connect(self, topic: Topic, delayed: bool) -> Newest:
        return Newest(
            self._host, self._ros, ports.relative(topic.name, self._graph.namespace), topic, self._graph.tick_hz
        )

    def _tick(self) -> float:
        """Fires if a tick is due, skipping any that were missed, and gives the time until the next."""
        runner, tick_hz = self._runner, self._graph.tick_hz
        now = int((time.monotonic() - self._origin) * tick_hz)
        if now >= runner.tick:
            runner.tick = now - now % runner.node.period
            self._outlet.fire(runner)
        return runner.tick / tick_hz - (time.monotonic() - self._origin)
