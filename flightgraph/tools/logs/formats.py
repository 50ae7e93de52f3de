"""Each kind of log file as named columns with their times."""

import io
import logging
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flightgraph.bags.reader import open_bag
from flightgraph.base import filetypes
from flightgraph.tools.logs import bagged, delimited, ulog_damage
from flightgraph.tools.logs.bagged import topic_of

Columns = dict[str, np.ndarray]


class LogFile(NamedTuple):
    has: Callable[[str], bool]
    """Returns whether the file has a column."""
    columns: Callable[[Collection[str]], Columns]
    own_clock: Callable[[str], tuple[str, float]] | None = None
    """The column that holds a column's times, and its unit in seconds, where each topic has its own."""


@contextmanager
def _decoding(kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, ModuleNotFoundError):
        raise
    except Exception as error:  # Each library raises its own, and many of Python's.
        raise InputError(f"not a readable {kind}: {str(error)[:200]}; check the file") from None


def read_ulog(path: Path) -> Any:
    """Return pyulog's ULog, and say what damage has cost."""
    from pyulog import ULog

    delimited.check_size(path.stat().st_size)
    with _decoding("ULog"), redirect_stdout(io.StringIO()):
        log = ULog(str(path))
    rows = sum(len(next(iter(topic.data.values()), ())) for topic in log.data_list)
    lost = ulog_damage.left_out(path.read_bytes(), rows)
    if lost or log.file_corruption:
        print(f"{path}: left out as damaged or cut short: {' and '.join(lost) or 'no data'}.", file=sys.stderr)
    return log


def _ulog(path: Path) -> Columns:
    topics = [topic for topic in read_ulog(path).data_list if topic.multi_id == 0]
    return {f"{topic.name}:{field}": values for topic in topics for field, values in topic.data.items()}


def _blackbox(path: Path) -> Columns:
    from orangebox import Parser

    logging.getLogger("orangebox").setLevel(logging.ERROR)
    with _decoding("blackbox log"):
        parser = Parser.load(str(path))
        rows = np.array([[np.nan if x == "" else x for x in frame.data] for frame in parser.frames()], float)
        return dict(zip(parser.field_names, rows.T, strict=False))


def _hdf5(path: Path) -> Columns:
    import h5py

    with _decoding("HDF5 file"), h5py.File(path) as file:
        sets = {name: each for name, each in file.items() if isinstance(each, h5py.Dataset)}
        delimited.check_size(sum(each.nbytes for each in sets.values()))
        arrays = {name: each[()] for name, each in sets.items()}
    tables = {f"{name}[{i}]": x for name, each in arrays.items() if np.ndim(each) == 2 for i, x in enumerate(each.T)}
    return tables | {name: each for name, each in arrays.items() if np.ndim(each) == 1}


_DECODERS = {".ulg": _ulog, ".bfl": _blackbox, ".bbl": _blackbox, ".hdf5": _hdf5, ".h5": _hdf5}
"""The decoders of the files that have to be read whole to learn their columns."""
TYPES = (filetypes.CSV, filetypes.ULOG, filetypes.BLACKBOX, filetypes.HDF5, filetypes.MCAP, filetypes.SQLITE_BAG)


def open_log(path: Path) -> LogFile:
    """Open a log by its ending. A folder is a bag, and a file of no known kind is taken as CSV."""
    ending = path.suffix.lower()
    if path.is_dir() or ending in (".mcap", ".db3"):
        bag = open_bag(path)
        return LogFile(partial(bagged.has, bag), partial(bagged.columns, bag), lambda x: (f"{topic_of(x)}:", 1e-9))
    if ending not in _DECODERS:
        names = delimited.names(path)
        return LogFile(lambda name: delimited.folded(name) in names, partial(delimited.columns, path))
    delimited.check_size(path.stat().st_size)
    found = _DECODERS[ending](path)
    clock = (lambda column: (f"{topic_of(column)}:timestamp", 1e-6)) if ending == ".ulg" else None
    return LogFile(found.__contains__, lambda wanted: {name: np.asarray(found[name], float) for name in wanted}, clock)
