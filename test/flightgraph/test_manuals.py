"""The manuals' examples run, and their tables are complete."""

import re

import pytest
from flights import ROOT

from flight_core.faults import KINDS, TARGETS
from flight_core.status import OUTCOME
from flightgraph import fly
from flightgraph.build import load_graph
from flightgraph.scenario.document import parse
from flightgraph.scenario.load import KEYS
from flightgraph.scenario.vehicle import CONSTANTS


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def test_the_python_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python.md", "python")), {})


@pytest.mark.parametrize("page", ["scenarios.md", "plugging-in.md"])
def test_the_scenario_examples_are_accepted(page, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    for example in examples(page, "yaml"):
        load_graph(parse(example))


def test_every_key_fault_and_outcome_is_described():
    manual = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    options = [option.name for kind in KINDS.values() for option in kind.options]
    summary = fly("hover", duration=0.1, speed=100).summary
    names = [*KEYS, *CONSTANTS, *TARGETS, *KINDS, *options, *OUTCOME._fields[1:], *summary, *summary["pacing"]]
    assert [name for name in names if f"`{name}`" not in manual] == []
