import base64
import json
import re
import sys
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from transforms3d.euler import quat2euler
from transforms3d.quaternions import rotate_vector

import flightgraph
from flight_core.signals import Event
from flight_core.table import leaves, rebuild
from flightgraph import fly, load
from flightgraph.features.catalog import load_scenario
from flightgraph.graph.wire import TRUTH
from flightgraph.report import panels, registry, write_report
from flightgraph.report.page import Banner, Section, Table, write_page
from flightgraph.report.view import View, pick
from flightgraph.runs.run import Series
from flightgraph.runs.summary import summarise

MARKUP = '</script><!--<b id="mine">$title & %{x}</b>'
LOOPS = ["Position", "Velocity", "Attitude", "Body rates", "Rotors and saturation"]
RAMMING = {
    "vehicle": "x500",
    "start": [0, 0, 3],
    "obstacles": [{"center": [5, 0, 3], "radius": 1}, {"center": [0, 9, 3], "radius": 2}],
    "bounds": [[-3, -6, 0], [12, 12, 7]],
    "events": [{"at": 0.2, "velocity": [3, 0, 0], "for": 4}, {"at": 0.5, "set": {"MC_ROLL_P": 5.5}}],
    "duration": 4,
}


@pytest.fixture(scope="module")
def collided(tmp_path_factory):
    out = tmp_path_factory.mktemp("collided")
    fly({**RAMMING, "guidance": "field"}, out=out)
    return load(out, most_samples=4000)


@pytest.fixture(scope="module")
def fleet():
    members = {"a": {"start": [0, 0, 3], "goal": [2, 2, 3]}, "b": {"start": [0, 6, 3], "goal": [40, 6, 3]}}
    events = [{"at": 1, "vehicle": "b", "set": {"MC_ROLL_P": 5.5}}]
    return fly({"vehicle": "x500", "namespace": "lab", "fleet": members, "events": events, "duration": 4})


class Report:
    """What a written file holds."""

    def __init__(self, run, folder):
        self.path = folder / "report.html"
        write_report(run, self.path)
        page = self.path.read_text(encoding="utf-8")
        self.html = page[page.index("<body>") : page.index("<script>")]
        stored = re.search(r"const packed = (.*?);</script>", page)[1]
        arrays = [np.frombuffer(base64.b64decode(text), "<f4") for text in json.loads(stored)["arrays"]]
        unpacked = json.loads(stored, object_hook=lambda each: arrays[each["$array"]] if "$array" in each else each)
        figures = iter(unpacked["figures"])
        self.sections, self.figures = {}, {}
        for tab, title, body in re.findall(r'data-tab="(\w*)">\s*<h2>(.*?)</h2>(.*?)</section>', self.html, re.S):
            name = f"{tab} {title}".strip()
            self.sections[name] = body
            if 'class="chart"' in body:
                self.figures[name] = next(figures)

    def lines(self, section, name):
        return np.array([trace["y"] for trace in self.figures[section]["data"] if trace["name"] == name])


def with_series(run, topic, series):
    return replace(run, series={**run.series, topic: series})


def test_a_collision_is_the_verdict_and_is_marked_on_the_obstacle_that_was_hit(collided, tmp_path):
    report = Report(collided, tmp_path)
    assert "<strong>failed</strong><span>collided</span>" in report.html
    assert "cut short" not in report.html
    assert list(report.sections) == ["Flight", *LOOPS, "Clearance", "Timeline"]
    scene = report.figures["Flight"]
    assert {group["name"]: group["rows"].tolist() for group in scene["spheres"]} == {
        "hit": [5, 0, 3, 1],
        "obstacles": [0, 9, 3, 2],
    }
    place = scene["vehicles"][0]["failure"]["place"]
    assert np.linalg.norm(place - [5, 0, 3]) == pytest.approx(1.445, abs=0.06)
    assert "<td>0.50</td><td>set</td><td>MC_ROLL_P = 5.5</td>" in report.sections["Timeline"]
    assert "<td>mode</td><td>pilot</td>" in report.sections["Timeline"]


def test_velocity_is_in_the_world_frame_and_attitude_is_in_degrees(fleet, tmp_path):
    report, truth = Report(fleet, tmp_path), fleet[f"a/{TRUTH}"].value
    turns, body_velocities = np.transpose(truth.orientation), np.transpose(truth.linear)
    world = [rotate_vector(velocity, turn) for velocity, turn in zip(body_velocities, turns, strict=True)]
    assert pytest.approx(np.array(world), abs=1e-4) == report.lines("a Velocity", "true").T
    assert pytest.approx(np.degrees([*map(quat2euler, turns)]), abs=1e-4) == report.lines("a Attitude", "true").T


