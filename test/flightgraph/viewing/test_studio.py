"""The shipped layouts in the real Foxglove Studio. Things are told apart by their colours on the screen."""

import numpy as np
import pytest
from helpers.layouts import SHIPPED, VIEWERS, Layouts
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
