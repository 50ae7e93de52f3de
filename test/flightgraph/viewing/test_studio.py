"""The shipped layouts in the real Foxglove Studio. Things are told apart by their colours on the screen."""

import numpy as np
import pytest
from helpers.layouts import SHIPPED, VIEWERS, Layouts
from helpers.live import foxglove_url
from helpers.studio import MODULES, studio

from flightgraph import fly

pytestmark = pytest.mark.skipif(not MODULES.is_dir(), reason="Foxglove Studio is not installed: run `make studio`")

THINGS = {"obstacles": (217, 115, 51), "front rotors": (230, 64, 51), "path": (77, 204, 255), "route": (51, 230, 77)}
LINES = [(78, 152, 226), (245, 119, 77), (247, 223, 113), (92, 214, 169)]
"""Studio's colours for the lines of a plot."""
LEAST_PIXELS = {
    "flightgraph": {"obstacles": 5000, "front rotors": 100, "path": 100, "route": 20},
    "fleet": {"obstacles": 500, "front rotors": 5, "hull": 1000, "path": 100},
    "foil": {"hull": 5000, "path": 100},
}


def hue(pixels):
    red, green, blue = np.moveaxis(pixels, -1, 0)
    return np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue)


def coloured(pixels, colour, within_deg=6):
    """Lighting and opacity leave a hue as it is. A plot's points are lightened, which moves it a little."""
    near = np.cos(hue(pixels) - hue(np.array(colour))) > np.cos(np.radians(within_deg))
    return near & (np.ptp(pixels, axis=-1) > 50)


def things_in(view):
    """How many pixels each has. A vehicle counts only near the middle, where the camera keeps it."""
    high, wide, _ = view.shape
    middle = view[high // 3 : 2 * high // 3, wide // 3 : 2 * wide // 3]
    counts = {name: coloured(middle if "rotors" in name else view, colour).sum() for name, colour in THINGS.items()}
    return counts | {"hull": ((np.ptp(middle, axis=-1) < 12) & (middle.min(axis=-1) > 120)).sum()}


@pytest.mark.parametrize("name", SHIPPED)
def test_a_bags_vehicles_obstacles_plots_and_health_are_drawn(name, page, tmp_path):
    fly(SHIPPED[name], duration=8, out=tmp_path)
    plots, errors = Layouts.shipped(name).panels("Plot"), []
    page.on("pageerror", lambda error: errors.append(error))

    def drawn():
        (view,), charts = viewer.drawn("3D", "Plot")
        counts = things_in(view)
        assert all(counts[thing] >= least for thing, least in LEAST_PIXELS[name].items()), counts
        assert "obstacles" in LEAST_PIXELS[name] or counts["obstacles"] < 50
        assert len(charts) == len(plots)
        for chart, plot in zip(charts, plots, strict=True):
            columns = np.array([coloured(chart, colour, 14).any(axis=0) for colour in LINES[: len(plot["paths"])]])
            assert columns.sum(axis=1).min() > 10 and columns.any(axis=0).mean() > 0.7, plot["foxglovePanelTitle"]

    with studio(page, VIEWERS / f"{name}.foxglove.json") as viewer:
        viewer.open(tmp_path / "bag")
        viewer.wait_for_second(0)
        viewer.panels("DiagnosticSummary").last.get_by_text("running").first.wait_for()
        for plot in plots:
            page.get_by_text(plot["foxglovePanelTitle"], exact=True).wait_for()
        viewer.seek(0.9)
        viewer.wait_for_second(7)
        try:
            viewer.until(drawn)
        finally:
            page.screenshot(path=tmp_path / "studio.png")
    assert errors == []


def test_a_click_and_the_teleop_pad_reach_a_live_flight_and_a_new_panel_has_the_obstacles(page, live):
    """The flight is paused, so that drawing without a GPU keeps up."""
    from geometry_msgs.msg import PoseStamped, Twist

    ahead = {"vehicle": "x500", "start": [10, 5, 2], "obstacles": [{"center": [16, 7, 2], "radius": 1}]}
    flight = live.fly(ahead, "--paused", "--foxglove")
    goals, twists = live.listen(PoseStamped, "goal_pose"), live.listen(Twist, "cmd_vel")
    live.until(lambda: all(each.get_publisher_count() for each in live.node.subscriptions))

    def obstacles_in(panels):
        (views,) = viewer.drawn("3D")
        assert [things_in(view)["obstacles"] > 200 for view in views] == [True] * panels

    with studio(page, VIEWERS / "flightgraph.foxglove.json") as viewer:
        viewer.connect(foxglove_url(live, flight))
        viewer.until(lambda: obstacles_in(1))
        page.get_by_test_id("publish-button").click()
        canvas = viewer.panels("3D").locator("canvas")
        size = canvas.bounding_box()
        for up in (40, 60):
            canvas.click(position={"x": size["width"] / 2, "y": size["height"] / 2 - up})
        goal = live.until(lambda: goals)[0]
        assert goal.header.frame_id == "map" and goal.pose.position.z == 0
        assert 10.5 < goal.pose.position.x < 13 and goal.pose.position.y == pytest.approx(5, abs=0.6)

        viewer.panels("Teleop").first.locator("g[role=button]").first.click(delay=300)
        assert live.until(lambda: twists)[0].linear.x == 2

        viewer.panels("3D").get_by_test_id("panel-menu").click()
        page.get_by_text("Split vertical").click()
        viewer.until(lambda: obstacles_in(2))