def test_clearance_in_a_forest_is_that_of_the_nearest_of_all_obstacles():
    run = fly("forest", duration=5)
    view = View(run, run.scenario.crafts[0])
    spheres = np.array([[*sphere.center, sphere.radius] for sphere in view.craft.scene.obstacles])
    offsets = np.transpose(run[TRUTH].value.position)[:, None] - spheres[:, :3]
    assert view.clearance.gap_m == pytest.approx((np.linalg.norm(offsets, axis=2) - spheres[:, 3]).min(axis=1) - 0.445)


def test_the_timeline_spans_the_time_in_which_the_safety_filter_changed_the_setpoint(collided, tmp_path):
    assert "safety filter" not in Report(collided, tmp_path).figures["Timeline"]["layout"]["yaxis"]["ticktext"]
    time, selected = collided["setpoint/selected"]
    slowed = selected.velocity._replace(x=selected.velocity.x - ((time >= 0.5) & (time < 1.0)))
    filtered = with_series(collided, "setpoint/safe", Series(time, selected._replace(velocity=slowed)))
    (bars,) = [each for each in Report(filtered, tmp_path).figures["Timeline"]["data"] if each["text"] == "intervened"]
    assert (bars["base"].tolist(), bars["x"].tolist()) == ([0.5], [0.5])


def test_each_member_of_a_fleet_has_its_own_verdict_panels_and_events(fleet, tmp_path):
    report = Report(fleet, tmp_path)
    tabbed = {f"{name} {title}" for name in "ab" for title in (*LOOPS, "Timeline")}
    assert set(report.sections) == {"Flight", "Fleet", *tabbed}
    assert re.findall(r"<td>(\w)</td><td>x500</td><td>(\w+)", report.html) == [("a", "arrived"), ("b", "timeout")]
    assert [report.lines(f"{name} Position", "true")[1, 0] for name in "ab"] == [0, 6]
    assert ["MC_ROLL_P" in report.sections[f"{name} Timeline"] for name in "ab"] == [False, True]


def test_the_path_breaks_at_a_reset(tmp_path):
    run = fly("course", duration=2, events=[{"at": 1, "reset": True}])
    x = Report(run, tmp_path).figures["Flight"]["data"][0]["x"]
    (gap,) = np.flatnonzero(np.isnan(x))
    assert x[gap - 1] > 0.5
    assert x[gap + 1] == pytest.approx(0, abs=0.01)


def broken(run, samples):
    series = {
        topic: Series(time[:samples], pick(value, np.s_[:samples])) for topic, (time, value) in run.series.items()
    }
    cut = replace(run, series=series if samples else {}, events=[], health={}, sim_time=0.0, complete=False)
    return replace(cut, summary=summarise(cut, "the plant died"))


@pytest.mark.parametrize(("samples", "titles"), [(0, []), (1, [*LOOPS, "Clearance", "Timeline"])])
def test_a_run_that_broke_at_once_says_why(collided, tmp_path, samples, titles):
    report = Report(broken(collided, samples), tmp_path)
    assert "<span>broken</span><mark>cut short</mark>" in report.html
    assert "the plant died" in report.html
    assert list(report.sections) == ["Flight", *titles]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
@pytest.mark.parametrize("good", [0, 40])
def test_a_state_that_diverges_is_drawn_as_far_as_it_is_sound(collided, tmp_path, bad, good):
    time, truth = collided[TRUTH]
    spoiled = rebuild(truth, (np.where(np.arange(len(time)) < good, column, bad) for column in leaves(truth)))
    scene = Report(with_series(collided, TRUTH, Series(time, spoiled)), tmp_path).figures["Flight"]
    assert np.isfinite(scene["data"][0]["x"]).sum() == good
    assert scene["layout"]["scene"]["xaxis"]["range"] == pytest.approx([-3, 12], abs=0.5)


