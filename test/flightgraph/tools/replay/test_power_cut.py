"""What a power cut leaves of a bag, and what the recorder does to leave enough."""

import errno
import os
import re
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from helpers.damage import chunks, spoilt
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from flightgraph import InputError, fly, load
from flightgraph.bags import cdr, writer
from flightgraph.bags.reader import Bag, read_bag
from flightgraph.bags.writer import BagWriter


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: b"",
        lambda text: bytes(len(text)),
        lambda text: text[: len(text) // 2],
        lambda text: re.sub(rb"message_count: \d+", b"message_count: 0", text),
        lambda text: re.sub(rb"message_count: \d+", b"message_count: 99999", text),
        lambda text: text.replace(b"bag_0.mcap", b"other_0.db3"),
    ],
    ids=["empty", "zeros", "half", "counts too low", "counts too high", "another file"],
)
def test_a_whole_bag_needs_no_metadata_and_gets_it_back(flown, tmp_path, cli, edit):
    run = spoilt(flown, tmp_path, edit, "bag/metadata.yaml")
    status, said = cli("replay", run)
    assert status == 0 and "metadata.yaml is" in said
    assert cli("report", run)[0] == 0 and load(run).summary == load(flown).summary
    assert (run / "bag/metadata.yaml").read_bytes() == (flown / "bag/metadata.yaml").read_bytes()


@pytest.mark.parametrize("tail", [b"", bytes(100_000)], ids=["short", "zeros"])
def test_a_short_file_under_whole_metadata_gives_all_that_it_has(flown, tmp_path, cli, tail):
    run = spoilt(flown, tmp_path, lambda data: data[: chunks(flown)[2].chunk_start_offset + 100] + tail)
    kept = [each for each in read_bag(flown / "bag") if each.log_time < 10**9]
    missing = sum(1 for _ in read_bag(flown / "bag")) - len(kept)
    assert list(read_bag(run / "bag")) == kept and not load(run).complete
    for command, expected in (("replay", 1), ("csv", 0), ("report", 0), ("replay", 1)):
        status, said = cli(command, run)
        assert status == expected and "ends at 0.983 s" in said and f"counts {missing:,} more messages" in said


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["short", "zeros"])
@pytest.mark.parametrize("missing", [1, 4096])
def test_a_file_that_lacks_only_the_end_of_its_index_is_a_whole_run(flown, tmp_path, cli, missing, tail):
    run = spoilt(flown, tmp_path, lambda data: data[:-missing] + tail)
    status, said = cli("replay", run)
    assert status == 0 and "damaged outside its messages" in said
    assert cli("report", run)[0] == 0 and load(run).summary == load(flown).summary
    assert not Bag(run / "bag").needs_repair


@pytest.mark.parametrize("edit", [lambda data: b"", lambda data: bytes(len(data)), lambda data: data[:200]])
@pytest.mark.parametrize("has_metadata", [True, False])
def test_an_unreadable_bag_never_exits_0_and_its_run_is_left_alone(flown, tmp_path, cli, edit, has_metadata):
    run = spoilt(flown, tmp_path, edit)
    if not has_metadata:
        (run / "bag/metadata.yaml").unlink()
    for command in (["report"], ["replay"], ["csv"], ["diff", run], ["identify", "--out", tmp_path / "out"]):
        status, said = cli(*command, run)
        assert status == 2 and "no message can be read" in said
    with pytest.raises(InputError, match="no message can be read"):
        load(run)
    assert (run / "summary.json").read_bytes() == (flown / "summary.json").read_bytes()


@pytest.mark.parametrize("edit", [lambda text: text[:50], lambda text: bytes(len(text))])
def test_a_spoilt_summary_is_made_again(flown, tmp_path, cli, edit):
    run = spoilt(flown, tmp_path, edit, "summary.json")
    assert cli("report", run)[0] == 0 and load(run).summary == load(flown).summary


@pytest.fixture
def sqlite_run(flown, rerecord, tmp_path):
    """A run whose bag is in SQLite, and has no metadata."""
    (run := tmp_path / "a run #1?").mkdir()
    rerecord(storage=StoragePlugin.SQLITE3).rename(run / "bag")
    (run / "bag/metadata.yaml").unlink()
    shutil.copy(flown / "scenario.yaml", run)
    return run


def test_a_sqlite_bag_without_metadata_replays_and_gets_a_report(flown, sqlite_run, cli):
    assert cli("replay", sqlite_run)[0] == cli("diff", flown, sqlite_run / "bag")[0] == 0
    assert cli("report", sqlite_run)[0] == 0 and load(sqlite_run).summary == load(flown).summary
    assert (sqlite_run / "original/bag/recorded.db3").is_file()


def test_the_messages_in_sqlites_write_ahead_log_are_read_and_nothing_is_changed(sqlite_run, tmp_path):
    truth = list(read_bag(sqlite_run / "bag"))
    with closing(sqlite3.connect(sqlite_run / "bag/recorded.db3")) as database:
        late = database.execute("SELECT * FROM messages WHERE id > 1000").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 1000; PRAGMA journal_mode = WAL")
        database.execute("PRAGMA wal_autocheckpoint = 0")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        database.commit()
        left = shutil.copytree(sqlite_run / "bag", tmp_path / "left")
    before = {path: path.read_bytes() for path in left.iterdir()}
    assert list(read_bag(left)) == truth
    assert {path: path.read_bytes() for path in left.iterdir()} == before


