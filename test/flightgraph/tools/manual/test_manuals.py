"""The manuals' examples run, and their tables are complete."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.flights import ROOT, needs_ros

from flight_core.faults import KINDS, TARGETS
from flight_core.status import OUTCOME
from flightgraph import fly
from flightgraph.base.document import parse
from flightgraph.features.catalog import CATALOG, load_graph
from flightgraph.features.multirotor.derivation import CONSTANTS
from flightgraph.tools.manual.reference import reference


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def test_the_python_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python.md", "python")), {})


@needs_ros
def test_the_tutorials_commands_run_in_order(tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for script in examples("tutorial.md", "sh"):
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == int("Exits with 1" in script), script + done.stdout + done.stderr


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}

    broken = []
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", ["scenarios.md", "verdicts.md", "plugging-in.md", "airframes.md", "estimator.md"])
def test_the_scenario_examples_are_accepted(page, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    for example in examples(page, "yaml"):
        load_graph(parse(example))


def test_every_key_fault_and_outcome_is_described():
    manual = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("scenarios.md", "verdicts.md"))
    options = [option.name for kind in KINDS.values() for option in kind.options]
    summary = fly("hover", duration=0.1, speed=100).summary
    names = [*CATALOG.keys, *CONSTANTS, *TARGETS, *KINDS, *options, *OUTCOME._fields[1:], *summary, *summary["pacing"]]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_the_reference_page_is_current():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference(), "run `make docs`"
