"""Makes docs/report.png and docs/studio.jpg: `forest` in its report and in Foxglove Studio. Needs `make studio`."""

import tempfile
from pathlib import Path

from helpers.browser import new_page
from helpers.layouts import VIEWERS
from helpers.studio import studio

import flightgraph

DOCS = Path(__file__).parents[1] / "docs"

with tempfile.TemporaryDirectory() as folder, new_page(1100, 740) as page:
    run = flightgraph.fly("forest", engine="ros", out=folder)
    page.goto(Path(folder, "report.html").as_uri())
    page.wait_for_selector("body[aria-busy=false]")
    page.fill("#scrub", str(round(run.sim_time * 2 / 3)))
    page.wait_for_timeout(500)
    page.screenshot(path=DOCS / "report.png")

    with studio(page, VIEWERS / "flightgraph.foxglove.json") as viewer:
        viewer.open(Path(folder, "bag"))
        viewer.wait_for_second(0)
        viewer.seek(0.3)
        page.mouse.move(0, 400)
        page.wait_for_timeout(15_000)
        page.screenshot(path=DOCS / "studio.jpg", quality=70)
