import math
import shutil

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import StoragePlugin

from flight_core.vector import Vec3
from flightgraph import InputError, fly, load
from flightgraph.bags import cdr, sqlite_file
from flightgraph.bags.codec import codec
from flightgraph.engines.playback import source
from flightgraph.engines.playback.source import Sample
from flightgraph.features.catalog import load_graph
from flightgraph.tools.replay.compare import Comparison
from flightgraph.tools.replay.regression import diff, replay

RATES = "setpoint/rates"


def at_half_second(message):
    return message.topic == RATES and message.log_time == 500_000_000


def test_a_fresh_run_replays_with_the_same_bits(flown, cli):
    status, text = cli("replay", flown)
    assert status == 0
    assert "bit for bit" in text and "tick 1200" in text


def test_mixed_rates_a_fleet_a_namespace_and_a_reset_replay(tmp_path):
    fleet = {"a": {"vehicle": "x500", "start": [0, 0, 2]}, "b": {"vehicle": "rp1", "start": [5, 0, 2]}}
    fly({"fleet": fleet, "namespace": "n", "duration": 0.3, "events": [{"at": 0.1, "reset": True}]}, out=tmp_path)
    assert replay(tmp_path).passed
    changed = replay(tmp_path, nodes=["b/attitude_controller"], params={"MC_ROLL_P": 1.0})
    assert list(changed.differences) == ["n/b/setpoint/rates"]


def test_a_changed_gain_is_named_and_its_commands_are_saved(flown, cli, tmp_path):
    status, text = cli("replay", flown, "--set", "MC_ROLL_P=5.9", "--out", tmp_path / "what_if")
    recorded, today = (load(run)[RATES].value for run in (flown, tmp_path / "what_if"))
    gain = yaml.safe_load((flown / "scenario.yaml").read_text())["params"]["MC_ROLL_P"]
    assert status == 1
    assert f"tick 0 (0.000000 s): node attitude_controller, topic {RATES}, field x" in text
    assert repr(float(recorded.x[0])) in text and repr(float(today.x[0])) in text
    assert f"121 of 121 samples differ; largest difference {np.abs(today.x - recorded.x).max():.3g}" in text
    assert today.x[0] == pytest.approx(recorded.x[0] * 5.9 / gain)
    assert "setpoint/wrench" not in text
    assert cli("replay", flown, "--out", tmp_path / "what_if")[0] == 2


def test_a_file_of_gains_replaces_those_that_the_run_states(flown, cli, tmp_path):
    (tmp_path / "gains.yaml").write_text("MC_ROLL_P: 5.9")
    by_file = cli("replay", flown, "--set", f"params_file={tmp_path / 'gains.yaml'}")
    assert by_file == cli("replay", flown, "--set", "MC_ROLL_P=5.9") and by_file[0] == 1


def test_a_vehicle_that_differs_in_its_constants_alone_is_replayed(flown):
    assert replay(flown, params={"vehicle": "x500"}).passed
    for lighter in ({"vehicle": {"base": "x500", "mass": 1.4}}, {"params": {"mass": 1.4}}, {"vehicle.mass": 1.4}):
        assert not replay(flown, params=lighter).passed


