"""One vehicle's part of a run, as panels read it."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from transforms3d.euler import quat2euler

from flight_core.quaternion import Quat
from flight_core.scene import Sphere, obstacle_table
from flight_core.signals import Event
from flight_core.table import leaves, rebuild
from flight_core.vector import Vec3, norm, sub
from flightgraph.bags.codec import spell
from flightgraph.graph.feature import catalog_of
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.run import Run, Series
from flightgraph.scenario.model import Craft

MOST_SAMPLES = 8000
"""The most samples of one topic, shared by a fleet. This bounds the size of the file."""
_STRETCH = 32


def pick(table: Any, rows: Any) -> Any:
    """Return the table of those rows, given as any NumPy index."""
    return rebuild(table, (column[rows] for column in leaves(table)))


def euler_deg(q_world_body: Quat) -> np.ndarray:
    """Return rows of roll, pitch and yaw for a table of attitudes, in the order z-y-x. An unset one gives NaN."""
    rows = np.column_stack(q_world_body)
    angles, is_set = np.full((len(rows), 3), np.nan), np.isfinite(rows).all(axis=1)
    angles[is_set] = np.reshape([quat2euler(row) for row in rows[is_set].tolist()], (-1, 3))
    return np.asarray(np.degrees(angles.T))


class Clearance(NamedTuple):
    """At each true sample, the gap from the bounding sphere to the nearest obstacle, and that obstacle's row."""

    time: np.ndarray
    gap_m: np.ndarray
    nearest: np.ndarray


def _gaps(obstacles: Sphere, point: Vec3) -> Any:
    return norm(sub(obstacles.center, point)) - obstacles.radius


def _nearest(obstacles: Sphere, stretch: Vec3) -> np.ndarray:
    """Return each point's nearest obstacle. Within r of the middle, it is at most 2 r further than the middle's own."""
    middle = pick(stretch, len(np.asarray(stretch.x)) // 2)
    gaps = _gaps(obstacles, middle)
    rows = np.flatnonzero(~(gaps > gaps.min() + 2.0 * np.max(norm(sub(stretch, middle)))))
    nearest: np.ndarray = rows[_gaps(pick(obstacles, rows), pick(stretch, np.s_[:, None])).argmin(axis=1)]
    return nearest


@dataclass
class View:
    run: Run
    craft: Craft

    def __contains__(self, topic: str) -> bool:
        return self.run.scenario.path(self.craft.name, topic) in self.run.series

    def __getitem__(self, topic: str) -> Series:
        """Return a topic by its wiring name, thinned evenly to this vehicle's share, with its last sample."""
        series = self.whole(topic)
        count = len(series.time)
        stride = math.ceil(count / self.share(MOST_SAMPLES))
        rows = np.append(np.arange(0, count - 1, stride), count - 1)
        return Series(series.time[rows], pick(series.value, rows))

    def whole(self, topic: str) -> Series:
        """Return all of a topic's samples that the run has, unthinned."""
        return self.run.series[self.run.scenario.path(self.craft.name, topic)]

    def share(self, total: int) -> int:
        return total // len(self.run.scenario.crafts)

    def changes(self, topic: str, field: str) -> list[tuple[float, str]]:
        """Return when a status changed, and the name that its field then had."""
        if topic not in self:
            return []
        time, status = self.whole(topic)
        columns = np.nan_to_num(leaves(status))
        changed = np.append(True, np.diff(columns).any(axis=0))
        numbers = getattr(status, field)[changed]
        return [(at, spell(field, number)) for at, number in zip(time[changed].tolist(), numbers, strict=True)]

    def transitions(self, topic: str, field: str) -> list[tuple[float, str]]:
        """Return `changes` without those in which only the status's other fields changed."""
        return [next(same) for _, same in groupby(self.changes(topic, field), key=itemgetter(1))]

    @cached_property
    def verdicts(self) -> list[tuple[float, str]]:
        """Return each outcome, when it was first given. There can be several, as a reset clears one."""
        return [(at, outcome) for at, outcome in self.transitions("verdict", "outcome") if outcome != "flying"]

    @cached_property
    def events(self) -> list[tuple[float, Event]]:
        return [(at, event) for at, event in self.run.events if event.vehicle in ("", self.craft.name)]

    @property
    def values(self) -> dict[str, Any]:
        """Return the vehicle's constants and parameters, as they were at the start."""
        return self.craft.parameters.values

    @property
    def flies(self) -> bool:
        return catalog_of(self.run.scenario).kinds[self.craft.kind].flies

    @cached_property
    def clearance(self) -> Clearance | None:
        if not self.craft.scene.obstacles or TRUTH not in self or not self.flies:
            return None
        obstacles, (time, truth) = obstacle_table(self.craft.scene.obstacles), self[TRUTH]
        stretches = (pick(truth.position, np.s_[first : first + _STRETCH]) for first in range(0, len(time), _STRETCH))
        nearest = np.concatenate([_nearest(obstacles, stretch) for stretch in stretches])
        return Clearance(time, _gaps(pick(obstacles, nearest), truth.position) - self.values["radius"], nearest)
