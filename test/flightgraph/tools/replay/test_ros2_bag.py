"""Our bags in the real `ros2 bag`, and its recordings in our commands."""

import shutil
import signal
import subprocess
from contextlib import contextmanager
from importlib.util import find_spec

import pytest
import yaml
from helpers.live import DEADLINE_S, seconds

from flightgraph.bags.reader import Bag, read_bag
from flightgraph.features.catalog import load_graph

pytestmark = pytest.mark.skipif(not find_spec("ros2bag"), reason="rosbag2 comes only with a ROS 2 installation")

EVERY_SAMPLE = {"history": "keep_all", "reliability": "reliable", "durability": "transient_local"}
"""The recorder's own queues hold ten messages, which a busy machine overruns."""


def ros2_bag(*arguments):
    return subprocess.run(["ros2", "bag", *map(str, arguments)], check=True, capture_output=True, text=True).stdout


@contextmanager
def running(live, *arguments):
    """Gives the process and its log, and stops it as Ctrl-C would."""
    log, command = live.folder / f"{arguments[0]}.log", ["ros2", "bag", *map(str, arguments)]
    with log.open("w") as file:
        process = subprocess.Popen(command, env=live.environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        yield process, log
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(DEADLINE_S)


@contextmanager
def recording(live, *options):
    """Gives the recorder, once it has subscribed to all of a graph's topics."""
    topics = [f"/{name}" for name in load_graph("course").topics]
    (qos := live.folder / "qos.yaml").write_text(yaml.safe_dump({name: dict(EVERY_SAMPLE) for name in topics}))
    options = ("-a", "-o", live.folder / "mine", "--qos-profile-overrides-path", qos, *options)
    with running(live, "record", *options) as (process, log):
        lines = [f"Subscribed to topic '{name}'" for name in topics]
        live.until(lambda: process.poll() is not None or all(line in log.read_text() for line in lines))
        assert process.returncode is None, log.read_text()
        yield process


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--use-sim-time",
        "--storage-preset-profile fastwrite",
        "--storage-preset-profile zstd_fast --max-bag-duration 1",
        "--storage sqlite3",
        "--compression-mode file --compression-format zstd",
        "--compression-mode message --compression-format zstd --compression-queue-size 0",
    ],
)
def test_a_recording_replays_and_does_so_again_when_reindexed(live, cli, options):
    flight, bag = live.fly("course", "--set", "duration=2", "--paused", "--speed", 1), live.folder / "mine"
    with recording(live, *options.split()):
        live.trigger("/resume")
        flight.wait()
    replay = ("replay", bag, "--scenario", flight.out / "scenario.yaml")
    assert cli(*replay) == cli("replay", flight.out) and cli("diff", flight.out, bag)[0] == 0
    if "file" not in options.split():  # It cannot reindex a compressed file.
        (bag / "metadata.yaml").unlink()
        ros2_bag("reindex", bag)
        assert cli(*replay) == cli("replay", flight.out)


@pytest.mark.parametrize("options", ["", "--storage-preset-profile fastwrite"])
def test_a_killed_recording_is_salvaged_alike_before_and_after_reindexing(live, cli, options):
    flight, bag = live.fly("course", "--paused", "--speed", 1), live.folder / "mine"
    with recording(live, *options.split()) as recorder:
        live.trigger("/resume")
        live.until(lambda: (bag / "mine_0.mcap").stat().st_size > 1_000_000)
        recorder.kill()
    live.trigger("/stop")
    flight.wait()
    salvage = list(read_bag(bag))
    ros2_bag("reindex", bag)
    status, said = cli("replay", bag, "--scenario", flight.out / "scenario.yaml")
    assert status == 1 and "INCOMPLETE" in said and "without being closed" in said
    assert list(read_bag(bag)) == salvage and len(salvage) > 1000


def test_our_bag_is_reindexed(flown, cli, tmp_path):
    run = shutil.copytree(flown, tmp_path / "run")
    (run / "bag/metadata.yaml").unlink()
    ros2_bag("reindex", run / "bag")
    assert not Bag(run / "bag").needs_repair and cli("replay", run) == cli("replay", flown)
    assert f" {len(list(read_bag(flown / 'bag')))}\n" in ros2_bag("info", run / "bag")


def test_our_bag_plays_whole_with_a_clock_that_never_goes_back(live, flown, cli):
    from rclpy.qos import qos_profile_sensor_data
    from rosbag2_interfaces.srv import Resume
    from rosgraph_msgs.msg import Clock

    clock = live.listen(Clock, "/clock", qos_profile_sensor_data)
    options = ("--clock", "-p", "--wait-for-all-acked", 0)
    with running(live, "play", flown / "bag", *options) as (player, _), recording(live):
        live.call(Resume, "/rosbag2_player/resume")
        live.until(lambda: player.poll() is not None)
    times = [seconds(each.clock) for each in clock]
    assert player.returncode == 0 and times == sorted(times) and times[-1] > 1
    assert cli("diff", flown, live.folder / "mine")[0] == 0
