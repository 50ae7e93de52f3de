"""The Python files that a run's scenario names, which nothing imports unless the user trusts the run."""

from flight_core.errors import InputError
from flightgraph.features.rules.rule_config import KEY as RULES
from flightgraph.scenario.model import Scenario


def code_files(scenario: Scenario) -> list[str]:
    """Return the files that building its graph would import. An `external` command is started only by a flight."""
    blocks = [plugin.file for craft in scenario.crafts for plugin in craft.plugins.values()]
    words = [file for craft in scenario.crafts if RULES in craft.extras for file in craft.extras[RULES].plugins]
    return list(dict.fromkeys(blocks + words))


def require_trust(scenario: Scenario, trust: bool) -> None:
    if not trust and (files := code_files(scenario)):
        raise InputError(
            f"{scenario.source} names Python code, which would run with your rights: {', '.join(map(repr, files))}; "
            "read it, and then give --trust (in a launch file, trust:=true). `diff`, `report` and `csv` need no code"
        )
