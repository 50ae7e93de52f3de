"""The torque-sign check: does each rotor turn the vehicle the way that its place in the map says?"""

import itertools
from typing import NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN
from flight_core.signals import Rotors
from quad_plant.analysis.fitting.series import low_pass
from quad_plant.analysis.fitting.track import Flights

SIGNS = np.array([ROLL_SIGN, PITCH_SIGN, YAW_SIGN])
AXES = ("roll", "pitch", "yaw")
TRIM_HZ = 1.0
"""Below this, a rotor's speed says more of trims and wind than of what it does."""
PROVING = 0.3
_CLEARLY_BETTER = 0.4


class Signs(NamedTuple):
    correlation: np.ndarray
    """Each axis's correlation of the angular acceleration with the signed sum of squared rotor speeds."""
    gain: np.ndarray
    """The ratio of their sizes."""

    @property
    def proved(self) -> dict[str, bool]:
        return {axis: bool(each >= PROVING) for axis, each in zip(AXES, self.correlation, strict=True)}


def torque_signs(speeds: np.ndarray, angular_acceleration: np.ndarray, flights: Flights) -> Signs:
    """Refuses a map if another order of its rotors, or the other spin, explains the flight clearly better."""
    flying = flights.track.flying
    effort, spin = (np.asarray(x - low_pass(x, TRIM_HZ))[flying] for x in (low_pass(speeds**2), angular_acceleration))
    products, squares, sizes = spin.T @ effort, effort.T @ effort, np.linalg.norm(spin, axis=0) + 1e-30

    def signs(pattern: np.ndarray) -> Signs:
        size = np.sqrt(np.abs(np.sum(pattern @ squares * pattern, axis=1))) + 1e-30
        return Signs(np.sum(products * pattern, axis=1) / (size * sizes), sizes / size)

    mapped = signs(SIGNS)
    layouts = itertools.product(itertools.permutations(range(4)), (1, -1))
    scores = {(order, s): signs(SIGNS[:, order] * [[1], [1], [s]]).correlation.sum() for order, s in layouts}
    order, spin_sign = max(scores, key=scores.__getitem__)
    if scores[order, spin_sign] > mapped.correlation.sum() + _CLEARLY_BETTER and mapped.correlation.min() < PROVING:
        places = [Rotors._fields[order[Rotors._fields.index(rotor)]] for rotor in flights.rotors]
        cure = f"`rotors: [{', '.join(places)}]`" + " and `front_right_spin: cw`" * (spin_sign < 0)
        found = ", ".join(f"{axis} {each:+.2f}" for axis, each in zip(AXES, mapped.correlation, strict=True))
        raise InputError(
            f"the rotors fail the torque-sign check (correlations: {found}); "
            + (
                "check `rotors`, with `front_right_spin: ccw` first"
                if flights.reversed_spin
                else f"give the map {cure}"
            )
        )
    return mapped
