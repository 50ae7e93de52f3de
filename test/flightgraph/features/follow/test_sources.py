"""Tracks, paths, the link, and the scenario key that names them."""

import math

import numpy as np
import pytest
from helpers.follow import follow_target, global_position, gpx, tlog
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink.dialects.v20 import common

from drone_control.follow.leads import course, link, track
from flight_core.block import Setup
from flight_core.errors import InputError
from flight_core.quaternion import yaw_of
from flight_core.scene import Scene
from flight_core.signals import world_velocity
from flight_core.table import stack
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph

WALK = [(at, 2.0 * at, -1.0 * at, 0.5 * at) for at in range(5)]
DT = 0.02


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def following(entry, **keys):
    return load_graph({"vehicle": "x500", "follow": entry, **keys}).scenario.crafts[0].extras["follow"]


def read(tmp_path, name, content, params=None, **keys):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return following({"lead": name, **keys}, params=params)


def played(block, count, inputs):
    setup = Setup({}, DT, Scene(duration_s=count * DT))
    params, state, samples = block.configure(setup), block.initial(setup), []
    for tick in range(count):
        state, (sample,) = block.step(params, state, inputs(tick))
        samples.append(sample)
    return samples


def true_states(entry, seconds):
    return played(course.lead_block(following(entry).course), round(seconds / DT), lambda tick: None)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: "\n  " + text,
        lambda text: text.replace("T10:", "T12:").replace("Z<", ".000+02:00<"),
        lambda text: text.replace("Z<", "<").replace("1/1", "1/0"),
        lambda text: text.replace("</trkpt>", "<extensions><time>x</time></extensions></trkpt></trkseg><trkseg>"),
        lambda text: text.replace(
            "<trkseg>", '<trkseg><trkpt lat="0" lon="0"><time>2024-05-01T09:00:00Z</time></trkpt>'
        ),
        lambda text: text.replace("<ele>401.0</ele>", ""),
        lambda text: gpx([WALK[3], *WALK]),
    ],
)
def test_a_gpx_track_reads_alike_however_it_was_saved(tmp_path, saved):
    source = read(tmp_path, "walk.GPX", saved(gpx(WALK))).source
    assert pytest.approx(np.array(WALK), abs=1e-3) == np.array(source.track[:4]).T


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.gpx", "", "not valid XML"),
        ("a.gpx", gpx(WALK)[:-30], "not valid XML"),
        ("a.gpx", gpx(WALK).replace("time>", "name>"), "none of its 5 track points has a time"),
        ("a.gpx", gpx(WALK).replace('lat="47.', 'lat="47,'), "track point 1: lat must be written as"),
        ("a.gpx", gpx(WALK).replace("2024-05-01", "01/05/2024"), "time must be written as"),
        ("a.gpx", gpx(WALK[:1]), "needs 2"),
        ("a.gpx", gpx([*WALK, (9, 2e5, 0, 0)]), "the fix 9 s in is over 100 km from the first"),
        ("a.gpx", "<a>" * 60, "nested"),
        ("a.gpx", "<trkpt>" + "<a/>" * 101, "over 100 elements"),
        ("a.tlog", b"".join(global_position(at, at, 0, ned=(0, at % 7, 0)) for at in range(20)), "lack the times"),
        ("a.tlog", b"", "no GLOBAL_POSITION_INT"),
        ("a.tlog", np.random.default_rng(0).bytes(20_000), "no GLOBAL_POSITION_INT"),
        ("a.tlog", tlog([(at, global_position(1, 0, 0, has_fix=False)) for at in range(9)]), "with a GPS fix"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_track_is_refused_with_its_cause(tmp_path, name, content, expected):
    with pytest.raises(InputError, match=f"{name}: .*{expected}"):
        read(tmp_path, name, content)


def test_a_part_of_a_track_starts_at_its_own_first_fix_and_may_be_moved(tmp_path):
    lead = read(tmp_path, "a.gpx", gpx(WALK), at=[10, 0, 1], **{"from": 1.5, "to": 3})
    assert lead.course.poses[:, :3] == pytest.approx(np.array([[10, 0, 1], [12, -1, 1.5]]), abs=1e-3)


def test_a_log_keeps_its_stamps_and_delays_and_is_one_senders(tmp_path):
    """MAVLink 1 then 2, an empty fix, a late and an overtaken one, a reboot, and half a message at the end."""
    stamps = {0: 50_000, 1: 51_000, 2.6: 52_000, 3: 53_000, 3.5: 52_500, 20: 1000, 21: 2000, 22: 3000}
    packets = [(-1, global_position(49_000, 0, 0, has_fix=False, version=1))]
    for row, (at, ms) in enumerate(stamps.items()):
        packets += [(at, global_position(ms, 5 + row, 0, sysid=4)), (at, global_position(ms, 0, 9 * row, sysid=8))]
    log = tlog(packets)[:-5]
    lead = read(tmp_path, "a.tlog", log)
    assert lead.sysid == 4
    assert lead.log.stamp_s * 1000 == pytest.approx(list(stamps.values()))
    assert lead.log.arrival_s == pytest.approx(list(stamps))
    assert lead.course.time_s == pytest.approx([0, 1, 2, 3, 21, 22])
    assert lead.course.poses[:, 0] == pytest.approx([0, 1, 2, 3, 6, 7], abs=0.01)
    assert read(tmp_path, "a.tlog", log, {"FOLL_SYSID": 8}).log.y[2] == pytest.approx(18, abs=0.01)
    with pytest.raises(InputError, match=r"no fix from system 5; .* \[4, 8\]"):
        read(tmp_path, "a.tlog", log, {"FOLL_SYSID": 5})


STRAIGHT = tlog([(at, global_position(1000 + 1000 * at, at, 0)) for at in range(9)])
RECORD = len(STRAIGHT) // 9


@pytest.mark.parametrize(
    ("log", "lost"),
    [
        (STRAIGHT[5:], [0]),
        (STRAIGHT[: 4 * RECORD + 1] + b"\x7f" + STRAIGHT[4 * RECORD + 2 :], [4]),
        (STRAIGHT[: 4 * RECORD + 20] + STRAIGHT[5 * RECORD :], [4]),
        (STRAIGHT[: 4 * RECORD] + bytes(501) + STRAIGHT[4 * RECORD :], []),
    ],
    ids=["cut at the start", "a wrong time", "half a message", "zeros"],
)
def test_damage_to_a_log_loses_only_the_fixes_that_it_touches(tmp_path, log, lost):
    kept = np.delete(np.arange(9), lost)
    fixes = read(tmp_path, "a.tlog", log).log
    assert np.array([fixes.arrival_s, fixes.x]) == pytest.approx(np.array([kept - kept[0]] * 2), abs=0.01)


@pytest.mark.parametrize("packet", [global_position(1, 0, 0), follow_target(1, 0, 0, 5, has=1)], ids=["GPI", "target"])
@pytest.mark.parametrize("form", ["1", "2", "signed"])
def test_a_log_may_have_either_message_in_any_framing(tmp_path, packet, form):
    sender = common.MAVLink(None, srcSystem=3)
    sender.signing.secret_key, sender.signing.sign_outgoing = bytes(32), form == "signed"
    message, packets = common.MAVLink(None).decode(bytearray(packet)), []
    for at in range(3):
        message.time_boot_ms = message.timestamp = 1000 + 1000 * at
        packets.append((at, message.pack(sender, force_mavlink1=form == "1")))
    assert read(tmp_path, "a.tlog", tlog(packets)).log.stamp_s == pytest.approx([1, 2, 3])


@pytest.mark.parametrize(("name", "megabytes"), [("a.gpx", 100), ("a.tlog", 1000)])
def test_an_oversized_track_is_refused_unread(tmp_path, name, megabytes):
    with (tmp_path / name).open("wb") as file:
        file.truncate(megabytes * 10**6 + 1)
    with pytest.raises(InputError, match=f"at most {megabytes:,} MB"):
        following(name)


@settings(max_examples=30)
@given(st.lists(st.one_of(st.floats(-1e9, 1e9), st.just(math.nan)), min_size=21, max_size=21))
def test_a_packed_track_comes_back_with_the_same_bits(numbers):
    path = [[0.0, 0.4, 7.0], [0.0, -3.21, 9e4], [0.0, 1.0, 2.0], [-1.5, 0.0, 1.5]]
    rounded = track.part(track.Track(*np.array(path), *np.reshape(numbers, (7, 3))), 0.0, 9.0)
    assert np.array_equal(track.unpack(track.pack(rounded)), rounded, equal_nan=True)


@pytest.mark.parametrize(("name", "size"), [("figure8", (40, 20)), ("circle", (40, 40))])
def test_a_shipped_lap_has_its_size_and_speed_and_faces_forward(name, size):
    truth = stack(true_states(name, 32)[150:])
    position, velocity = np.array(truth.position), np.array(world_velocity(truth))
    assert np.ptp(position, axis=1) == pytest.approx([*size, 0], abs=0.01)
    assert pytest.approx(np.broadcast_to([5, 0, 0], (len(position[0]), 3)), abs=2e-3) == np.array(truth.linear).T
    assert np.gradient(position, DT, axis=1)[:, 1:-1] == pytest.approx(velocity[:, 1:-1], abs=2e-3)
    assert np.gradient(np.unwrap(yaw_of(truth.orientation)), DT) == pytest.approx(truth.angular.z, abs=0.01)


def heard(seconds, **options):
    """The fixes that a link delivers of a lead on a line, and when."""
    truth, draws = true_states("line", seconds), np.random.default_rng(0).standard_normal((round(seconds / DT), 9))
    block = link.link_block(following({"lead": "line", "link": options}).link, 1)
    fixes = played(block, len(truth), lambda tick: link.Inputs(tuple(draws[tick].tolist()), truth[tick]))
    ticks = [tick for tick, each in enumerate(fixes) if each.sysid == 1]
    return np.array(ticks) * DT, stack([fixes[tick] for tick in ticks])


def test_the_link_has_its_rate_latency_loss_and_noise():
    at, fixes = heard(200, rate=10, latency=0.3, loss=0.25, noise=2, velocity_noise=0.5, heading_noise=3)
    assert at - fixes.stamp_s == pytest.approx(0.3)
    assert fixes.stamp_s * 10 == pytest.approx(np.rint(fixes.stamp_s * 10))
    assert len(at) == pytest.approx(1500, abs=60)
    assert [fixes.y.std(), fixes.vy.std(), np.degrees(fixes.yaw.std())] == pytest.approx([2, 0.5, 3], rel=0.07)


def test_jitter_reorders_fixes_and_an_outage_silences_them():
    at, fixes = heard(60, latency=0.1, jitter=0.3, stated=False, outages=[{"at": 10, "for": 5}])
    assert (at - fixes.stamp_s).mean() == pytest.approx(0.1 + 0.3 * math.sqrt(2 / math.pi), abs=0.04)
    assert (np.diff(fixes.stamp_s) < 0).any()
    assert not ((fixes.stamp_s > 9.9) & (fixes.stamp_s < 14.9)).any()
    assert set(fixes.latency_s) == {0}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"follow": {"link": {}}}, "`lead` is missing"),
        ({"follow": "figure_8"}, "did you mean 'figure8'"),
        ({"follow": "track.kml"}, "lead must be a .gpx or .tlog file"),
        ({"follow": "gone.gpx"}, "gone.gpx: cannot be read"),
        ({"follow": "udp:70000"}, "the port must be"),
        ({"follow": "udp:drone:14550"}, "no IPv4 address"),
        ({"follow": {"lead": "udp", "link": {"rate": 1}}}, "`link` does not apply"),
        ({"follow": {"lead": "udp", "origin": [95, 0, 0]}}, "origin must be"),
        ({"follow": {"lead": "line", "size": 3}}, "`size` does not apply"),
        ({"follow": {"lead": "line", "link": {"loss": 10}}}, "link: loss must be a number from 0 to 1"),
        ({"follow": {"lead": "line", "link": {"rate": 0}}}, "only a .tlog"),
        ({"follow": {"lead": "line", "link": {"rate": 50, "latency": 5}}}, "on their way at once"),
        ({"follow": {"lead": {"name": "a", "track": "eJw="}}}, "damaged"),
        ({"follow": "line", "params": {"FOLL_ALT_TYPE": 3}}, "FOLL_ALT_TYPE 3 .terrain."),
        ({"follow": "line", "params": {"FOLL_TIMEOUT": 3000}}, "FOLL_TIMEOUT must be .* s"),
        ({"follow": "line", "bounds": [[0, -9, 0], [50, 9, 9]]}, "its offset point .* is outside the bounds"),
        ({"fleet": {"a": {"follow": "b"}, "b": {"follow": "a"}}}, "a would follow itself"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_cause(keys, expected):
    with pytest.raises(InputError, match=expected):
        load_graph({"vehicle": "x500", **keys})


def test_a_chain_of_followers_starts_one_behind_the_other():
    fleet = {"c": {"follow": "b"}, "b": {"follow": "a"}, "a": {"start": [20, 0, 3]}}
    crafts = load_graph({"vehicle": "x500", "fleet": fleet, "params": {"FOLL_OFS_Y": -4}}).scenario.crafts
    assert [craft.scene.start.x for craft in crafts] == [12, 16, 20]


ARDUPILOTS = {
    **{"ENABLE": 1, "SYSID": 2, "DIST_MAX": 5000.0, "OFS_TYPE": 1, "OFS_X": -4.0, "OFS_Y": 1.0, "OFS_Z": -2.0},
    **{"YAW_BEHAVE": 2, "POS_P": 0.2, "ALT_TYPE": 0, "OPTIONS": 2, "TIMEOUT": 4.0},
    **{"ACCEL_NE": 2.5, "JERK_NE": 5.0, "ACCEL_D": 2.5, "JERK_D": 5.0, "ACCEL_H": 360.0, "JERK_H": 360.0},
}


def test_all_18_parameters_load_and_those_beyond_ardupilots_range_draw_a_warning(tmp_path, capsys):
    (tmp_path / "a.param").write_text("".join(f"FOLL_{name},{value}\r\n" for name, value in ARDUPILOTS.items()))
    assert main(["params", "show", "a.param"]) == 0
    shown = capsys.readouterr()
    assert shown.out.splitlines() == [f"FOLL_{name} {value}" for name, value in ARDUPILOTS.items()]
    graph = load_graph({"vehicle": "x500", "follow": "line", "params_file": "a.param"})
    assert graph.scenario.crafts[0].scene.start == (-4, -1, 6)
    for said in (shown.err, capsys.readouterr().err):
        warned = [line.split()[1] for line in said.splitlines() if line.startswith("Warning")]
        assert warned == ["FOLL_DIST_MAX", "FOLL_OPTIONS", "FOLL_ACCEL_H"]


def test_terrain_in_a_file_stops_only_a_flight_that_follows(tmp_path):
    (tmp_path / "a.param").write_text("FOLL_ALT_TYPE,3\nMC_ROLL_P,5\n")
    assert load_graph({"vehicle": "x500", "params_file": "a.param"}).values[""]["MC_ROLL_P"] == 5
    with pytest.raises(InputError, match=r"line 1: FOLL_ALT_TYPE 3 \(terrain\)"):
        following("line", params_file="a.param")
