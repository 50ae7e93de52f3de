"""Turns what `candump` prints on the screen into the lines that `candump -l` writes."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone

from flight_core.errors import InputError

_COLOUR = r"\x1b\[[\d;]*m"
_CTRL_C = "^C"
_FRAME = r"(?P<channel>\S+)\s+(?:[RT]X [B-] [E-]\s+)?(?P<id>[\dA-Fa-f]{3}|[\dA-Fa-f]{8})"
_SCREEN = re.compile(rf"\s*(?:\((?P<time>[^)]*)\))?\s*{_FRAME}\s+\[(?P<length>\d\d?)\](?P<data>[^']*)")
_FROM_ZERO = re.compile(rf"\s*\((?P<time>0\d\d\.\d+)\)\s+{_FRAME}#")
"""A frame with a time under 100 s, as `-tz` and `-td` write it."""
_REMARK = re.compile(r"DROPCOUNT:|\t[a-z-]+(\{.*)?\s*$")
"""What `-d` and `-e` add between frames."""
FIRST = re.compile(rf"(\s|{_COLOUR})*\([-+\d]|.*\s[\dA-Fa-f]{{3,8}}\s+\[\d\d?\]")
EXAMPLE = "(1.250000) can0 011#02DB01"
_CURE = f"record it with `candump -l`, in which a frame's line is like `{EXAMPLE}`"


def _seconds(stamp: str) -> str:
    """Convert a stamp to seconds. `-tA` writes a date without its zone, which is taken as UTC."""
    if ":" not in stamp:
        return stamp
    return f"{datetime.strptime(stamp, '%Y-%m-%d %H:%M:%S.%f').replace(tzinfo=timezone.utc).timestamp():.6f}"


def _payload(length: str, shown: str) -> str:
    """Convert the bytes shown. A two-digit length marks CAN FD; `-i` shows binary, and `-S` reverses in backticks."""
    if "remote request" in shown:
        return f"R{length}"
    cells = shown.replace("ERRORFRAME", "").replace("`", " ").split()[:: -1 if "`" in shown else 1]
    if len(cells) != int(length) or any(len(cell) not in (2, 8) for cell in cells):
        raise ValueError(f"it should have {length} bytes")
    return "#0" * (len(length) == 2) + bytes(int(cell, 2 if len(cell) == 8 else 16) for cell in cells).hex()


def log_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield each line in the log's form, which it may have already. After Ctrl-C, the shell's lines are left out."""
    latest_s: dict[tuple[str, str], float] = {}
    stopped = False
    for line in lines:
        if "\x1b" in line:
            line = re.sub(_COLOUR, "", line)
        stopped, line = stopped or line.startswith(_CTRL_C), line.removeprefix(_CTRL_C)
        if _REMARK.match(line) or (stopped and not FIRST.match(line)):
            continue
        if "[" in line and (shown := _SCREEN.match(line)):
            if shown["time"] is None:
                raise InputError(f"it is candump's screen output without times; {_CURE}")
            payload = _payload(shown["length"], shown["data"])
            line = f"({_seconds(shown['time'])}) {shown['channel']} {shown['id']}#{payload}"
        if (early := _FROM_ZERO.match(line)) and len(early["id"]) == 3:
            sender, time_s = (early["channel"], early["id"]), float(early["time"])
            if time_s <= latest_s.get(sender, -1.0):
                raise InputError(f"its times count from frame to frame, as `candump -td` prints them; {_CURE}")
            latest_s[sender] = time_s
        yield line
