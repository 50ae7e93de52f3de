"""Prints docs/reference.md from the declarations and the wiring. `make docs` runs it."""

from collections.abc import Iterable, Sequence
from typing import Any

from flight_core.table import leaves
from flightgraph import wiring
from flightgraph.build import load_graph
from flightgraph.graph import Graph, Node


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _number(value: Any) -> str:
    return ", ".join(f"{each:.4g}" for each in leaves(value))


def _picture(graph: Graph) -> str:
    edges: dict[tuple[str, str], bool] = {}
    for node in graph.nodes:
        for read in node.reads.values():
            edge = graph.topics[read.topic].producer, node.name
            edges[edge] = read.delayed and edges.get(edge, True)
    lines = [f"  {producer} {'-.->' if delayed else '-->'} {reader}" for (producer, reader), delayed in edges.items()]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def _node_row(node: Node) -> list[str]:
    rate = node.block.rate if isinstance(node.block.rate, tuple) else (node.block.rate,)
    reads = ", ".join(f"{port}: `{read.topic}`{' (delayed)' * read.delayed}" for port, read in node.reads.items())
    writes = ", ".join(f"{port}: `{topic}`" for port, topic in zip(node.block.output_ports, node.writes, strict=True))
    return [f"`{node.name}`", _code(map(str, rate)), reads, writes]


def reference() -> str:
    x500, rp1 = (load_graph("forest", {"vehicle": vehicle}) for vehicle in ("x500", "rp1"))
    topics = [
        [f"`{name}`", topic.codec.message_type.replace("/msg/", "/"), topic.frame, wiring.TOPICS[name][1]]
        for name, topic in x500.topics.items()
    ]
    parameters = [
        [
            f"`{name}`",
            each.unit,
            f"{each.low:g} to {each.high:g}",
            *(_number(value) for value in (each.default, x500.values[""][name], rp1.values[""][name])),
            each.meaning if each.live else f"{each.meaning}. Fixed in flight",
            next(node.name for node in x500.nodes if each in node.block.parameters),
        ]
        for name, each in x500.declared[""].items()
    ]
    sections = [
        "# Reference",
        "`make docs` writes this page from the wiring and the parameter declarations.",
        "## Graph",
        "The graph of `forest`. A dotted edge is delayed. Every node also reads `gateway/events`. "
        "`wind` runs only if there is wind, and `guidance: field` leaves out `route` and `safety`.",
        _picture(x500),
        "## Nodes",
        "Each is an executable of the same name. With several rates, it runs at their least common multiple.",
        _table(("Node", "Rate", "Inputs", "Outputs"), map(_node_row, x500.nodes)),
        "## Topics",
        _table(("Topic", "Message", "Frame", "Meaning"), topics),
        "## Parameters",
        "The default is PX4's where PX4 has the name. A vehicle's physics and calibrated gains replace many, "
        "so the values that fly `forest` stand beside it. The node is the first that has the parameter.",
        _table(("Name", "Unit", "Range", "Default", "x500", "rp1", "Meaning", "Node"), parameters),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
