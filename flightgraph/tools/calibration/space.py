"""Which parameters a calibration may change, and the coordinates that it searches in."""

import fnmatch
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flightgraph.features.multirotor.derivation import CASCADE, FIELD, derived

_AXES, _TERMS = ("ROLL", "PITCH", "YAW"), "PID"
_FLOORED = ("SAFE_MARGIN", "SAFE_SPEED_MARGIN", "SAFE_APPROACH_TIME", "ROUTE_CLEARANCE")
_CEILED = ("SAFE_BRAKE_SHARE", "SAFE_USABLE_THRUST", "MPC_LAND_SPEED", "MPC_TKO_SPEED")
"""The limits that an optimiser would trade for time, so they may only become safer than they are."""
_ATTITUDE = ("MC_ROLL_P", "MC_PITCH_P", "MC_YAW_P")
_LEAST_ATTITUDE_SHARE = 0.6
"""The least attitude gain, as a share of the derived one. Turning only costs thrust, so a search would give it up."""
_OF_THE_WORLD = ("SIM_", "WIND_", "STATE_", "ESC_", "IMU_GYRO_", "IMU_ACCEL_", "IMU_FILTER_")

_ZERO_AT = 0.1
"""A coordinate z stands for unit · (e^z - 0.1) / 0.9: logarithmic, but able to reach zero."""
_MOST_FACTOR = 40.0
_Y_SCALE_SPAN = 1.3
"""The worlds of a scenario run one way, and the gains must serve in any direction."""


def matching(patterns: Sequence[str], usual: Sequence[str], declared: Mapping[str, Parameter]) -> list[str]:
    """Return the names that `--only` selects. A pattern matches among the usual ones; any other must be named."""
    names: list[str] = []
    for pattern in map(str.strip, patterns):
        matches = [name for name in usual if fnmatch.fnmatchcase(name.casefold(), pattern.casefold())]
        if not matches and any(sign in pattern for sign in "*?["):
            raise InputError(f"the pattern {pattern[:80]!r} matches none of the {len(usual)}; see docs/calibration.md")
        names += matches or [known(pattern, declared, "parameter")]
    return list(dict.fromkeys(names or usual))


def chosen(patterns: Sequence[str], declared: Mapping[str, Parameter]) -> list[str]:
    names = matching(patterns, (*CASCADE, *FIELD), declared)
    for name in names:
        if not declared[name].live or not isinstance(declared[name].default, float) or name.startswith(_OF_THE_WORLD):
            raise InputError(f"{name} describes the vehicle or its world, so it cannot be calibrated")
    return names


def _unit(name: str, typical: Mapping[str, Any], parameter: Parameter) -> float:
    """Return a size that suits this vehicle: what its physics gives, or a share of P for a term that is usually off."""
    if typical[name]:
        return float(typical[name])
    if "RATE_" in name:
        return float(typical[name.rpartition("_")[0] + "_P"] * (0.1 if name.endswith("FF") else 0.01))
    return min(0.1, 0.1 * parameter.high)


class Space(NamedTuple):
    names: list[str]
    units: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def values(self, point: np.ndarray) -> dict[str, float]:
        """Return a point's values to five digits, so that the file that is written holds exactly what was flown."""
        exact = dict(zip(self.names, self.units * (np.exp(point) - _ZERO_AT) / (1.0 - _ZERO_AT), strict=True))
        for axis in _AXES:
            # K multiplies P, I and D. Left at 1, it holds no surprise for someone who later sets one of those.
            terms, k = [f"MC_{axis}RATE_{term}" for term in _TERMS], f"MC_{axis}RATE_K"
            if exact.keys() >= {k, *terms}:
                exact |= {term: exact[term] * max(exact[k], 0.0) for term in terms} | {k: 1.0}
        rounded = np.clip([float(f"{value:.5g}") for value in exact.values()], self.lows, self.highs)
        return dict(zip(self.names, (rounded + 0.0).tolist(), strict=True))

    def point(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        return np.asarray(np.log(np.clip(values, self.lows, self.highs) / self.units * (1.0 - _ZERO_AT) + _ZERO_AT))

    @property
    def bounds(self) -> np.ndarray:
        """Return bounds a little beyond the limits, which `values` clips to, so that a start on a limit is inside."""
        return np.asarray(np.sort([self.point(self.lows), self.point(self.highs)], axis=0).T + (-0.3, 0.3))


def uncalibrated(present: Mapping[str, Any], declared: Mapping[str, Parameter]) -> dict[str, Any]:
    """Return the vehicle's values with the gains that its physics gives, or else the default ones."""
    defaults = {name: declared[name].default for name in (*CASCADE, *FIELD)}
    return {**present, **defaults, **derived(present, declared)}


def space_of(names: list[str], present: Mapping[str, Any], declared: Mapping[str, Parameter]) -> Space:
    typical = uncalibrated(present, declared)
    units, lows, highs = [], [], []
    for name in names:
        parameter = declared[name]
        unit = _unit(name, typical, parameter)
        low, high = sorted((0.0, _MOST_FACTOR * unit))
        if name.startswith("MPC_Y_"):
            low, high = 1.0 / _Y_SCALE_SPAN, _Y_SCALE_SPAN
        if name in _ATTITUDE:
            low = float(f"{_LEAST_ATTITUDE_SHARE * unit:.3g}")
        units.append(unit)
        lows.append(present[name] if name in _FLOORED else max(low, parameter.low))
        highs.append(max(present[name] if name in _CEILED else min(high, parameter.high), lows[-1]))
    return Space(names, np.array(units), np.array(lows), np.array(highs))
