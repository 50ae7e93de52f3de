"""Replaces a damaged or unfinished bag by a closed copy of all that is sound in it, and keeps the original."""

import fcntl
import itertools
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from flightgraph.bags.cdr import typestore
from flightgraph.bags.layout import is_storage
from flightgraph.bags.reader import Bag
from flightgraph.bags.storage import CUT_SHORT, LOST, REPLAYED
from flightgraph.bags.writer import BagWriter
from flightgraph.base import disk


def _original(run: Path, count: int) -> Path:
    return run / ("original" if count == 1 else f"original-{count}")


def originals(run: Path) -> list[Path]:
    """Return the folders in which repairs have kept the run as it was, oldest first."""
    return list(itertools.takewhile(os.path.lexists, (_original(run, count) for count in itertools.count(1))))


def undo_unfinished_repair(path: Path) -> None:
    """Put the original bag back if a repair ended between taking it away and putting its copy there."""
    if not os.path.lexists(path) and (kept := originals(path.parent)) and not kept[-1].is_symlink():
        with suppress(OSError):
            (kept[-1] / path.name).rename(path)


def repair(path: Path, companions: Iterable[Path] = ()) -> Bag:
    """Return a run's bag, repaired if it needs that and can be. Otherwise all stays as it was.

    The original goes into a new folder beside it, with copies of the `companions`.
    """
    scratch = path.with_name(f"{path.name}.repair")
    with suppress(OSError), ExitStack() as held:
        for file in filter(is_storage, path.iterdir()):
            # Fails while a recorder, or another repair, has it.
            fcntl.flock(held.enter_context(file.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        bag = Bag(path)
        known_types = all(topic.message_type in typestore().types for topic in bag.topics.values())
        if not bag.needs_repair or bag.is_empty or not known_types:
            return bag
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        held.callback(shutil.rmtree, scratch, ignore_errors=True)
        _replace(bag, scratch, [each for each in companions if disk.is_plain_file(each, path.parent)])
    return Bag(path)


def _replace(bag: Bag, scratch: Path, companions: list[Path]) -> None:
    """Replace the bag by its sound copy. All that needs room is written first, and the rest is renaming."""
    run, copy, kept = bag.path.parent, scratch / bag.path.name, scratch / "kept"
    marks = {CUT_SHORT: bag.cut, LOST: bag.lost, REPLAYED: "true" * bag.is_replayed}
    with closing(BagWriter(copy, {key: text for key, text in marks.items() if text})) as writer:
        for name, topic in bag.topics.items():
            writer.add_topic(name, topic.message_type, topic.depth, topic.node)
        for message in bag.messages():
            writer.flush_if_due(message.log_time)
            writer.write(message.topic, message.log_time, message.data)
    kept.mkdir()
    for each in companions:
        (target := kept / each.relative_to(run)).parent.mkdir(parents=True, exist_ok=True)
        disk.sync(shutil.copyfile(each, target))
    original = kept.rename(_original(run, len(originals(run)) + 1))
    bag.path.rename(original / bag.path.name)
    disk.sync(original)
    copy.rename(bag.path)
    disk.sync(run)
