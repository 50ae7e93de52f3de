"""Follow's measured figures. `python bench/follow.py [PLOT.svg]` prints them, and draws the comparison.

The real files are found through FLIGHTGRAPH_DATA, and left out without it.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from flight_core.table import leaves, rebuild
from flight_core.vector import norm, sub
from flightgraph import fly
from flightgraph.tools.batch.sweep import sweep

PLAIN = Path(__file__).parents[1] / "examples/plain_follow.yaml"
SEEDS = range(1, 11)
GAINS = (0.1, 0.3, 0.6, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0)
TRUTH, ERROR = "ground_truth/odom", "follow/error"
CASES = {
    "as shipped": {},
    "no heading sent": {"follow.link.heading": False},
    "0.5 m, 0.1 m/s and 2° of noise": {
        "follow.link.noise": 0.5,
        "follow.link.velocity_noise": 0.1,
        "follow.link.heading_noise": 2,
    },
    "x500": {"vehicle": "x500"},
    "FOLL_ACCEL_NE 2.5, FOLL_JERK_NE 5": {"FOLL_ACCEL_NE": 2.5, "FOLL_JERK_NE": 5},
}


def flown(scenario, changes):
    """Every topic's newest sample at each of Follow's ticks."""
    run = fly(scenario, params=changes)
    flight = {"time": run[ERROR].time}
    for name, (times, value) in run.series.items():
        rows = np.searchsorted(times, flight["time"], side="right") - 1
        flight[name] = rebuild(value, (column[rows] for column in leaves(value)))
    return flight


def rms(flight):
    return float(np.sqrt(np.nanmean(norm(flight[ERROR]) ** 2)))


def over_seeds(scenario, changes):
    return np.array([rms(flown(scenario, {**changes, "seed": seed})) for seed in SEEDS])


def figure_8():
    for name, changes in CASES.items():
        ours = over_seeds("follow", changes)
        line = f"{name}: Follow {ours.mean():.2f} m ({ours.min():.2f} to {ours.max():.2f})"
        if "follow.link.heading" not in changes and "FOLL_ACCEL_NE" not in changes:
            plain = {gain: over_seeds(PLAIN, {**changes, "FOLL_POS_P": gain}) for gain in GAINS}
            gain = min(plain, key=lambda each: plain[each].mean())
            line += f", plain law {plain[gain].mean():.2f} m at {gain:g}, worst ratio {(ours / plain[gain]).max():.2f}"
            line += f", plain law at 0.1 {plain[0.1].mean():.2f} m"
        print(line, flush=True)


def real_files(folder):
    behind = {"FOLL_OFS_TYPE": 1, "FOLL_OFS_X": -8, "FOLL_OFS_Z": -4, "FOLL_DIST_MAX": 0, "MPC_XY_VEL_MAX": 20}
    for name, duration in (("copter_real_flight.tlog", 985), ("windsurf_1hz.gpx", 6610)):
        for vehicle in ("rp1", "x500"):
            flight = flown({"vehicle": vehicle, "follow": str(folder / name), "duration": duration}, behind)
            status, command = flight["follow/status"], flight["setpoint/follow"]
            errors = norm(flight[ERROR])[status.lead == 1]
            print(
                f"{name}, {vehicle}: outcome {flight['verdict'].outcome[-1]:.0f} (2 is completed), "
                f"losses {(np.diff(status.lead) == 1)[status.lead[1:] == 2].sum()}, reboots {status.reboots[-1]:.0f}, "
                f"error median {np.nanmedian(errors):.1f} m and 95 % {np.nanpercentile(errors, 95):.1f} m, "
                f"commanded at most {np.nanmax(norm(command.velocity)):.1f} m/s "
                f"and {np.nanmax(norm(command.acceleration)):.1f} m/s², "
                f"lowest {flight[TRUTH].position.z.min():.1f} m",
                flush=True,
            )


def lost_leads():
    """The link fails for good. Every other offset is straight ahead of the lead, and all are at its height."""
    for vehicle in ("rp1", "x500"):
        random, nearest = np.random.default_rng(1), []
        for seed, lead in enumerate(("line", "circle", "figure8") * 50):
            bearing = random.uniform(0.0, 2.0 * np.pi) * (seed % 2)
            offset_m, silent_s, pace = random.uniform((3.0, 6.0, 1.0), (8.0, 20.0, 5.0)).tolist()
            link = {"latency": 0.1, "loss": 0.1, "outages": [{"at": silent_s}]}
            scenario = {"vehicle": vehicle, "seed": seed, "follow": {"lead": lead, "speed": pace, "link": link}}
            offset = {"FOLL_OFS_X": offset_m * np.cos(bearing), "FOLL_OFS_Y": offset_m * np.sin(bearing)}
            flight = flown({**scenario, "duration": silent_s + 15.0}, {"FOLL_OFS_TYPE": 1, **offset})
            gaps = norm(sub(flight[TRUTH].position, flight[f"lead/{TRUTH}"].position))
            nearest.append(gaps[flight["time"] > silent_s].min())
        print(f"lost lead, {vehicle}: within 1 m in {np.less(nearest, 1.0).sum()} of {len(nearest)}", flush=True)


def speed():
    with tempfile.TemporaryDirectory() as scratch:
        for vehicle in ("rp1", "x500"):
            summary = sweep(
                "follow_forest", 500, params={"fleet.follower.vehicle": vehicle}, out=f"{scratch}/{vehicle}"
            )
            print(f"forest, {vehicle}: {summary['outcomes']}, {summary['flights_per_second']:.0f} flights/s")
    for engine in ("direct", "ros"):
        for vehicle in ("rp1", "x500"):
            started = time.perf_counter()
            summary = fly("follow", engine=engine, vehicle=vehicle, duration=10).summary
            took_s = time.perf_counter() - started
            print(f"{engine}, {vehicle}: {summary['real_time_factor']:.1f}× real time, {took_s:.1f} s in all")


def plot(path):
    """One lap from above, and the error against time."""
    ours, plain = flown("follow", {}), flown(PLAIN, {})
    lap = (ours["time"] > 25.0) & (ours["time"] < 49.6)
    point = sub(ours[TRUTH].position, ours[ERROR])

    def line(x, y, colour, width):
        points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x[::4], y[::4], strict=True) if np.isfinite(a + b))
        return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    def text(x, y, words, colour="#333"):
        return f'<text x="{x}" y="{y}" fill="{colour}">{words}</text>'

    parts = [line(250 + 10 * point.x[lap], 170 - 10 * point.y[lap], "#ccc", 7), text(20, 24, "offset point", "#888")]
    parts += ['<path d="M20 315h100" stroke="#333"/>', text(55, 310, "10 m"), text(520, 24, "error, m")]
    for metres in range(5):
        parts += [f'<path d="M540 {290 - 55 * metres}h340" stroke="#ddd"/>', text(524, 294 - 55 * metres, metres)]
    parts += [text(534 + 6.8 * second, 310, f"{second} s") for second in range(0, 50, 10)]
    for x, name, flight, colour in ((130, "plain law", plain, "#ef7c00"), (320, "Follow", ours, "#1565c0")):
        place = flight[TRUTH].position
        parts += [line(250 + 10 * place.x[lap], 170 - 10 * place.y[lap], colour, 1.8)]
        parts += [line(540 + 6.8 * flight["time"], 290 - 55 * norm(flight[ERROR]), colour, 1.5)]
        parts += [text(x, 24, f"{name}, {rms(flight):.2f} m rms", colour)]
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 330" font-family="sans-serif" font-size="14">'
    Path(path).write_text("\n".join([head, '<rect width="900" height="330" fill="white"/>', *parts, "</svg>\n"]))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        plot(sys.argv[1])
    figure_8()
    lost_leads()
    if "FLIGHTGRAPH_DATA" in os.environ:
        real_files(Path(os.environ["FLIGHTGRAPH_DATA"]) / "files")
    speed()
