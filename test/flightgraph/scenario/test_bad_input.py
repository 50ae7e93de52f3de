"""Bad input ends with status 2 and one message that names the file, the key and the cure. Nothing is written."""

from pathlib import Path

import pytest

from flightgraph.cli import main

X500 = "vehicle: x500\n"


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    """Flies with these arguments, and gives the message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        before = set(tmp_path.rglob("*"))
        assert main(["fly", *arguments]) == 2
        assert set(tmp_path.rglob("*")) == before
        out, message = capsys.readouterr()
        assert not out and message.count("\n") == 1 and len(message) < 2500
        return message

    return run


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("gaol: [1, 2, 3]", "unknown key 'gaol'; did you mean 'goal'?"),
        ("wind: {turbulance: 1}", "wind: unknown key 'turbulance'; did you mean 'turbulence'?"),
        ("params: {MC_ROL_P: 6}", "params: unknown parameter 'MC_ROL_P'; did you mean 'MC_ROLL_P'?"),
        ("params: {MC_ROLL_P: .nan}", "params: MC_ROLL_P must be a number from 0 to 30 1/s, not nan"),
        ("params: {MC_ROLL_P: true}", "MC_ROLL_P must be a number"),
        ("params: [MC_ROLL_P]", "params: expected lines of `key: value`"),
        ("duration: long", "duration must be a number from 0.05 to 86400 s, not 'long'"),
        ("duration: 1,5", "not '1,5'; write it like -1.5"),
        ("seed: '1'", "from 0 to 9223372036854775807, not '1'; write it like -1.5, with no quotes"),
        ("seed: 1.5", "seed must be a whole number"),
        ("start: [0, 0]", "start must be three numbers such as [1, 2, 3]"),
        ("start: [0, .inf, 1]", "start must be a number from"),
        ("start: [0, 0, -4]", "is below the ground; z is up"),
        ("goal: [9, 0, 1]\nbounds: [[-1, -1, 0], [5, 5, 5]]", "goal [9.0, 0.0, 1.0] is outside the bounds; move it"),
        ("goal: [1, 1, 1]\ngoals: []", "give only one of"),
        ("mission: [{land: false}]", "mission[0]: `land: false` does nothing"),
        ("obstacles: [{center: [1, 0, 0], radius: 0.6}]", "is inside obstacles[0], counting the vehicle's radius"),
        ("obstacles: [{center: [9, 0, 0]}]", "obstacles[0]: `radius` is missing; add it"),
        ("forest: {count: 9, region: [[0, 0, 0], [1, 1, 1]]}", "forest: the region has no room"),
        ("params: {mass: 3}", "it weighs 29.43 N, over 97 % of the 24 N that its rotors give; lower mass to 2.37 kg"),
        ("params: {SIM_MASS_SCALE: 1.4}", "lower mass to 1.69 kg"),
        ("params: {rate_hz: 70}", "(70) does not divide tick_hz (600); change one"),
        ("params: {physics_hz: 150}", "physics_hz (150) must be a multiple of 60"),
        ("params_file: none.yaml", "none.yaml: cannot be read: No such file or directory; check the path"),
        ("params_file: .", "cannot be read: Is a directory"),
        ("events: [{at: 1, set: {mass: 1}}]", "events: at 1: mass cannot change in flight"),
        ("events: [{at: 1, kill: true, vehicle: a}]", "events[0]: `vehicle` names a member of a `fleet`"),
        ("fleet: {a: {start: 3}}", "fleet: a: start must be three numbers"),
        ("fleet: {1st: }", "its name must be a ROS name"),
        ("faults: [{target: gyros, kind: off}]", "faults[0]: unknown target 'gyros'; did you mean 'gyro'?"),
        ("faults: [{target: imu, kind: stuk}]", "did you mean 'stuck'?"),
        ("faults: [{target: imu, kind: slow, delay: 1}]", "has no `delay`; it takes at, for, period"),
        ("faults: [{target: attitude, kind: wrong, scale: 2}]", "has no `scale`; it takes at, for, offset"),
        ("faults: [{target: imu, kind: delayed, delay: 1e9}]", "delay must be a number from 0.0001 to 2 s"),
        ("blocks: {mine: none.py}", "blocks: mine: there is no Python file"),
        ("external: [atitude_controller]", "external: unknown block 'atitude_controller'; did you mean"),
        ("format: 2", "upgrade flightgraph"),
        ("seed: 1\nseed: 2", "line 3: 'seed' is given twice; keep one"),
        ("wind:\n\tmean: 1", "line 3: not valid YAML"),
        ("seed: !!timestamp x", "line 2: YAML tags are not read"),
    ],
)
def test_a_mistake_in_a_scenario(refusal, lines, expected):
    Path("mine.yaml").write_text(X500 + lines)
    message = refusal("mine.yaml")
    assert message.startswith("flightgraph: mine.yaml: ") and expected in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "the file is empty; give it"),
        (b"# Only a comment\n", "the file is empty; give it"),
        (bytes(range(256)), "not readable as text; save it as UTF-8"),
        (b"- a list\n", "expected lines of `key: value`"),
    ],
)
@pytest.mark.parametrize("arguments", ["odd.yaml", "hover --set vehicle=odd.yaml", "hover --set params_file=odd.yaml"])
def test_a_file_that_is_no_mapping(refusal, arguments, content, expected):
    Path("odd.yaml").write_bytes(content)
    assert f"odd.yaml: {expected}" in refusal(*arguments.split())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("mass: 1\narm_length: 0.2", "`max_thrust` is missing; a vehicle needs mass, arm_length, max_thrust"),
        ("mass: 200\nlength: 7.9", "`length` is for a boat, and this is a quadrotor; remove it, or give `kind: boat`"),
        ("base: x500\nmas: 1", "unknown key 'mas'; did you mean 'mass'?"),
        ("base: x500\nmass: 2 kg", "mass must be a number from 0.001 to 1000 kg, not '2 kg'"),
        ("base: x500\nparams: {MC_ROLL_P: -1}", "MC_ROLL_P must be a number from 0 to 30"),
        ("base: quad.yaml", "does a vehicle name itself as its base?"),
    ],
)
def test_a_mistake_in_a_vehicle(refusal, content, expected):
    Path("quad.yaml").write_text(content)
    message = refusal("hover", "--set", "vehicle=quad.yaml")
    assert "quad.yaml: " in message and expected in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("MC_ROLL_P: .nan", "MC_ROLL_P must be a number"),
        ("a: {ros__parameters: {mass: 1}}\nb: {ros__parameters: {mass: 2}}", "mass has two values"),
    ],
)
def test_a_mistake_in_a_parameter_file(refusal, content, expected):
    Path("gains.yaml").write_text(content)
    assert f"gains.yaml: {expected}" in refusal("hover", "--set", "params_file=gains.yaml")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["none.yaml"], "there is no scenario file none.yaml; check the path"),
        (["cuorse"], "unknown scenario 'cuorse'; did you mean 'course'?"),
        (["."], ". is a folder; name a scenario file in it"),
        (["x" * 300], "unknown scenario"),
        (["~no_such_user/a.yaml"], "there is no scenario file"),
        (["hover", "--set", "vehicle=x50"], "unknown vehicle 'x50'; did you mean 'x500'?"),
        (["hover", "--set", "MC_ROLL_P"], "--set MC_ROLL_P: expected KEY=VALUE"),
        (["hover", "--set", "MC_ROLL_P="], "--set MC_ROLL_P=: expected KEY=VALUE"),
        (["hover", "--set", "MC_ROLL_P=fast"], "--set: MC_ROLL_P must be a number"),
        (["hover", "--set", "MC_ROL_P=6"], "--set: unknown parameter 'MC_ROL_P'; did you mean 'MC_ROLL_P'?"),
        (["hover", "--set", "duraton=6"], "did you mean 'duration'?"),
        (["hover", "--set", "goal=[1, 2"], "--set goal=[1, 2: line 2: not valid YAML"),
        (
            ["hover", "--set", "start.z=1"],
            "--set start.z: the list has no entry z; name one of its entries",
        ),
        (
            ["hover", "--set", "obstacles.0.radius=1"],
            "--set obstacles.0.radius: the list has no entry 0; name all",
        ),
        (["escort", "--set", "sea.period=2"], "only members have `sea`; set fleet.NAME.sea.period"),
        (["follow_forest", "--set", "follow.link.loss=0.5"], "set fleet.NAME.follow.link.loss"),
        (["follow_forest", "--set", "fleet.folower.params.FOLL_OFS_Y=-8"], "did you mean 'follower'?"),
        (["hover", "--set", "mission=[{follow: 5}]"], "mission: follow needs the key `follow`"),
        (["hover", "--set", "mission=[{track: 5}]"], "mission: track needs the key `trajectory`"),
        (["hover", "--set", "wind" + ".mean" * 5000 + "=1"], "wind: mean must be three numbers"),
        (["hover", "--seed", "-1"], "seed must be a whole number from 0"),
        (["hover", "--speed", "nan"], "speed must be a number"),
        (["hover", "--engine", "rso"], "did you mean 'ros'?"),
    ],
)
def test_a_mistake_on_the_command_line(refusal, arguments, expected):
    assert expected in refusal(*arguments)


def test_a_name_without_its_ending_is_pointed_to_the_file(refusal):
    Path("mine.yaml").write_text(X500)
    assert "did you mean mine.yaml?" in refusal("mine")


def test_an_override_that_no_member_would_take_is_refused(refusal):
    Path("mine.yaml").write_text(X500 + "fleet: {a: {goal: [1, 1, 1]}, b: {Mission: [land]}}")
    assert "each member has its own; set fleet.NAME.goal" in refusal("mine.yaml", "--set", "goal=[2, 2, 2]")


@pytest.mark.parametrize("out", ["old", "old/summary.json"])
def test_an_existing_out_is_never_overwritten(refusal, out):
    Path("old").mkdir()
    Path("old/summary.json").write_text("kept")
    assert f"{out} exists and is not an empty folder" in refusal("hover", "--engine", "direct", "--out", out)
    assert Path("old/summary.json").read_text() == "kept"
