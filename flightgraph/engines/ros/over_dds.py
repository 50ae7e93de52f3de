"""Drives one block's node from the messages that reach it over DDS."""

from flightgraph.engines.block_runner import BlockRunner, Inbox, inbox_for
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.newest import Newest
from flightgraph.graph.model import Topic
from flightgraph.graph.sampler import RAW


class OverDds:
    def __init__(self, block: BlockNode) -> None:
        self._block, graph, node = block, block.graph, block.node
        self._inboxes: dict[str, Inbox] = {}
        self.runner = BlockRunner(graph, node, self._connect, subscribe=block.listen)
        self._newest = [
            Newest(block.host, block.ros, block.local(name + RAW), graph.topics[name], graph.tick_hz)
            for name in (node.writes if node.sampled else ())
        ]
        block.drive(self.runner, self._pump, lambda topic: self._inboxes[topic].held)

    def _connect(self, topic: Topic, delayed: bool) -> Inbox:
        inbox = self._inboxes[topic.name] = inbox_for(topic, delayed, topic.codec.decode)
        self._block.read(topic, inbox.put, self._pump)
        return inbox

    def _pump(self) -> None:
        runner, block = self.runner, self._block
        while runner.ready():
            tick = runner.tick
            for gate in block.gates:
                if not gate(tick):
                    return
            if self._newest:
                runner.instance.outside = [each.take(tick) for each in self._newest]
            block.outlet.fire(runner)
