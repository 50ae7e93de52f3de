"""What a sweep remembers of its flights. Only the failed seeds grow with their number."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scipy.special import betaincinv

from flightgraph.tools.batch.orders import REFUSED, Order, Result

SAMPLE = 3000
"""How many flights the report plots one by one."""
LISTED_FAILURES = 100


def confidence_bounds(count: int, runs: int) -> tuple[float, float]:
    """Return the exact (Clopper-Pearson) 95 % interval of a rate."""
    low = betaincinv(count, runs - count + 1, 0.025) if count else 0.0
    high = betaincinv(count + 1, runs - count, 0.975) if count < runs else 1.0
    return float(low), float(high)


def median(counts: Counter[float]) -> float | None:
    total, seen, middle = sum(counts.values()), 0, []
    for value in sorted(counts):
        middle += [value for rank in ((total - 1) // 2, total // 2) if seen <= rank < seen + counts[value]]
        seen += counts[value]
    return sum(middle) / 2.0 if middle else None


class SweepStats:
    def __init__(self, columns: Sequence[str] = ()) -> None:
        self.columns = columns
        """The names of a Result's last four figures."""
        self.heaves_mm: Counter[float] = Counter()
        """How many boats had each heave, to a hundredth of a millimetre."""
        self.outcomes: Counter[str] = Counter()
        self.times: dict[bool, Counter[float]] = {True: Counter(), False: Counter()}
        """Counts of flight times, by whether the flight passed. Times are whole ticks, so few are different."""
        self.clearances_cm: Counter[int] = Counter()
        self.least_clearance = self.least_separation = math.inf
        self.failed_seeds = array("q")
        self.sample: list[tuple[Order, Result]] = []
        self.failures: list[tuple[Order, Result]] = []
        self.first_refusal: dict[str, Any] | None = None

    def add(self, order: Order, result: Result) -> None:
        passed = result.passed
        self.outcomes[result.outcome] += 1
        if not passed:
            self.failed_seeds.append(order.seed)
        if result.outcome == REFUSED:
            self.first_refusal = self.first_refusal or {"seed": order.seed, "reason": result.reason}
            return
        self.times[passed][result.sim_time] += 1
        if math.isfinite(result.min_clearance):
            self.clearances_cm[math.floor(100.0 * min(result.min_clearance, 100.0))] += 1
            self.least_clearance = min(self.least_clearance, result.min_clearance)
        self.least_separation = min(self.least_separation, result.min_separation)
        if "rms_heave" in self.columns and math.isfinite(result.rms.x):
            self.heaves_mm[round(1e3 * result.rms.x, 2)] += 1
        if len(self.sample) < SAMPLE:
            self.sample.append((order, result))
        if not passed and len(self.failures) < LISTED_FAILURES:
            self.failures.append((order, result))

    def _heave(self) -> dict[str, Any]:
        if not self.heaves_mm:
            return {}
        mean_mm = sum(mm * count for mm, count in self.heaves_mm.items()) / self.heaves_mm.total()
        return {"heave_rms": {"mean": mean_mm / 1e3, "most": max(self.heaves_mm) / 1e3}}

    def figures(self) -> dict[str, Any]:
        runs, rates = self.outcomes.total(), {}
        for outcome, count in self.outcomes.most_common():
            low, high = confidence_bounds(count, runs)
            rates[outcome] = {"rate": count / runs, "low": low, "high": high}
        return {
            "runs": runs,
            "outcomes": dict(self.outcomes.most_common()),
            "rates": rates,
            "failure_rate_at_most": confidence_bounds(len(self.failed_seeds), runs)[1],
            "median_sim_time": median(self.times[True] + self.times[False]),
            "median_sim_time_passed": median(self.times[True]),
            "min_clearance": self.least_clearance if math.isfinite(self.least_clearance) else None,
            **({"min_separation": self.least_separation} if math.isfinite(self.least_separation) else {}),
            **self._heave(),
            "failed_seeds": self.failed_seeds.tolist(),
            "first_refusal": self.first_refusal,
        }