def test_a_run_whose_mission_is_now_refused_still_replays(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("flightgraph.graph.build._check_missions", lambda graph: None)
        fly("hover", mission=[{"follow": 0.2}], out=tmp_path)
    assert replay(tmp_path).passed


def test_every_differing_topic_is_reported_earliest_first(flown, rerecord):
    def spoil(messages):
        ticks = {"imu": 900, RATES: 300}
        for message in messages:
            if message.topic in ticks and message.log_time == ticks[message.topic] * 10**9 // 600:
                signal = load_graph(flown / "scenario.yaml").topics[message.topic].codec
                value = signal.decode(message.data)
                value = (
                    value._replace(y=7.0) if message.topic == RATES else value._replace(angular_velocity=Vec3(1, 2, 3))
                )
                message = message._replace(data=signal.encode(message.log_time, value))
            yield message

    found = diff(flown, rerecord(lambda messages: list(spoil(messages)))).differences.values()
    assert [(each.tick, each.topic, each.field, each.samples) for each in found] == [
        (300, RATES, "y", 1),
        (900, "imu", "angular_velocity.x", 1),
    ]


@pytest.mark.parametrize(
    ("a", "b", "tolerance", "same"),
    [
        (math.nan, -math.nan, 0, True),
        (0.0, -0.0, 0, False),
        (0.0, -0.0, 1e-9, True),
        (1.0, math.nextafter(1.0, 2.0), 0, False),
        (1.0, math.nan, 1e9, False),
        (math.inf, -math.inf, 1e9, False),
        (1.0, 1.5, 0.5, True),
        (1.0, 1.5, 0.49, False),
    ],
)
def test_what_counts_as_the_same(a, b, tolerance, same):
    comparison = Comparison(load_graph("hover"), [RATES], {"*": tolerance}, ("a", "b"))
    comparison.add(0, RATES, *(Sample(codec(Vec3).encode(0, Vec3(x, 0.0, 0.0)), codec(Vec3).decode) for x in (a, b)))
    assert comparison.passed == same


@pytest.mark.parametrize(
    ("tolerances", "status"),
    [
        (["setpoint/*:x=10"], 0),
        (["setpoint/*:y=10"], 1),
        (["10", f"/{RATES}=0"], 1),
        (["setpont/*=1"], 2),
        (["nan"], 2),
    ],
)
def test_tolerances_go_by_topic_and_field(flown, cli, tolerances, status):
    options = [f"--tolerance={each}" for each in tolerances]
    assert cli("replay", flown, "--node", "attitude_controller", "--set", "MC_ROLL_P=5.9", *options)[0] == status


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_bag_from_another_recorder_replays_whatever_its_padding(flown, rerecord, cli, storage):
    def pad(message):
        odometry = message.message_type == "nav_msgs/msg/Odometry"
        return (
            message._replace(data=message.data.replace(b"base_link\0\0\0", b"base_link\0\xaa\xaa"))
            if odometry
            else message
        )

    def pad_all(messages):
        padded = list(map(pad, messages))
        assert padded != messages
        return padded

    bag = rerecord(pad_all, storage)
    status, text = cli("replay", bag)
    assert status == 2 and "--scenario" in text
    assert cli("replay", bag, "--scenario", flown / "scenario.yaml")[0] == 0
    assert cli("diff", bag, flown)[0] == 0


def test_some_topics_suffice_for_one_node(flown, rerecord, cli):
    kept = ("gateway/events", "allocation/rotors", "esc/rotors")
    arguments = (
        rerecord(lambda messages: [m for m in messages if m.topic in kept]),
        "--scenario",
        flown / "scenario.yaml",
    )
    assert cli("replay", *arguments, "--node", "esc")[0] == 0
    status, text = cli("replay", *arguments, "--node", "allocation")
    assert status == 2 and "lacks /setpoint/wrench" in text


@pytest.mark.parametrize(
    ("edit", "status", "words"),
    [
        (lambda all: [], 2, "is empty"),
        (lambda all: [m for m in all if m.topic != RATES], 2, f"lacks /{RATES}"),
        (lambda all: [m for m in all if m.log_time > 10**8], 2, "must start at tick 0"),
        (lambda all: [m for m in all if m.log_time < 10**9], 1, "cut short"),
        (lambda all: [m for m in all if (m.topic, m.log_time) != (RATES, 2 * 10**9)], 1, "stops before tick 1200"),
        (lambda all: [m for m in all if not at_half_second(m)], 1, f"/{RATES} has a gap: tick 300"),
        (lambda all: all + [m for m in all if at_half_second(m)], 1, f"/{RATES} repeats a sample"),
        (lambda all: all + [m for m in all if m.topic == RATES][-1:], 1, "a sample too many"),
        (lambda all: [m._replace(data=m.data[:20]) if at_half_second(m) else m for m in all], 2, "is damaged"),
        (
            lambda all: [m._replace(message_type="std_msgs/msg/Empty") if m.topic == RATES else m for m in all],
            2,
            "Empty",
        ),
    ],
)
def test_a_flawed_recording_never_passes(flown, rerecord, cli, edit, status, words):
    bag = rerecord(edit)
    for command in (
        ("replay", bag, "--scenario", flown / "scenario.yaml"),
        ("diff", bag, bag, "--scenario", flown / "scenario.yaml"),
    ):
        result = cli(*command)
        assert result[0] == status and words in result[1]


def test_a_topic_that_stops_does_not_pull_the_rest_of_the_bag_into_memory(flown, rerecord, monkeypatch):
    bag = rerecord(lambda all: [m for m in all if m.topic != RATES or m.log_time < 10**8], StoragePlugin.SQLITE3)
    stamps, by_topic = [], source.Bag.by_topic

    def watched(*given):
        for batch in by_topic(*given):
            stamps.extend(cdr.stamp_of(messages[-1]) for messages in batch.values())
            yield batch

    monkeypatch.setattr(source, "_MOST_WAITING", 500)
    monkeypatch.setattr(source, "_STRETCH_MESSAGES", 100)
    monkeypatch.setattr(sqlite_file, "_BATCH_BYTES", 10_000)
    monkeypatch.setattr(source.Bag, "by_topic", watched)
    assert f"/{RATES} stops" in str(replay(bag, scenario=flown / "scenario.yaml"))
    assert max(stamps) < 10**9


def test_an_external_node_is_taken_as_recorded(flown, cli, tmp_path):
    run = shutil.copytree(flown, tmp_path / "run")
    document = yaml.safe_load((run / "scenario.yaml").read_text())
    (run / "scenario.yaml").write_text(yaml.safe_dump({**document, "external": ["rate_controller"]}))
    status, text = cli("replay", run, "--set", "MC_ROLLRATE_P=0.01")
    assert status == 0 and "rate_controller (external)" in text
    assert cli("replay", flown, "--set", "MC_ROLLRATE_P=0.01")[0] == 1
    assert cli("replay", run, "--node", "rate_controller")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--node", "atitude_controller"], "did you mean 'attitude_controller'"),
        (["--node", "gateway"], "taken as given"),
        (["--set", "events=[{at: 0.5, kill: true}]"], "they are taken as recorded"),
        (["--scenario", "course", "--set", "events=[]"], "they are taken as recorded"),
        (["--set", "position_hz=30"], "another rate"),
        (["--tolerance", "odom=lots"], "expected a number"),
    ],
)
def test_bad_options_are_refused(flown, cli, arguments, words):
    status, text = cli("replay", flown, *arguments)
    assert status == 2 and words in text


