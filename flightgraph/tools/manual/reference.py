"""Prints docs/reference.md from the declarations and the wiring. `make docs` runs it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from flight_core.table import leaves
from flightgraph.base import shipped
from flightgraph.features.catalog import CATALOG, load_graph
from flightgraph.graph.model import Graph, Node


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _number(value: Any) -> str:
    return value if isinstance(value, str) else ", ".join(f"{each:.4g}" for each in leaves(value))


def _picture(graph: Graph) -> str:
    edges: dict[tuple[str, str], bool] = {}
    for node in graph.nodes:
        for read in node.reads.values():
            edge = graph.topics[read.topic].producer, node.name
            edges[edge] = read.delayed and edges.get(edge, True)
    lines = [f"  {producer} {'-.->' if delayed else '-->'} {reader}" for (producer, reader), delayed in edges.items()]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def _node_row(nodes: Sequence[Node]) -> list[str]:
    """Return the table's row for one block, as the examples wire it."""
    first = nodes[0]
    rate = first.block.rate if isinstance(first.block.rate, tuple) else (first.block.rate,)
    reads = (
        f"{port}: `{read.topic}`{' (delayed)' * read.delayed}" for node in nodes for port, read in node.reads.items()
    )
    writes = (
        f"{port}: `{topic}`" for node in nodes for port, topic in zip(node.block.output_ports, node.writes, strict=True)
    )
    return [f"`{first.name}`", _code(map(str, rate)), *(", ".join(dict.fromkeys(ports)) for ports in (reads, writes))]


def _parameter_rows(name: str) -> tuple[list[str], list[list[str]]]:
    flown = {vehicle: load_graph({"vehicle": vehicle}) for vehicle in shipped.names("vehicle")}
    vehicles = [vehicle for vehicle, graph in flown.items() if graph.scenario.crafts[0].kind == name]
    values = [load_graph(CATALOG.of(name)[0].example, {"vehicle": vehicle}).values[""] for vehicle in vehicles]
    examples = (node.block for feature in CATALOG.of(name) for node in load_graph(feature.example).nodes)
    blocks = [*(wire.block for wire in CATALOG.wires[name]), *(each for each in examples if each.name != "behaviors")]
    rows = [
        [
            f"`{each.name}`",
            each.unit,
            f"{each.low:g} to {each.high:g}" if each.is_numeric else "[Airframes](airframes.md)",
            *map(_number, (each.default, *(own[each.name] for own in values))),
            each.meaning if each.live else f"{each.meaning}. Fixed in flight",
            next((block.name for block in blocks if each in block.parameters), "gateway"),
        ]
        for each in CATALOG.parameters[name].values()
    ]
    return ["Name", "Unit", "Range", "Default", *vehicles, "Meaning", "Node"], rows


def _sections(name: str) -> Iterator[str]:
    graphs = [load_graph(feature.example) for feature in CATALOG.of(name)]
    yield f"## {name.capitalize()}"
    for graph in graphs:
        yield from (f"### The graph of `{graph.name}`", _picture(graph))
    meanings = CATALOG.topics[name]
    nodes = [node for graph in graphs for node in graph.nodes]
    by_name = {node.name: [each for each in nodes if each.name == node.name] for node in nodes}
    yield from ("### Nodes", table(("Node", "Rate", "Inputs", "Outputs"), map(_node_row, by_name.values())))
    topics = {
        name: [f"`{name}`", topic.codec.message_type.replace("/msg/", "/"), topic.frame, meanings[name][1]]
        for graph in graphs
        for name, topic in graph.topics.items()
        if name in meanings
    }
    yield from ("### Topics", table(("Topic", "Message", "Frame", "Meaning"), topics.values()))
    yield from ("### Parameters", table(*_parameter_rows(name)))


def reference() -> str:
    sections = [
        "# Reference",
        "`make docs` writes this page from the wiring and the parameter declarations.",
        "- A scenario starts only the nodes that it uses: `wind` runs only if there is wind, and `guidance: field` "
        "leaves out `route` and `safety`.\n"
        "- A dotted edge is delayed. Every node also reads `gateway/events`.\n"
        "- Each node is an executable of the same name. With several rates, it runs at their least common multiple.\n"
        "- A parameter's default is PX4's where PX4 has the name. A vehicle's physics and calibrated gains replace "
        "many, so the values that each shipped vehicle flies with in the first scenario stand beside it. "
        "The node is the first that has the parameter.",
        *(section for name in CATALOG.kinds for section in _sections(name)),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
