"""The record of behavior rules and flight by radio."""

from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.features.rules import rule_config, rule_nodes
from flightgraph.features.rules.rule_config import KEY
from flightgraph.features.rules.slot_writer import slot_writer
from flightgraph.features.rules.validation import validate
from flightgraph.graph.feature import Feature
from flightgraph.scenario.schema import Key

_KEY = Key(
    KEY,
    rule_config.TYPE,
    rule_config.build,
    rule_config.describe,
    sources=lambda rules, values: rules.settings,
    code=lambda rules: rules.plugins,
    without_code=lambda rules: rules._replace(lines=(), plugins=(), stored={}),
    short_for="file",
    files=(KEY, "plugins"),
    folders={"slots": "stored"},
)

RULES = Feature(
    name="rules",
    kind=QUADROTOR,
    keys=(_KEY,),
    wires=rule_nodes.WIRES,
    topics=rule_nodes.TOPICS,
    example="behaviors_demo",
    alone={**X500, KEY: "default"},
    check=validate,
    tap=slot_writer,
    needs_recording=lambda craft: bool(KEY in craft.extras and craft.extras[KEY].folder),
    panels=f"{__package__}.panels",
)