def test_the_values_of_a_new_vehicle_count_in_a_replay(flown, cli):
    status, text = cli("replay", flown, "--set", "vehicle={base: x500, params: {mc_roll_p: 3}}")
    assert status == 1 and "node attitude_controller" in text


def test_a_real_foreign_bag_is_refused(data, cli):
    status, text = cli("replay", data / "files" / "nav2_turtlebot.mcap", "--scenario", "hover")
    assert status == 2 and "lacks /gateway/events" in text


def test_diff_tells_seeds_lengths_and_graphs_apart(flown, cli, tmp_path):
    for name, keys in {"a": {}, "again": {}, "seed": {"seed": 1}, "longer": {"duration": 0.4}}.items():
        fly("hover", out=tmp_path / name, **{"duration": 0.2, **keys})
    assert cli("diff", tmp_path / "a", tmp_path / "again")[0] == 0
    status, text = cli("diff", tmp_path / "a", tmp_path / "seed")
    assert status == 1 and "tick 0 (0.000000 s): node imu, topic imu" in text
    status, text = cli("diff", tmp_path / "longer", tmp_path / "a", "--node", "plant")
    assert status == 1 and f"{tmp_path / 'a'} ends before tick 130" in text
    assert cli("diff", tmp_path / "a", flown)[0] == 2
    assert cli("diff", tmp_path / "a", tmp_path / "absent")[0] == 2


def test_what_a_replay_wrote_gets_no_verdict(flown, cli, tmp_path):
    assert cli("replay", flown, "--set", "MC_ROLLRATE_P=20", "--out", tmp_path)[0] == 1
    status, said = cli("report", tmp_path)
    assert status == 2 and "whose loop was open" in said
    status, said = cli("compare", flown, tmp_path)
    assert status == 2 and "whose loop was open" in said
    with pytest.raises(InputError, match=r"no summary\.json"):
        assert load(tmp_path).passed
