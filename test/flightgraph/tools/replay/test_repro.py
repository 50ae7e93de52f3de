import json

import pytest

from flightgraph import fly

DIVERGENT = {"drag_quadratic": [1000, 1000, 1000]}
"""Valid, but in an updraught far too stiff for RK4."""


@pytest.fixture(scope="module")
def diverged(tmp_path_factory):
    return fly("hover", out=tmp_path_factory.mktemp("diverged"), wind={"mean": [0, 0, 20]}, params=DIVERGENT)


def edited(run, tmp_path, edit):
    document = json.loads((run.directory / "repro.json").read_text())
    edit(document)
    (tmp_path / "repro.json").write_text(json.dumps(document))
    return tmp_path / "repro.json"


def test_a_violation_is_named_and_its_step_re_executed(diverged, cli):
    repro = json.loads((diverged.directory / "repro.json").read_text())
    assert diverged.outcome == "invalid_state"
    assert repro["violation"] == "I4: the state is not finite" and repro["violation"] in diverged.summary["reason"]
    assert float.fromhex(repro["dt"]) == 1 / 120 and float.fromhex(repro["wind"]["z"]) == 20
    assert repro["tick"] == round(diverged["ground_truth/odom"].time[-2] * 600)
    status, text = cli("replay", diverged.directory / "repro.json")
    assert status == 1 and "VIOLATED: I4" in text and "the same bits" in text


def test_the_run_replays_and_a_new_report_keeps_its_outcome(diverged, cli):
    assert cli("replay", diverged.directory)[0] == 0
    cli("report", diverged.directory)
    assert json.loads((diverged.directory / "summary.json").read_text()) == diverged.summary


def test_the_step_is_valid_without_its_cause(diverged, cli, tmp_path):
    no_drag = dict.fromkeys("xyz", "0x0p+0")
    path = edited(diverged, tmp_path, lambda repro: repro["parameters"].update(drag_quadratic=no_drag))
    status, text = cli("replay", path)
    assert status == 0 and "other bits" in text


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda repro: repro["wind"].pop("y"), "wind.y must be a hex float"),
        (lambda repro: repro.update(dt=0.01), "dt must be a hex float"),
        (lambda repro: repro["parameters"].update(mass="0x0p+0"), "cannot be taken"),
        (lambda repro: repro.clear(), "`node` is missing"),
    ],
)
def test_a_bad_repro_file_is_refused(diverged, cli, tmp_path, edit, words):
    status, text = cli("replay", edited(diverged, tmp_path, edit))
    assert status == 2 and words in text and "repro.json" in text


def test_a_sound_flight_leaves_none(flown):
    assert not (flown / "repro.json").exists()
    assert json.loads((flown / "summary.json").read_text())["reason"].startswith("ran out of time")
