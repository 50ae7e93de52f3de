import random

import pytest
from rosbags.rosbag2 import StoragePlugin, Writer

from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag


@pytest.fixture(scope="session")
def flown(tmp_path_factory):
    """Two seconds in wind, with a change of gain on the way. Tests leave it as it is."""
    out = tmp_path_factory.mktemp("flown") / "run"
    events = [{"at": 1.0, "set": {"MC_PITCH_P": 4.0}}]
    fly("course", out=out, duration=2, wind={"mean": [0, 2, 0], "turbulence": 0.5}, events=events)
    return out


@pytest.fixture
def rerecord(flown, tmp_path):
    """As `ros2 bag record` would: wall-clock times, each topic with its own lag, and a topic that is not ours."""

    def write(edit=lambda messages: messages, storage=StoragePlugin.MCAP, extra="std_msgs/msg/String"):
        messages, lags, path = edit(list(read_bag(flown / "bag"))), random.Random(1), tmp_path / "recorded"
        types = {message.topic: message.message_type for message in messages}
        lag = {topic: 1_700_000_000 * 10**9 + lags.randrange(200_000_000) for topic in types}
        with Writer(path, version=9, storage_plugin=storage) as bag:
            ours = {
                name: bag.add_connection(f"/{name}", kind, typestore=cdr.typestore()) for name, kind in types.items()
            }
            chatter = bag.add_connection("/chatter", extra, msgdef="string data", rihs01="RIHS01_" + "0" * 64)
            if messages:
                bag.write(chatter, min(lag.values()), cdr.serialize("std_msgs/msg/String", {"data": "hello"}))
            for message in sorted(messages, key=lambda each: each.log_time + lag[each.topic]):
                bag.write(ours[message.topic], message.log_time + lag[message.topic], message.data)
        return path

    return write
