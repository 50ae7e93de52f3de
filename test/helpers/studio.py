"""The real Foxglove Studio from npm, in Chromium. `make studio` installs it."""

import base64
import os
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

MODULES = Path(os.environ.get("FLIGHTGRAPH_STUDIO", Path(__file__).parents[2] / ".venv/studio")) / "node_modules"
PATIENCE_S = 120
_DECODE = """async (png) => {
  const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([context.getImageData(0, 0, image.width, image.height).data]));
  await new Promise((read) => (reader.onload = read));
  return [image.width, reader.result.split(",")[1]];
}"""


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        own = {"/": Path(__file__).with_suffix(".html"), "/layout.json": self.server.layout}
        return str(own.get(path.partition("?")[0]) or super().translate_path(path))

    def log_message(self, *arguments):
        pass


class Studio:
    def __init__(self, page, url):
        self.page, self._url = page, url
        page.set_default_timeout(1000 * PATIENCE_S)

    def open(self, bag):
        self.page.goto(self._url)
        self.page.locator("input[type=file]").first.set_input_files(next(bag.glob("*.mcap")))
        self._close_sidebar()

    def connect(self, address):
        self.page.goto(f"{self._url}?ds=foxglove-websocket&ds.url={address}")
        self._close_sidebar()

    def _close_sidebar(self):
        self.page.get_by_text("/ground_truth/odom").first.wait_for()
        self.page.keyboard.press("Control+b")
        self.page.get_by_text("Data source", exact=True).wait_for(state="hidden")

    def panels(self, kind):
        return self.page.locator(f'[data-testid^="panel-mouseenter-container {kind}!"]')

    def seek(self, share):
        """Click that far along the bar, which is just above the buttons."""
        size = self.page.viewport_size
        self.page.mouse.click(8 + share * (size["width"] - 16), size["height"] - 56)

    def wait_for_second(self, second):
        self.page.locator(f'input[value*=":00:{second:02}."]').wait_for()

    def drawn(self, *kinds):
        """For each kind of panel, the RGB pixels of each one's canvas, as they are on the screen."""
        width, data = self.page.evaluate(_DECODE, base64.b64encode(self.page.screenshot()).decode())
        screen = np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4)[..., :3].astype(int)

        def inside(canvas):
            x, y, wide, high = (round(canvas.bounding_box()[key]) for key in ("x", "y", "width", "height"))
            return screen[y : y + high, x : x + wide]

        return [[*map(inside, self.panels(kind).locator("canvas").all())] for kind in kinds]

    def until(self, check):
        """Wait until `check` raises no AssertionError. Studio does not say when it has finished drawing."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                return check()
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                self.page.wait_for_timeout(200)


@contextmanager
def studio(page, layout):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=MODULES)) as server:
        server.layout = layout
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield Studio(page, f"http://127.0.0.1:{server.server_port}/")
        finally:
            server.shutdown()
