"""A flight's report: its verdict, every panel that has something to show, and playback."""

import json
import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np

from flight_core.vector import norm
from flightgraph.graph.feature import catalog_of
from flightgraph.graph.wire import TRUTH
from flightgraph.report import panels
from flightgraph.report.page import Banner, Section, asset, write_page
from flightgraph.report.registry import sections
from flightgraph.report.view import View
from flightgraph.runs.run import Run
from flightgraph.runs.summary import outcome_text, summarise


def _banner(run: Run, views: Sequence[View]) -> Banner:
    summary = run.summary or summarise(run)
    speeds = np.concatenate([[], *(norm(view[TRUTH].value.linear) for view in views if TRUTH in view)])
    speeds = speeds[np.isfinite(speeds)]
    figures = (
        ("Flight time", "{:.2f} s", summary["sim_time"]),
        ("Least clearance", "{:.2f} m", summary["min_clearance"]),
        ("Least separation", "{:.2f} m", summary.get("min_separation")),
        ("Top speed", "{:.3g} m/s", speeds.max().round(2) if speeds.size else None),
        ("Real-time factor", "{:.1f}×", summary["real_time_factor"]),
        ("Vehicle", "{}", ", ".join(dict.fromkeys(view.craft.model for view in views))),
        ("Seed", "{}", summary["seed"]),
    )
    return Banner(
        summary["passed"],
        outcome_text(summary).replace("_", " "),
        summary.get("reason", ""),
        ["cut short"] if summary["cut_short"] else [],
        [(name, form.format(value)) for name, form, value in figures if value is not None],
    )


def write_report(run: Run, path: Path) -> None:
    for module in pkgutil.iter_modules(panels.__path__):
        import_module(f"{panels.__name__}.{module.name}")
    for feature in catalog_of(run.scenario).features:
        if feature.panels:
            import_module(feature.panels)
    views = [View(run, craft) for craft in run.scenario.crafts]
    with np.errstate(invalid="ignore", over="ignore"):  # A flight that diverged still gets its report.
        banner, drawn = _banner(run, views), list(sections(views))
    write_playable(path, run.scenario.name, banner, drawn, run.sim_time)


def write_playable(path: Path, title: str, banner: Banner, drawn: Sequence[Section], duration_s: float) -> None:
    flight = json.dumps({"duration": duration_s, "controls": asset("playback.html")})
    scripts = [f"const flight = {flight};", *map(asset, ("playback.js", "scene.js", "vehicles.js", "boat.js"))]
    write_page(path, title, banner, drawn, scripts, asset("playback.css"))
