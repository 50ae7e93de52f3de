"""Before a flight: refuses rules, slots and console lines that could not work, and warns of doubtful ones."""

from contextlib import suppress

from flight_core.signals import Event
from flightgraph.base.document import at
from flightgraph.features.follow.lead_config import KEY as FOLLOW
from flightgraph.features.rules.rule_config import KEY
from flightgraph.features.rules.rule_nodes import firmware_of
from flightgraph.graph.model import Graph
from flightgraph.scenario.model import Craft
from ng_behaviors.configs import read_config
from ng_behaviors.language import Interpreter, typed_command
from ng_behaviors.rules import Table, TableError, parse_action
from ng_behaviors.settings import Settings


def interpreter_for(craft: Craft) -> tuple[Interpreter, list[str]]:
    """Return an interpreter on the vehicle's rules and parameters as they are at the start, and its warnings."""
    rules, firmware = craft.extras[KEY], firmware_of(craft)
    settings = Settings(firmware.declared, craft.parameters.values, firmware.check)
    with at(rules.source):
        config = read_config(rules.lines, firmware.vocabulary, settings)
    interpreter = Interpreter(firmware.vocabulary, config.table, settings)
    empty = not rules.settings and not any(map(str.strip, rules.lines))
    return interpreter, [*["it is empty, so the default rules apply"] * empty, *config.notes, *interpreter.warnings()]


def validate(graph: Graph, craft: Craft) -> list[str]:
    """Return the warnings. A run's rules get none, as they were warned about when it was flown."""
    if KEY not in craft.extras:
        return []
    rules, (start, warnings) = craft.extras[KEY], interpreter_for(craft)
    vocabulary, settings, declared = start.vocabulary, start.settings, start.settings.declared
    if FOLLOW not in craft.extras:
        leading = (index for index, rule in start.table if ".lead." in str(rule) or "nav.follow(on)" in str(rule))
        warnings += (f"rule {index:02}: it needs a lead, and the scenario has no `{FOLLOW}`" for index in leading)
    for slot, text in rules.stored.items():
        with at(f"slot {slot} of {rules.folder or KEY}"):
            read_config(text.splitlines(), vocabulary, settings)
    for time_s, request in graph.scenario.script:
        if isinstance(request, Event) and request.name == "console" and request.vehicle in ("", craft.name):
            trial = Interpreter(vocabulary, Table(), settings)
            trial.do = lambda text: str(parse_action(text, vocabulary, declared))
            with at(f"events: at {time_s:g}"), suppress(TableError):  # The table of that moment is not known yet.
                trial.execute(typed_command(request.message))
    return [] if rules.is_resolved else [f"Warning: {rules.source}: {warning}" for warning in warnings]
