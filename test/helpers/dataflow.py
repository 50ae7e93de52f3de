"""A flight by the rules of lockstep alone: each block has its own queues, as over DDS."""

from flightgraph.engines.block_runner import BlockRunner, inbox_for


def ticks(graph, requests=()):
    """Yield each tick with its samples by topic, up to the end of the flight."""
    readers = {name: [] for name in graph.topics}

    def connect(topic, delayed):
        readers[topic.name].append(inbox := inbox_for(topic, delayed))
        return inbox

    runners = {node: BlockRunner(graph, node, connect) for node in graph.nodes}
    runners[graph.gateway].instance.outside += requests
    for tick, nodes in graph.schedule():
        samples = {}
        for node in nodes:
            assert runners[node].ready()
            for name, sample in zip(node.writes, runners[node].fire(), strict=True):
                samples[name] = sample
                for inbox in readers[name]:
                    inbox.put(sample)
        yield tick, samples
        if runners[graph.gateway].finished:
            return
