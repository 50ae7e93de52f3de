"""The grade follows from the results, and from nothing else."""

import json
import re
import subprocess
import sys
import tarfile

import pytest
from helpers.flights import ROOT

from flight_core.scalar import clip
from verification import __main__ as command
from verification import evidence, ledger, mutation, stages
from verification.evidence import MET, NOT_MET, SKIPPED, Result
from verification.requirements import REQUIREMENTS, SCORECARD
from verification.survivors import EXPLAINED

STUDIES = "stamp parameters motor_step frequency_response linearisation operating_map convergence stability"
SHEET = dict.fromkeys(f"passed {STUDIES} numeric_types step_cost sensitivity uncertainty".split(), True)
NUMBERS = {
    "coverage": {"totals": {"covered_lines": 95, "num_statements": 100, "covered_branches": 9, "num_branches": 10}},
    "mutation": {"score": 0.8, "mutants": 10, "survivors": {"a": "why", "b": "why"}, "unexplained": []},
    "fuzz": {"step": {"clean": True, "inputs": 1000}},
    "datasheet": {"rp1": SHEET},
    "oldest": {"Python": "3.10"},
    "jazzy": {"Python": "3.12"},
}


def perfect():
    def passes(stage):
        return {f"test/{each.file}::test_{each.names}".replace("*", "_"): MET for each in stages.wanted(stage)}

    return {stage: Result(passes(stage), NUMBERS.get(stage, {})) for stage in stages.STAGES}


def with_test(stage, name, status):
    return perfect() | {stage: perfect()[stage]._replace(tests={**perfect()[stage].tests, name: status})}


def with_numbers(stage, numbers):
    return perfect() | {stage: Result(numbers=numbers)}


def test_everything_passing_earns_a_and_says_what_the_top_grade_lacks():
    text = ledger.verdict_text(ledger.ledger(perfect()))
    assert text.startswith("Grade: A\n")
    assert "L5 (no evidence)" in text.partition("Grade A+ lacks:")[2]
    assert "T3: Every block as plain Python" in text


@pytest.mark.parametrize(
    ("results", "grade", "words"),
    [
        (with_test("tests", "test/verification/test_other_simulators.py::test_x", SKIPPED), "B", "V6 (skipped)"),
        (with_test("tests", "test/verification/test_order.py::test_every_group[x]", NOT_MET), "C", "V2 (not met)"),
        (with_test("jazzy", "test/quad_plant/test_esc.py::test_x", NOT_MET), "none", "T2 (not met)"),
        (perfect() | {"oldest": Result(problem="no such Python")}, "none", "no such Python"),
        (perfect() | {"strict": Result()}, "C", "T3 (no evidence)"),
        ({stage: each for stage, each in perfect().items() if stage != "fuzz"}, "B", "T5 (not run)"),
        (with_numbers("fuzz", {"step": {"clean": False, "inputs": 1000}}), "B", "a finding"),
        (with_numbers("fuzz", {"step": {"clean": True, "inputs": 3}}), "B", "too few inputs"),
        (with_numbers("coverage", {}), "B", "stage `coverage` failed"),
        (with_numbers("coverage", {"totals": NUMBERS["coverage"]["totals"] | {"covered_lines": 94}}), "B", "94.0%"),
        (with_numbers("datasheet", {"rp1": SHEET, "x500": {}}), "none", "P1 (not met)"),
        (with_numbers("datasheet", {"rp1": SHEET | {"uncertainty": {}}}), "A", "C5b (not met)"),
        (with_numbers("mutation", NUMBERS["mutation"] | {"unexplained": ["a"]}), "A", "T7 (not met)"),
    ],
)
def test_whatever_is_skipped_failed_or_missing_shows_and_lowers_the_grade(results, grade, words):
    entries = ledger.ledger(results)
    assert ledger.grade(entries) == grade
    assert words in ledger.verdict_text(entries)


def test_a_score_counts_its_steps_in_order():
    assert ledger.scores(ledger.ledger(perfect()))["Verification"] == 3
    assert ledger.scores(ledger.ledger(perfect() | {"long": Result()}))["Verification"] == 1
    assert {name for steps in SCORECARD.values() for step in steps for name in step} <= {r.id for r in REQUIREMENTS}


def test_pytests_own_report_is_read_with_its_skips_and_errors(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\n"
        "def test_good(): pass\n"
        "def test_bad(): assert False\n"
        "def test_absent(): pytest.skip()\n"
        "def test_broken(no_such_fixture): pass\n"
    )
    (tmp_path / "test_b.py").write_text("import pytest\npytest.importorskip('no_such_package')\n")
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=junit.xml"], cwd=tmp_path, capture_output=True)
    expected = {"good": MET, "bad": NOT_MET, "absent": SKIPPED, "broken": NOT_MET}
    expected = {f"test_a.py::test_{name}": status for name, status in expected.items()}
    assert evidence.read_junit(tmp_path / "junit.xml") == expected | {"test_b.py::test_": SKIPPED}


def test_the_bundle_holds_the_ledger_and_the_scorecard(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(command, "STAGES", {name: lambda job: perfect()[job.name] for name in stages.STAGES})
    assert command.build(tmp_path / "all", [], 1) == 0
    assert command.build(tmp_path / "some", ["tests"], 1) == 1
    assert re.findall("Grade: (.*)", capsys.readouterr().out) == ["A", "none"]
    assert json.loads((tmp_path / "some/summary.json").read_bytes())["requirements"]["T6"] == "not run"
    with tarfile.open(next(tmp_path.glob("all-v*.tar.gz"))) as bundle:
        assert {"all/ledger.md", "all/scorecard.md", "all/coverage"} <= set(bundle.getnames())


def test_each_piece_of_evidence_names_a_test_that_exists():
    for each in (each for stage in stages.STAGES for each in stages.wanted(stage)):
        paths = [path for path in ROOT.glob(f"test/{each.file}") if path.is_file()]
        names = [name for path in paths for name in re.findall(r"def (test_\w+)", path.read_text(encoding="utf-8"))]
        whatever_the_parameter = each._replace(names=re.sub(r"(?<=\w)\*.*", "", each.names))
        assert any(whatever_the_parameter.matches(f"test/{each.file}::{name}") for name in names), each


def test_the_manual_lists_every_requirement():
    manual = (ROOT / "docs/verification.md").read_text(encoding="utf-8")
    assert [each.id for each in REQUIREMENTS if f"| {each.id} | {each.grade} | {each.claim} |" not in manual] == []


def test_a_mutant_differs_in_one_place_and_no_explanation_is_stale():
    found = {mutant.name: mutant.code for mutant in mutation.mutants_of(clip)}
    flipped = type(clip)(found["scalar.clip: x > high → x < high"], clip.__globals__)
    assert [flipped(x, 0.0, 1.0) for x in (-1.0, 0.5, 2.0)] == [0.0, 1.0, 2.0]
    assert set(EXPLAINED) <= {mutant.name for each in mutation.kernels() for mutant in mutation.mutants_of(each)}
