"""Rules as part of a flight: the scenario key, the demo, replay, slots on disk, fleets and users' own."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.flights import ROOT, assert_same_flight
from helpers.rules import do, grounded, happened, only, place, sample, sticks

import flightgraph
from flight_core.errors import BrokenRunError, InputError
from flight_core.piloting import LANDED
from flight_core.radio import NO_RADIO, Radio
from flight_core.table import same_bits
from flight_core.transmitters import radio_of
from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.base.document import parse
from flightgraph.features.catalog import load_graph
from flightgraph.features.rules import files
from flightgraph.report import write_report
from flightgraph.testing import assert_replays

SHORT = {"vehicle": "x500", "duration": 0.2}


def fired(run):
    return [dict(event.values)["action"] for _, event in happened(run, "fired")]


def test_the_demo_arms_flies_holds_changes_layout_and_lands_without_a_radio(tmp_path):
    run = fly("behaviors_demo")
    story = ["actor.motors(on)", "nav.store.and.position.hold(on)", "ctrl.set.hw.hal(quad)", "ctrl.descend(10)"]
    assert [action for action in fired(run) if action in story] == story
    assert run.holds("ground_truth/odom:position.z", band=(3.3, 3.9), by=7, until=18.5)
    assert place(run, 13).y == pytest.approx(place(run, 9).y, abs=0.2)
    assert place(run, 18).y - place(run, 13).y == pytest.approx(place(run, 18).x - place(run, 13).x, abs=0.3)
    assert run.holds("ground_truth/odom:position.z", band=(0, 0), by=26)
    assert run.holds("esc/rotors:front_left", band=(0, 0), by=26)
    assert run.outcome == "completed"

    write_report(run, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<td>18.50</td><td>rule 07</td><td>while.rc.signal.lost(25) =&gt; ctrl.descend(10). Why: the signal" in page
    assert all(f"<h2>{title}</h2>" in page for title in ("Radio", "Servos, lights and sound", "GPS track and photos"))


@pytest.mark.long
def test_the_demo_lands_a_racer_too():
    run = fly("behaviors_demo", vehicle="rp1")
    assert run.holds("ground_truth/odom:position.z", band=(3.3, 4.5), by=7, until=18.5)
    assert run.holds("esc/rotors:front_left", band=(0, 0), by=28)


def test_without_the_rule_the_demo_stays_up():
    rules = [*files.read_lines(files.find("demo", Path())), "behavior delete 7"]
    assert fly("behaviors_demo", rules=rules).holds("ground_truth/odom:position.z", band=(3.3, 3.9), by=7, until=30)


def test_edits_in_mid_flight_take_effect_and_replay(tmp_path):
    edits = [
        {"at": 0.2, "console": "behavior add when.rc.pot.gt(1,0) param.add(MC_ROLL_P,1)"},
        sticks(0.4, pot1=1),
        {"at": 0.6, "console": "behavior delete 11"},
        sticks(0.7, pot1=-1),
        sticks(0.9, pot1=1),
        {"at": 1, "console": "behavior delete 11"},
    ]
    scenario = {
        "vehicle": "x500",
        "start": [0, 0, 3],
        "rules": "default",
        "duration": 1.2,
        "events": [sticks(0), *edits],
    }
    run = fly(scenario, out=tmp_path / "run")
    assert [dict(event.values) for _, event in happened(run, "set")] == [{"MC_ROLL_P": "5.7364"}]
    assert [event.level for _, event in happened(run, "reply")] == [0, 0, 1]
    assert_replays(tmp_path / "run")
    assert_same_flight(fly(scenario), fly(tmp_path / "run" / "scenario.yaml"))


def test_a_reset_lands_and_clears_variables_but_keeps_edits_and_slots():
    edits = {"at": 0, "console": "behavior add when.time(0.1) var.add(0,1)"}, do(0, "conf.store(1)")
    run = grounded(*edits, do(0, "actor.motors(on)"), {"at": 0.3, "reset": True}, do(0.5, "conf.load(1)"), duration=0.6)
    assert [sample(run, "behaviors/variables", time).var0 for time in (0.25, 0.35, 0.45)] == [1, 0, 1]
    assert sample(run, "pilot/status", 0.25).flight_state != sample(run, "pilot/status", 0.35).flight_state == LANDED
    assert not any(event.level for _, event in happened(run, "reply"))


def test_each_member_of_a_fleet_has_its_own_rules_and_radio():
    fleet = {"a": {"rules": only("when.rc.pot.gt(0,0) param.set(P.z,1)")}, "b": {"rules": "default"}, "c": {}}
    fleet = {name: own | {"start": [0, 3 * place, 0]} for place, (name, own) in enumerate(fleet.items())}
    run = fly(SHORT | {"fleet": fleet, "events": [sticks(0), {**sticks(0.05, pot0=1), "vehicle": "a"}]})
    assert [(event.name, event.vehicle) for _, event in run.events[:-1]] == [("fired", "a"), ("set", "a")]
    assert (sample(run, "b/rc/sticks", 0.2).pot0, "c/rc/sticks" in run.series) == (0, False)


def storing(folder, value):
    events = [{"at": 0, "console": f"set P.z {value}"}, do(0.05, "conf.store(3)")]
    return SHORT | {"rules": {"slots": str(folder)}, "events": events}


def test_a_slot_survives_a_restart_and_no_repeat_of_a_run_writes_it(tmp_path):
    slot = tmp_path / "new" / "slots" / "slot3.rules"
    fly(storing(slot.parent, 111), out=tmp_path / "first")
    loading = SHORT | {"rules": {"lines": [], "slots": str(slot.parent)}, "events": [do(0, "conf.load(3)")]}
    assert happened(fly(loading, out=tmp_path / "second"), "set")[0][1].values == (("P.z", "111"),)
    assert load_graph(SHORT | {"rules": str(slot)}).values[""]["P.z"] == 111

    fly(storing(slot.parent, 222))
    newest = slot.read_text()
    assert "set P.z 222\n" in newest
    assert_replays(tmp_path / "first")
    assert_replays(tmp_path / "second")
    fly(tmp_path / "first" / "scenario.yaml", out=tmp_path / "again")
    assert slot.read_text() == newest
    assert "set P.z 111\n" in (tmp_path / "again" / "slots" / "slot3.rules").read_text()


@pytest.mark.parametrize("step", ["os.fsync", "os.replace"])
def test_a_kill_in_mid_write_leaves_the_old_slot(tmp_path, step):
    files.write_atomically(slot := files.slot_file(tmp_path, 0), "set P.z 1\n")
    script = (
        f"import os, pathlib, sys; from flightgraph.features.rules import files\n"
        f"{step} = lambda *_: os.kill(os.getpid(), 9)\n"
        "pathlib.Path.replace = lambda *paths: os.replace(*paths)\n"
        "files.write_atomically(pathlib.Path(sys.argv[1]), 'set P.z 2\\n' * 9999)"
    )
    assert subprocess.run([sys.executable, "-c", script, slot], cwd=ROOT).returncode == -signal.SIGKILL
    assert len(os.listdir(tmp_path)) == 2  # noqa: PTH208
    assert files.read_slots(tmp_path) == {0: "set P.z 1\n"}


def test_a_slot_that_cannot_be_written_breaks_the_run(tmp_path):
    (tmp_path / "slot3.rules").mkdir()
    with pytest.raises(BrokenRunError, match="cannot store slot 3"):
        fly(storing(tmp_path, 5))


def test_a_files_settings_count_from_the_start_and_yield_to_params(tmp_path):
    path = tmp_path / "my.rules"
    path.write_bytes("\ufeff# Für mich\r\n\r\nSET\tp.z = 7\r\nset I.z 8\r\nset HW.HAL quadR\r\n".encode())
    values = load_graph(SHORT | {"rules": str(path), "params": {"I.z": 9}}).values[""]
    assert [values[name] for name in ("P.z", "I.z", "HW.HAL")] == [7, 9, 2]


@pytest.mark.parametrize(
    ("lines", "indices"),
    [
        (["behavior add when.time(1) ctrl.hh(on)"], range(12)),
        (["behavior delete 7"], [*range(7), 8, 9, 10]),
        (["set P.z 7"], range(11)),
        (["20 when.time(1) => ctrl.hh(on)"], [*range(11), 20]),
        (only("when.time(1) ctrl.hh(on)"), [0]),
        ([], []),
    ],
)
def test_rules_edit_the_default_ones_and_a_run_saves_the_same_table(lines, indices):
    graph = load_graph(SHORT | {"rules": lines})
    for node in (graph.node("behaviors"), load_graph(graph.document).node("behaviors")):
        assert [index for index, _ in node.block.initial(node.setup).table] == list(indices)


def test_an_offset_that_the_rules_set_places_the_follower():
    graph = load_graph(SHORT | {"follow": "parked", "rules": ["set FOLL_OFS_X 10"]})
    assert graph.scenario.crafts[0].scene.start == (0, 10, 4)


def test_a_sweep_flies_its_rules(tmp_path):
    summary = flightgraph.sweep("behaviors_demo", 2, out=tmp_path / "sweep")
    assert summary["outcomes"] == {"completed": 2} and summary["passed"]


def test_an_empty_file_is_pointed_out(tmp_path, capsys):
    (tmp_path / "my.rules").touch()
    load_graph(SHORT | {"rules": str(tmp_path / "my.rules")})
    assert "it is empty" in capsys.readouterr().err


def test_doubtful_rules_are_warned_of_before_the_flight(capsys):
    load_graph(SHORT | {"rules": only("var.gt(0,0) ctrl.hh(on)", "when.lead.lost(0) nav.land()")})
    first, second = capsys.readouterr().err.splitlines()
    assert "rule 00: it can never fire" in first and "rule 01: it needs a lead" in second


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rules": "missing.rules"}, "there is no rules file"),
        ({"rules": ["", "behavior add when.tim(1) ctrl.hh(on)"]}, "line 2: unknown condition"),
        ({"rules": ["set P.z 5000"]}, "line 1: P.z must be"),
        ({"rules": ["00 when.time(1) => ctrl.hh(on)"]}, "index 0 holds .* put `behavior clear` first"),
        ({"rules": ["save"]}, "needs a console"),
        ({"rules": {"file": "demo", "lines": []}}, "not both"),
        ({"rules": {"slots": __file__}}, "is not a folder"),
        ({"rules": {"plugins": "missing.py"}}, "there is no Python file"),
        ({"rules": {"stored": {0: ["frobnicate"]}}}, "slot 0 of rules: line 1"),
        ({"events": [sticks(1)]}, "add `rules: default`"),
        ({"rules": [], "events": [sticks(1, throtle=1)]}, "did you mean 'throttle'"),
        ({"rules": [], "events": [sticks(1, yaw=100)]}, "from -1 to 1"),
        ({"rules": ["set RC.ch.pot1 0"], "events": [sticks(1, pot1=1)]}, "RC.ch.pot1 is 0"),
        ({"rules": [], "events": [do(1, "nav.lnd()")]}, "events: at 1: unknown action"),
    ],
)
def test_bad_input_is_refused_before_the_flight(keys, message):
    with pytest.raises(InputError, match=message):
        load_graph(SHORT | keys)


def test_a_users_condition_and_action_fly_and_reading_the_run_does_not_import_them(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text((ROOT / "examples" / "my_behaviors.py").read_text())
    scenario = parse((ROOT / "examples" / "my_behaviors.yaml").read_text())
    fly(scenario, out=tmp_path / "run", params={"rules.plugins": str(plugin), "duration": 2.5})
    plugin.write_text("raise SystemExit")
    assert sample(flightgraph.load(tmp_path / "run"), "lights", 2.5).light11 == 127
    with pytest.raises(InputError, match="unknown condition"):
        load_graph(SHORT | {"rules": scenario["rules"]["lines"]})


def test_a_users_function_that_raises_is_named(tmp_path):
    source = "from ng_behaviors.vocabulary import action\n@action('my.fault', means='fail')\ndef fail(world): 1 / 0\n"
    (tmp_path / "mine.py").write_text(source)
    rules = {"plugins": str(tmp_path / "mine.py"), "lines": only("when.time(0) my.fault()")}
    with pytest.raises(BrokenRunError, match=r"rule 00, when\.time\(0\) => my\.fault\(\): ZeroDivisionError"):
        fly(SHORT | {"rules": rules})


def test_a_lost_radio_is_a_joy_without_axes_and_buttons_follow_the_axes():
    coding = codec(Radio)
    assert len(cdr.deserialize(coding.message_type, coding.encode(0, NO_RADIO)).axes) == 0
    radio = radio_of([0.1, -7.0, -0.0], [1, 0])
    assert same_bits(coding.decode(coding.encode(0, radio)), radio)
    assert same_bits(radio[1:6], (-1.0, 0.0, 1.0, -1.0, 0.0))


@pytest.mark.parametrize("page", ["behaviors.md", "piloting.md", "console.md"])
def test_the_manuals_scenarios_are_accepted(page):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert [load_graph(parse(example)).node("behaviors") for example in examples]
