"""Damages copies of recorded runs."""

import shutil

from mcap.reader import make_reader


def flip(data, offset, bit=0):
    return data[:offset] + bytes([data[offset] ^ 1 << bit]) + data[offset + 1 :]


def spoilt(run, folder, edit, file="bag/bag_0.mcap"):
    """Return a copy of the run in which `edit` has changed one file's bytes."""
    shutil.rmtree(folder / "spoilt", ignore_errors=True)
    copy = shutil.copytree(run, folder / "spoilt")
    (copy / file).write_bytes(edit((run / file).read_bytes()))
    return copy


def chunks(run):
    """Return the chunk indexes of its bag, as the mcap library reads them."""
    with next(run.glob("bag/*.mcap")).open("rb") as file:
        return make_reader(file).get_summary().chunk_indexes
