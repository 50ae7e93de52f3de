"""The scenario that a node run alone is part of, unless its user names one."""

from typing import Any

from flightgraph.features.catalog import CATALOG
from flightgraph.graph.wire import Wire
from flightgraph.scenario.world import MAX_DURATION_S


def default_scenario(node: str) -> dict[str, Any]:
    """Return that of the first feature that has the node. Every scenario has a gateway."""
    owners = (x for x in CATALOG.features if any(isinstance(row, Wire) and row.block.name == node for row in x.wires))
    return {**next(owners, CATALOG.features[0]).alone, "open_ended": True, "duration": MAX_DURATION_S}