@pytest.mark.parametrize("size", [300 * 1024, 300 * 1024 + 3000, 301 * 1024 + 1])
def test_a_short_sqlite_file_gives_its_first_messages_and_no_false_one(sqlite_run, cli, size):
    truth = list(read_bag(sqlite_run / "bag"))
    os.truncate(sqlite_run / "bag/recorded.db3", size)
    found = list(read_bag(sqlite_run / "bag"))
    assert found == truth[: len(found)] and len(found) > 0.3 * len(truth)
    status, said = cli("replay", sqlite_run)
    assert status == 1 and "cut short" in said


def test_the_rows_after_a_lost_sqlite_page_are_salvaged(sqlite_run, cli):
    truth, path = list(read_bag(sqlite_run / "bag")), sqlite_run / "bag/recorded.db3"
    data = path.read_bytes()
    page = data.index(next(each.data for each in truth[1000:] if each.topic == "odom")) // 4096 * 4096
    path.write_bytes(data[:page] + bytes(4096) + data[page + 4096 :])
    found = list(Bag(path).messages())
    assert set(found) < set(truth) and len(found) > len(truth) - 50
    status, said = cli("replay", sqlite_run)
    assert status == 2 and f"{len(truth) - len(found)} messages in recorded.db3 cannot be read" in said


def record(path, messages, storage=StoragePlugin.MCAP, mode=CompressionMode.NONE):
    bag = Writer(path, version=9, storage_plugin=storage)
    bag.set_compression(mode, CompressionFormat.ZSTD)
    with bag:
        types = {each.topic: each.message_type for each in messages}
        ours = {name: bag.add_connection(f"/{name}", kind, typestore=cdr.typestore()) for name, kind in types.items()}
        for each in messages:
            bag.write(ours[each.topic], each.log_time, each.data)


@pytest.mark.parametrize("storage", StoragePlugin)
@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_compressed_bag_is_read_with_or_without_its_metadata(flown, tmp_path, storage, mode):
    truth = list(read_bag(flown / "bag"))[:300]
    record(tmp_path / "bag", truth, storage, mode)
    assert list(read_bag(tmp_path / "bag")) == truth and not Bag(tmp_path / "bag").needs_repair
    (tmp_path / "bag/metadata.yaml").write_text("")
    assert list(read_bag(tmp_path / "bag")) == truth


def test_a_split_bag_is_read_beyond_its_stale_metadata_and_a_missing_part_is_named(flown, tmp_path):
    truth, bag = list(read_bag(flown / "bag"))[:1200], tmp_path / "split"
    bag.mkdir()
    for part in range(12):
        record(tmp_path / f"split_{part}", truth[100 * part : 100 * part + 100])
        (tmp_path / f"split_{part}/split_{part}.mcap").rename(bag / f"split_{part}.mcap")
    shutil.copy(tmp_path / "split_0/metadata.yaml", bag)
    shutil.copy(flown / "bag/bag_0.mcap", bag / "filtered.mcap")
    assert list(read_bag(bag)) == truth
    (bag / "split_5.mcap").unlink()
    with pytest.raises(InputError, match=r"split_5\.mcap is missing"):
        read_bag(bag)


def test_what_is_written_is_synced_within_a_second_though_the_flight_stands_still(flown, tmp_path, monkeypatch):
    """The recorder's clock moves only by its own waits, so the load on the machine does not count."""
    clock, synced, done = SimpleNamespace(now=0.0), [], threading.Event()
    message, written = next(read_bag(flown / "bag")), threading.Event()

    class Closing(threading.Event):
        def wait(self, timeout):
            written.wait()
            clock.now += timeout
            if clock.now >= 1.0:
                done.set()
            return clock.now >= 1.0

    monkeypatch.setattr(writer, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(writer, "threading", SimpleNamespace(**{**vars(threading), "Event": Closing}))
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    with closing(BagWriter(tmp_path / "bag")) as bag:
        bag.add_topic(message.topic, message.message_type)
        bag.write(message.topic, 0, message.data)
        written.set()
        assert done.wait(60)
        file = tmp_path / "bag/bag_0.mcap"
        on_disk = max(each.st_size for each in synced if each.st_ino == file.stat().st_ino)
        (tmp_path / "left.mcap").write_bytes(file.read_bytes()[:on_disk])
    assert list(read_bag(tmp_path / "left.mcap")) == [message]


def test_a_finished_run_has_synced_its_scenario_its_bag_and_their_folders(tmp_path, monkeypatch):
    synced = {}
    monkeypatch.setattr(os, "fsync", lambda each: synced.update({os.fstat(each).st_ino: os.fstat(each).st_size}))
    fly("hover", duration=0.1, out=tmp_path / "run")
    for name in ("scenario.yaml", "bag/bag_0.mcap", "bag/metadata.yaml"):
        path = tmp_path / "run" / name
        assert synced[path.stat().st_ino] == path.stat().st_size and path.parent.stat().st_ino in synced
    with Reader(tmp_path / "run/bag") as reader:
        assert reader.duration == 10**8 + 1


def test_a_sync_that_fails_reaches_the_recorder(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail)
    bag, deadline = BagWriter(tmp_path / "bag"), time.monotonic() + 60
    with pytest.raises(OSError, match="Input/output"):
        while time.monotonic() < deadline:
            bag.flush_if_due(0)
    with pytest.raises(OSError, match="Input/output"):
        bag.close()
    assert not (tmp_path / "bag/metadata.yaml").exists()
