"""How well a vehicle predicts flights: residuals, prediction errors, the acceptance table and the envelope."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from flight_core.airframe import STANDARD_GRAVITY
from quad_plant.analysis.fitting.replay import HORIZONS_MS, Replay
from quad_plant.analysis.fitting.rig import Rig
from quad_plant.analysis.fitting.series import DT, rms, steps
from quad_plant.analysis.fitting.track import Flights
from quad_plant.model import Motion, Quadrotor
from quad_plant.rollout import hover_speed


class Criterion(NamedTuple):
    meaning: str
    most: float
    unit: str
    per_unit: float

    def spelled(self, value: float | None) -> str:
        return "–" if value is None or math.isnan(value) else f"{value * self.per_unit:.3g} {self.unit}"


CRITERIA = {
    "force_nrmse": Criterion("Specific force, NRMSE", 0.10, "%", 100.0),
    "angular_acceleration_nrmse": Criterion("Angular acceleration, NRMSE", 0.15, "%", 100.0),
    "position_p95_m": Criterion("Position after 100 ms, 95th percentile", 0.03, "cm", 100.0),
    "attitude_p95_deg": Criterion("Attitude after 250 ms, 95th percentile", 3.0, "°", 1.0),
    "hover_speed_error": Criterion("Hover rotor speed against the log's median", 0.03, "%", 100.0),
}
"""They were fixed before any flight was evaluated, and no result changes them."""
BINS = {
    "airspeed_m_s": (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0),
    "body_rate_rad_s": (0.0, 0.5, 2.0, 6.0, 15.0),
    "thrust_g": (0.0, 0.5, 0.9, 1.1, 1.5, 2.5),
}
"""The lower edges. Thrust is the measured specific force along body z."""
MEASURED_STATE, COMMANDS, BASELINE = "measured_state", "commands", "constant_velocity_and_rate"
LEAST_CELL_S = 1.0
_PERCENTILES = {"p50": 50, "p95": 95}
_HOVER_M_S, _HOVER_RAD_S = 0.3, 0.5
_LANES = 20_000


class Scores:
    def __init__(self, quad: Quadrotor, rig: Rig, flights: Flights) -> None:
        track, self._quad, self._flights = flights.track, quad, flights
        replay = Replay(track)
        self.measured, self.residual = replay.measured(rig), replay.residual(quad, rig)
        speed, rate = (np.linalg.norm(each, axis=1) for each in (track.velocity, replay.rates))
        self.conditions = dict(zip(BINS, (speed, rate, self.measured[:, 2] / STANDARD_GRAVITY), strict=True))
        self._bins = {name: np.digitize(self.conditions[name], edges[1:]) for name, edges in BINS.items()}
        self._starts = starts = replay.starts(HORIZONS_MS[0])
        self._lasting = {ms: np.isin(starts, replay.starts(ms)) for ms in HORIZONS_MS}

        def errors(flown: Any) -> dict[int, np.ndarray]:
            """Return the position, velocity and attitude error of each start, by horizon."""
            parts = np.array_split(starts, 1 + len(starts) // _LANES)
            return dict(zip(HORIZONS_MS, np.hstack([list(sizes(part, flown(part))) for part in parts]), strict=True))

        def sizes(part: np.ndarray, states: Iterator[tuple[int, Motion]]) -> Iterator[np.ndarray]:
            for ahead, x in states:
                if round(1000.0 * ahead * DT) in HORIZONS_MS:
                    size = np.linalg.norm(replay.errors(part, ahead, x), axis=2).T * [1.0, 1.0, 180.0 / math.pi]
                    yield np.nan_to_num(size, nan=1e30, posinf=1e30)  # A prediction that blew up counts as the worst.

        self._errors = {MEASURED_STATE: errors(lambda part: replay.from_speeds(quad, rig, part))}
        if track.commands.size and (any(rig.command_curve) or not flights.commands_are_shares):
            self._errors[COMMANDS] = errors(lambda part: replay.from_commands(quad, rig, part))
        self._errors[BASELINE] = errors(replay.coasting)

    def _percentile(self, mode: str, ms: int, column: int, percent: int, rows: np.ndarray) -> float:
        errors = self._errors[mode][ms][self._lasting[ms] & rows[self._starts], column]
        return float(np.percentile(errors, percent)) if errors.size else math.nan

    def over(self, rows: np.ndarray) -> dict[str, Any]:
        """Return the errors of the flying samples among these, and of the predictions that start at them."""
        rows = rows & self._flights.track.flying
        figures: dict[str, Any] = {"seconds": rows.sum() * DT}
        for name, axes in (("force", slice(0, 3)), ("angular_acceleration", slice(3, 6))):
            error = rms(self.residual[rows, axes])
            figures |= {f"{name}_rmse": error, f"{name}_nrmse": error / max(rms(self.measured[rows, axes]), 1e-30)}
        figures["position_p95_m"] = self._percentile(MEASURED_STATE, 100, 0, 95, rows)
        figures["attitude_p95_deg"] = self._percentile(MEASURED_STATE, 250, 2, 95, rows)
        return figures

    def _hover_speed_error(self) -> float:
        track, (speed, rate, _) = self._flights.track, self.conditions.values()
        still = track.flying & (speed < _HOVER_M_S) & (rate < _HOVER_RAD_S)
        if not track.rotor_speeds.size or still.sum() < steps(LEAST_CELL_S):
            return math.nan
        logged = np.median(np.sqrt(np.mean(track.rotor_speeds[still] ** 2, axis=1)))
        return float(abs(hover_speed(self._quad) / logged - 1.0))

    def _span(self, name: str, index: int) -> tuple[float, float]:
        """A bin's edges. The outermost end where the flights do."""
        seen, edges = self.conditions[name][self._flights.track.flying], (*BINS[name], math.inf)
        return max(edges[index] if index else -math.inf, float(seen.min())), min(edges[index + 1], float(seen.max()))

    def _binned(self, name: str) -> list[dict[str, Any]]:
        filled = np.unique(self._bins[name][self._flights.track.flying]).tolist()
        return [{"range": self._span(name, index)} | self.over(self._bins[name] == index) for index in filled]

    def _envelope(self) -> list[dict[str, Any]]:
        """The cells with enough flight to judge. Any other is unvalidated."""
        cells = []
        for cell in itertools.product(*(range(len(edges)) for edges in BINS.values())):
            rows = np.all([self._bins[name] == index for name, index in zip(BINS, cell, strict=True)], axis=0)
            if (rows & self._flights.track.flying).sum() >= steps(LEAST_CELL_S):
                figures = self.over(rows)
                missed = [key for key, each in CRITERIA.items() if not figures.get(key, 0.0) <= each.most]
                spans = {name: self._span(name, index) for name, index in zip(BINS, cell, strict=True)}
                cells.append(spans | figures | {"missed": missed})
        return cells

    def _prediction(self, mode: str, ms: int) -> dict[str, Any]:
        flying = self._flights.track.flying
        return {"starts": int(self._lasting[ms].sum())} | {
            f"{name}_{label}_{unit}": self._percentile(mode, ms, column, percent, flying)
            for column, (name, unit) in enumerate((("position", "m"), ("velocity", "m_s"), ("attitude", "deg")))
            for label, percent in _PERCENTILES.items()
        }

    def _baseline(self) -> dict[str, float]:
        """The first four criteria without a vehicle: for the force its mean, and else constant velocity and rates."""
        flying = self._flights.track.flying
        force = self.measured[flying, :3]
        return {
            "force_nrmse": rms(force - force.mean(axis=0)) / rms(force),
            "angular_acceleration_nrmse": 1.0,
            "position_p95_m": self._percentile(BASELINE, 100, 0, 95, flying),
            "attitude_p95_deg": self._percentile(BASELINE, 250, 2, 95, flying),
        }

    def _flight(self, index: int) -> dict[str, Any]:
        rows = (self._flights.track.flight == index) & self._flights.track.flying
        steady = {"steady_error_rad_s2": self.residual[rows, 3:].mean(axis=0)}
        return self._flights.notes[index] | self.over(rows) | steady

    def summary(self) -> dict[str, Any]:
        track, baseline = self._flights.track, self._baseline()
        figures = self.over(track.flying) | {"hover_speed_error": self._hover_speed_error()}
        criteria = {
            key: {"value": figures[key], "most": each.most, "met": bool(figures[key] <= each.most)}
            | {"baseline": baseline.get(key)}
            for key, each in CRITERIA.items()
        }
        if math.isnan(figures["hover_speed_error"]):
            criteria["hover_speed_error"]["met"] = None
        cells = self._envelope()
        inside_s = sum(cell["seconds"] for cell in cells if not cell["missed"])
        flights = [self._flight(index) for index in range(len(self._flights.notes))]
        steady = sum(x["seconds"] * np.sum(x["steady_error_rad_s2"] ** 2) for x in flights) / figures["seconds"]
        return {
            "passed": all(each["met"] is not False for each in criteria.values()),
            **figures,
            "criteria": criteria,
            "worse_than_baseline": [key for key, x in baseline.items() if figures[key] > max(x, CRITERIA[key].most)],
            "steady_share": steady / max(figures["angular_acceleration_rmse"] ** 2, 1e-30),
            "rotor_speeds": "measured" if track.rotor_speeds.size else "inferred from commands",
            "prediction": {mode: {str(ms): self._prediction(mode, ms) for ms in HORIZONS_MS} for mode in self._errors},
            "binned": {name: self._binned(name) for name in BINS},
            "envelope": {"share_of_flight": inside_s / figures["seconds"], "cells": cells},
            "flights": flights,
        }