@pytest.mark.parametrize("members", [1, 2, 16])
def test_an_hour_among_the_most_obstacles_stays_under_10_mb(fleet, tmp_path, members):
    scenario = load_scenario(
        {
            "vehicle": "x500",
            "fleet": {f"v{i}": {"start": [0, i, 3]} for i in range(members)},
            "forest": {"count": 5000, "radius": [0.5, 1.5], "region": [[5, -99, 0], [200, 99, 9]]},
        }
    )
    random, time, series = np.random.default_rng(0), np.linspace(0, 3600, 8000), {}
    for craft in scenario.crafts:
        for topic, (_, value) in fleet.series.items():
            if topic.startswith("lab/a/"):
                columns = (random.uniform(0, 6, len(time)) for _ in leaves(value))
                series[topic.replace("lab/a", craft.name)] = Series(time, rebuild(value, columns))
    events = [(at, Event("note", message="<" * 500)) for at in time]
    run = replace(fleet, scenario=scenario, series=series, events=events, sim_time=3600.0)
    report = Report(replace(run, summary=summarise(run)), tmp_path)
    assert report.path.stat().st_size < 10e6
    assert report.figures["v0 Position"]["data"][-1]["x"][-1] == 3600


def test_a_new_file_adds_a_panel_where_its_topics_are_present(collided, tmp_path, monkeypatch, request):
    Report(collided, tmp_path)
    (tmp_path / "extra.py").write_text(
        "from flightgraph.report.page import Section\n"
        "from flightgraph.report.registry import panel\n"
        "panel(order=15, needs=['battery'])(lambda view: Section('Battery', []))\n"
        "panel(order=15, needs=['wind'])(lambda view: Section('Wind', []))\n"
    )
    monkeypatch.setattr(panels, "__path__", [*panels.__path__, str(tmp_path)])
    monkeypatch.setattr(registry, "_PANELS", list(registry._PANELS))
    request.addfinalizer(lambda: sys.modules.pop(f"{panels.__name__}.extra"))
    assert list(Report(collided, tmp_path).sections)[:3] == ["Flight", "Battery", "Position"]


def test_the_shell_shows_every_string_as_text(tmp_path):
    banner = Banner(True, MARKUP, MARKUP, [MARKUP], [(MARKUP, MARKUP)])
    section = Section(MARKUP, [Table([MARKUP], [[MARKUP]])], MARKUP, tab=MARKUP)
    write_page(tmp_path / "page.html", MARKUP, banner, [section])
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert '<b id="mine">' not in page
    assert page.count(escape(MARKUP)) == 14


VEHICLE_X = """() => {
  const canvas = document.querySelector(".vehicles");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const xs = [];
  for (let i = 0; i < data.length; i += 4)
    if (data[i + 3] && data[i + 2] < 60 && data[i] < 40) xs.push(i / 4 % canvas.width);
  return xs.reduce((a, b) => a + b) / xs.length;
}"""
"""The mean column of the airframe's dark pixels."""


def test_it_renders_offline_in_chromium_and_playback_moves_the_vehicle(collided, tmp_path, page):
    events = [(1.0, Event("note", message=MARKUP))]
    run = replace(collided, scenario=replace(collided.scenario, name=MARKUP), events=events)
    report, errors, requests = Report(run, tmp_path), [], []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.path.as_uri())
    page.wait_for_selector("body[aria-busy=false]")
    assert page.locator(".js-plotly-plot").count() == len(report.figures)
    assert page.inner_text("h1") == MARKUP

    def positions():
        page.evaluate("() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        return page.evaluate(VEHICLE_X), page.locator(".cursor").first.bounding_box()["x"]

    page.fill("#scrub", "0")
    at_start = positions()
    page.click("#play")
    page.wait_for_function("playback.time === flight.duration")
    assert min(np.subtract(positions(), at_start)) > 50

    page.locator(".chart").last.locator(".scatterlayer .point").first.hover(force=True)
    assert page.text_content(".hovertext") == f"1.00 s: note {MARKUP}"
    assert (errors, requests) == ([], [report.path.as_uri()])


def test_a_calibrations_tables_show_every_cell_and_its_generations_are_whole(tmp_path, page, monkeypatch):
    monkeypatch.setattr("flightgraph.tools.calibration.calibrate.TEST_WORLDS", 8)
    monkeypatch.setattr("flightgraph.tools.calibration.calibrate._FINAL_WORLDS", 8)
    flightgraph.calibrate("grove", generations=2, params={"duration": 1}, jobs=1, out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_selector("body[aria-busy=false]")
    hidden = "tables => tables.map((t) => t.scrollWidth - t.clientWidth + t.scrollHeight - t.clientHeight)"
    assert page.locator(".table").evaluate_all(hidden) == [0] * 4
    assert page.locator(".chart").first.locator(".xtick text").all_text_contents() == ["1", "2"]
