"""The kinds of file that users have. One that is given to the wrong reader is named, with the command that takes it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from flight_core.errors import InputError

HEAD_BYTES = 4096
_BINARY = re.compile(rb"[\x00-\x08]")


class FileType(NamedTuple):
    name: str
    cure: str
    endings: tuple[str, ...]
    signature: bytes = b""
    """A pattern for the file's start, which no other kind of file has."""
    hint: bytes = b""
    """A pattern for a typical line. Like an ending, it counts only for a file that could not be read."""


_AS_A_LOG = "`flightgraph identify`, `validate` and `compare` take it"
_AS_A_LEAD = "`flightgraph fly follow --set follow=FILE` takes it"
_AS_FRAMES = "`flightgraph foil replay` and `foil report` take it"
_AS_A_BAG = "`flightgraph csv`, `replay`, `diff`, `identify` and `validate` take it"
_AS_GOALS = "no command takes it, so write its waypoints as a scenario's `goals`"
_XML = rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<"

ULOG = FileType("a PX4 flight log (ULog)", f"{_AS_A_LOG}, and so does `estimate`", (".ulg",), rb"ULog\x01\x12\x35")
BLACKBOX = FileType("a Betaflight blackbox log", _AS_A_LOG, (".bfl", ".bbl"), rb"H Product:Blackbox")
HDF5 = FileType("an HDF5 file", _AS_A_LOG, (".hdf5", ".h5"), rb"\x89HDF\r\n")
MCAP = FileType("a ROS 2 bag (MCAP)", _AS_A_BAG, (".mcap",), rb"\x89MCAP")
SQLITE_BAG = FileType("a ROS 2 bag (SQLite)", _AS_A_BAG, (".db3",))
GPX = FileType("a GPX track", _AS_A_LEAD, (".gpx",), _XML + rb"gpx\b")
TLOG = FileType("a MAVLink telemetry log", _AS_A_LEAD, (".tlog",), rb"(?s)\x00[\x04-\x07].{6}[\xfd\xfe]")
BLF = FileType("a CAN log (BLF)", _AS_FRAMES, (".blf",), rb"LOGG.\x00\x00\x00")
CANDUMP = FileType(
    "a CAN log from candump",
    _AS_FRAMES,
    (),
    hint=rb"(?m)^ *(\(.{3,30}\) +)?\w+ +([RT]X . . +)?[\dA-F]{3,8}(#| +\[\d+\])",
)
CAN_LOG = FileType("a CAN log", _AS_FRAMES, (".asc", ".trc", ".mf4"))
PARAMETERS = FileType(
    "a parameter file",
    "`flightgraph params show` and `--set params_file=FILE` take it",
    (".params", ".param", ".parm"),
    hint=rb"(?m)^(# Onboard parameters|[ \t]*param set(-default)? )",
)
RULES = FileType("a rules file", "`flightgraph console --rules` and `--set rules=FILE` take it", (".rules",))
YAML = FileType("a YAML file", "if it is a scenario, `flightgraph fly` takes it", (".yaml", ".yml"))
CSV = FileType("a CSV file", f"as a flight log, {_AS_A_LOG}, and as a CAN log, `foil replay`", (".csv",))
SETTINGS = (PARAMETERS, YAML, CSV)
"""What parameters may be saved as."""
_TYPES = (
    *(ULOG, BLACKBOX, HDF5, MCAP, SQLITE_BAG, GPX, TLOG, BLF, CANDUMP, CAN_LOG, PARAMETERS, RULES, YAML, CSV),
    FileType(
        "an ArduPilot DataFlash log",
        "no command takes it, so export it as CSV for `flightgraph identify --map`",
        (".bin",),
        rb"\xa3\x95\x80|FMT, ?128, ?89,",
    ),
    FileType(
        "a ROS 1 bag",
        "no command takes it, so convert it with `rosbags-convert` for `flightgraph identify --map`",
        (".bag",),
        rb"#ROSBAG V",
    ),
    FileType("a QGroundControl plan", _AS_GOALS, (".plan",), rb'(?s)(\xef\xbb\xbf)?\s*\{.*"fileType"\s*:\s*"Plan"'),
    FileType("a waypoint file", _AS_GOALS, (".waypoints",), rb"(\xef\xbb\xbf)?QGC WPL"),
    FileType(
        "a KML, TCX or FIT track",
        "no command takes it, so export it as GPX for `flightgraph fly follow --set follow=FILE`",
        (".kml", ".kmz", ".tcx", ".fit"),
        _XML + rb"(kml|TrainingCenterDatabase)\b",
    ),
)


def head_of(path: Path) -> bytes:
    """Return a file's first bytes; none of a pipe, which can be read only once, or of a file that cannot be opened."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD_BYTES)
    return b""


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _signed(head: bytes) -> FileType | None:
    return next((each for each in _TYPES if each.signature and re.match(each.signature, head[:HEAD_BYTES])), None)


def _named(path: Path) -> FileType | None:
    return next((each for each in _TYPES if _ending(path) in each.endings), None)


def likely_type(path: Path, head: bytes) -> FileType | None:
    hinted = (each for each in _TYPES if each.hint and re.search(each.hint, head[:HEAD_BYTES]))
    return _signed(head) or next(hinted, None) or _named(path)


def _refuse(found: FileType | None, wanted: str, taken: tuple[FileType, ...] = ()) -> None:
    if found and found not in taken:
        raise InputError(f"it is {found.name}, not {wanted}; {found.cure}") from None


def require_text(path: Path, data: bytes) -> None:
    """Refuse a known kind of file that is no text. The readers of YAML, parameters and rules take any name."""
    binary = _named(path) if _BINARY.search(data, 0, HEAD_BYTES) else None
    _refuse(_signed(data) or binary, "a scenario or a file of settings", (*SETTINGS, RULES))


def refuse_by_name(name: str, wanted: str) -> None:
    """Refuse a value that ends like a known kind of file, where no file's name belongs."""
    _refuse(_named(Path(name)), wanted)


def refuse_known(path: Path, wanted: str, *taken: FileType) -> None:
    """Refuse an unreadable file by naming its kind. Does nothing if that is unknown, or one of `taken`."""
    if head := head_of(path):
        _refuse(likely_type(path, head), wanted, taken)


@contextmanager
def expecting(path: Path, wanted: str, *taken: FileType) -> Iterator[None]:
    """Guard a reader of the `taken` kinds. Another kind is refused by its signature, or else when reading fails."""
    _refuse(signed := _signed(head_of(path)), wanted, taken)
    if signed and _ending(path) not in signed.endings:
        raise InputError(f"it is {signed.name}; end its name with {signed.endings[0]}")
    try:
        yield
    except InputError:
        refuse_known(path, wanted, *taken)
        raise
