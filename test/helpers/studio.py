"""The real Foxglove Studio from npm, in Chromium. `make studio` installs it."""

import io
import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

MODULES = Path(os.environ.get("FLIGHTGRAPH_STUDIO", Path(__file__).parents[2] / ".venv/studio")) / "node_modules"


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        own = {"/": Path(__file__).with_suffix(".html"), "/layout.json": self.server.layout}
        return str(own.get(path.partition("?")[0]) or super().translate_path(path))

    def log_message(self, *arguments):
        pass


class Studio:
    def __init__(self, page, url):
        self.page, self._url = page, url

    def open(self, bag):
        self.page.goto(self._url)
        self.page.locator("input[type=file]").first.set_input_files(next(bag.glob("*.mcap")))

    def connect(self, address):
        self.page.goto(f"{self._url}?ds=foxglove-websocket&ds.url={address}")

    def pixels(self):
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")).astype(int)


@contextmanager
def studio(page, layout):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=MODULES)) as server:
        server.layout = layout
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield Studio(page, f"http://127.0.0.1:{server.server_port}/")
        finally:
            server.shutdown()
