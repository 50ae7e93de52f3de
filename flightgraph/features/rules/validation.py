"""Before a flight: refuses rules, slots and console lines that could not work, and warns of doubtful ones."""

import sys
from collections.abc import Iterable
from contextlib import suppress

from flight_core.signals import Event
from flightgraph.base.document import at
from flightgraph.features.follow.lead_config import KEY as FOLLOW
from flightgraph.features.rules.rule_config import KEY, Rules
from flightgraph.features.rules.rule_nodes import firmware_of
from flightgraph.graph.model import Graph
from flightgraph.scenario.model import Craft
from ng_behaviors.configs import read_config
from ng_behaviors.language import Interpreter, typed_command
from ng_behaviors.rules import Table, TableError, parse_action
from ng_behaviors.settings import Settings


def warn(rules: Rules, warnings: Iterable[str]) -> None:
    """A resolved scenario was warned about when it was made."""
    for warning in () if rules.is_resolved else warnings:
        print(f"Warning: {rules.source}: {warning}", file=sys.stderr)


def interpreter_for(graph: Graph, craft: Craft) -> Interpreter:
    """On the vehicle's rules and parameters as they are at the start."""
    rules, declared = craft.extras[KEY], graph.declared[craft.name]
    firmware = firmware_of(rules, declared)
    settings = Settings(declared, graph.values[craft.name], firmware.check)
    with at(rules.source):
        config = read_config(rules.lines, firmware.vocabulary, settings)
    interpreter = Interpreter(firmware.vocabulary, config.table, settings)
    empty = not rules.given and not any(map(str.strip, rules.lines))
    warn(rules, ["it is empty, so the default rules apply"] * empty)
    warn(rules, [*config.notes, *interpreter.warnings()])
    return interpreter


def _vet(graph: Graph, craft: Craft) -> None:
    rules, start = craft.extras[KEY], interpreter_for(graph, craft)
    vocabulary, settings, declared = start.vocabulary, start.settings, start.settings.declared
    if FOLLOW not in craft.extras:
        leading = (index for index, rule in start.table if ".lead." in str(rule) or "nav.follow(on)" in str(rule))
        warn(rules, (f"rule {index:02}: it needs a lead, and the scenario has no `{FOLLOW}`" for index in leading))
    for slot, text in rules.stored.items():
        with at(f"slot {slot} of {rules.folder or KEY}"):
            read_config(text.splitlines(), vocabulary, settings)
    for time_s, request in graph.scenario.script:
        if isinstance(request, Event) and request.name == "console" and request.vehicle in ("", craft.name):
            trial = Interpreter(vocabulary, Table(), settings)
            trial.do = lambda text: str(parse_action(text, vocabulary, declared))
            with at(f"events: at {time_s:g}"), suppress(TableError):  # The table of that moment is not known yet.
                trial.execute(typed_command(request.message))


def vet(graph: Graph) -> None:
    for craft in graph.scenario.crafts:
        if KEY in craft.extras:
            with at(graph.scenario.source):
                _vet(graph, craft)
