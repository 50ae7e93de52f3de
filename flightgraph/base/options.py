"""How to run a flight. None of these changes its bits."""

import importlib.util
from typing import NamedTuple

from flight_core.errors import InputError, known
from flightgraph.base.document import number

ENGINES = ("ros", "direct", "compiled")


class Options(NamedTuple):
    engine: str = "ros"
    speed: float = 0.0
    processes: bool = False
    foxglove: bool = False
    paused: bool = False
    progress: bool = False

    def checked(self) -> "Options":
        engine = known(self.engine, ENGINES, "engine")
        for option in ("processes", "paused"):
            if engine != "ros" and getattr(self, option):
                raise InputError(f"--{option} needs the ros engine")
        if self.foxglove and importlib.util.find_spec("websockets") is None:
            raise InputError("--foxglove needs the `foxglove` extra; run `pip install 'websockets>=15'`")
        return self._replace(engine=engine, speed=number("speed", self.speed, 0.0, 1e6))
