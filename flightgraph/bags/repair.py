"""Turns what a crash left of a bag into a closed one that other tools open, marked as cut short."""

import fcntl
import shutil
from contextlib import closing
from pathlib import Path

from flightgraph.bags.cdr import typestore
from flightgraph.bags.reader import CUT_SHORT, METADATA, is_closed, read_bag, topics_of
from flightgraph.bags.writer import BagWriter


def repair(bag: Path) -> None:
    """The original is replaced only by a finished copy. If that cannot be made, it stays and is still readable here."""
    original, scratch = bag / f"{bag.name}.mcap", bag / "repair.tmp"
    if is_closed(bag) or not original.is_file():
        return
    try:
        with original.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Fails while a recorder, or another repair, has it.
            try:
                shutil.rmtree(scratch, ignore_errors=True)
                if not is_closed(bag) and _copy(bag, scratch / bag.name):
                    for name in (original.name, METADATA):
                        (scratch / bag.name / name).replace(bag / name)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError:
        return


def _copy(bag: Path, copy: Path) -> bool:
    topics = topics_of(bag)
    if not topics or any(topic.message_type not in typestore().types for topic in topics.values()):
        return False
    with closing(BagWriter(copy, CUT_SHORT)) as writer:
        for name, topic in topics.items():
            writer.add_topic(name, topic.message_type, topic.depth)
        for message in read_bag(bag):
            writer.write(message.topic, message.log_time, message.data)
    return True
