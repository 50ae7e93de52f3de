"""The autopilot's table of settings, and how a user's dump differs from it."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flightgraph.base import filetypes, shipped
from flightgraph.base.document import at, read_bytes
from flightgraph.params.dump import Dump, read_dump

MEASURED = re.compile(r"RNGFND\d_POS_.")
"""The settings that are measured on each boat, so that a dump's values stand."""
ENFORCED = re.compile(r"RNGFND\d_(ORIENT|M.._CM)|SERVO[123]_FUNCTION|INITIAL_MODE")
"""The settings that the controller here depends on. It runs with the table's values, whatever a dump says."""
_MEASURED_WITHIN_M = 0.05
_LATER_NAMES = {
    "GPS_TYPE2": ("GPS2_TYPE", 1.0),
    **{f"RNGFND{n}_{end}_CM": (f"RNGFND{n}_{end}", 0.01) for n in (1, 2) for end in ("MIN", "MAX")},
}
"""What later ArduPilot versions call a setting, and its unit in theirs."""
_ELEVONS = ("SERVO1_FUNCTION", "SERVO2_FUNCTION")
_ELEVONS_AS_ON_A_WING = (
    "On ArduPlane itself, 77 on the left foil and 78 on the right turn either roll or pitch the wrong way, "
    "since the foils are ahead of the centre of mass; check both on the bench, and swap the two if so."
)


class Finding(NamedTuple):
    name: str
    """The setting's name, as the dump spells it."""
    wanted: float
    found: Any
    """The dump's value, or None if it is missing."""
    line: int = 0

    @property
    def agrees(self) -> bool:
        within = _MEASURED_WITHIN_M if MEASURED.fullmatch(self.name) else 1e-6
        return isinstance(self.found, float) and math.isclose(self.found, self.wanted, abs_tol=within)

    def __str__(self) -> str:
        if self.found is None:
            return f"{self.name} is missing; set it to {self.wanted:g}"
        found = f"{self.found:g}" if isinstance(self.found, float) else repr(str(self.found)[:40])
        cure = "measure it; the drawing has" if MEASURED.fullmatch(self.name) else "set it to"
        return f"line {self.line}: {self.name} is {found}; {cure} {self.wanted:g}"


def table_path() -> Path:
    return shipped.config_directory() / "boat" / "solar_boat.param"


def read(path: Path) -> Dump:
    with at(path), filetypes.expecting(path, "a parameter dump", *filetypes.SETTINGS):
        if (dump := read_dump(read_bytes(path))) is None:
            raise InputError("found no lines of `NAME,VALUE`; save the parameters from a ground station, as UTF-8")
        return dump


@cache
def settings() -> dict[str, float]:
    return {name: rows[0].value for name, rows in read(table_path()).rows.items()}


def _has_elevons(dump: Dump, functions: Mapping[str, float]) -> bool:
    return all({row.value for row in dump.rows.get(name, ())} == {functions[name]} for name in _ELEVONS)


def _settings_for(dump: Dump) -> dict[str, float]:
    """Return the settings that a dump should have. Swapped elevons make ArduPlane mix as our controller does."""
    swapped = settings() | dict(zip(_ELEVONS, (settings()[name] for name in reversed(_ELEVONS)), strict=True))
    return swapped if _has_elevons(dump, swapped) else settings()


def compare(dump: Dump) -> Iterator[tuple[str, Finding]]:
    """Yield a finding for every row that the dump has of each setting in the table."""
    for name, wanted in _settings_for(dump).items():
        spellings = ((name, 1.0), *([_LATER_NAMES[name]] if name in _LATER_NAMES else []))
        found = [
            Finding(spelled, wanted * unit, row.value, row.line)
            for spelled, unit in spellings
            for row in dump.rows.get(spelled, ())
        ]
        yield from ((name, each) for each in found or [Finding(name, wanted, None)])


def check(path: Path) -> tuple[bool, str]:
    """Return whether the dump agrees with the table, and the text to print."""
    dump = read(path)
    wrong = [(name, finding) for name, finding in compare(dump) if not finding.agrees]
    count = len(settings())
    head = f"{'FAILED' if wrong else 'PASSED'}: {count - len(dict(wrong))} of {count} settings agree"
    caution = [_ELEVONS_AS_ON_A_WING] * (not wrong and _has_elevons(dump, settings()))
    return not wrong, "\n".join([head, *(f"  {finding}" for _, finding in wrong), *caution])
