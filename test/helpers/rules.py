"""What tests of behavior rules share: the engine on a bench, and flights by radio."""

from dataclasses import replace
from functools import cache

import numpy as np

from flight_core.block import Setup
from flight_core.follow import FollowStatus
from flight_core.piloting import FLIGHT_STATES, FlightStatus
from flight_core.quaternion import LEVEL
from flight_core.radio import NO_STICKS, Link, Sticks
from flight_core.requests import set_values
from flight_core.scene import Scene
from flight_core.signals import Battery, Event, Odometry, go_to, unset
from flight_core.status import ModeStatus, Task
from flight_core.vector import NO_VECTOR, ZERO, Vec3
from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.features.rules.rule_nodes import firmware_of
from ng_behaviors.engine import Engine
from ng_behaviors.world import DT, Inputs

CENTRED = Sticks(*[0.0] * len(Sticks._fields))


@cache
def x500():
    return load_graph({"vehicle": "x500", "rules": []})


class Bench:
    """The engine, with inputs that a test sets, and a gateway that returns each change two ticks later."""

    def __init__(self, *rules, scene=Scene(), slots=None, **values):  # noqa: B008
        craft = x500().scenario.crafts[0]
        given = craft.extras["rules"]._replace(lines=tuple(only(*rules)), stored=slots or {})
        self.values = {**x500().values[""], **values}
        self.engine = Engine(firmware_of(replace(craft, extras={"rules": given})), Setup(self.values, DT, scene))
        self.inputs = Inputs(
            CENTRED,
            CENTRED,
            Link(0.0),
            Odometry(ZERO, LEVEL, ZERO, ZERO),
            Battery(16.8, 1.0),
            FlightStatus(0.0, 0.0, 0.0),
            Task(0.0, 0.0),
            go_to(NO_VECTOR),
            ModeStatus(0.0),
            unset(FollowStatus),
        )
        self.history, self._sticks = [], CENTRED

    def run(self, ticks=1, *, fs=None, radio=True, at=None, **given):
        """Sticks and pots by name, `fs` a flight state, `at` a position, and any input. They stay so."""
        self._sticks = self._sticks._replace(
            **{name: float(given.pop(name)) for name in Sticks._fields if name in given}
        )
        heard = self._sticks if radio else NO_STICKS
        inputs = self.inputs._replace(**{"sticks": heard, "teacher": heard, **given})
        if fs:
            inputs = inputs._replace(flight=inputs.flight._replace(flight_state=float(FLIGHT_STATES.index(fs))))
        self.inputs = inputs._replace(state=inputs.state._replace(position=Vec3(*at))) if at else inputs
        for _ in range(ticks):
            for request in self.history[-2].requests if len(self.history) > 1 else ():
                if request.name == "set":
                    declared = x500().declared[""]
                    self.values = self.values | {k: declared[k].check(v) for k, v in set_values(request).items()}
                self.engine.hear(request)
            self.history.append(self.engine.step(self.values, self.inputs))
        return self.history[-1]

    def say(self, line):
        self.engine.hear(Event("console", message=line))
        return self.run(radio=self.inputs.sticks is not NO_STICKS).replies[0]

    def do(self, action, ticks=3):
        reply = self.say(f"do {action}")
        assert not reply.level, reply.message
        return self.run(ticks)

    def events(self, name, port="events"):
        return [event for outputs in self.history for event in getattr(outputs, port) if event.name == name]


def sticks(at, **positions):
    return {"at": at, "sticks": positions}


def do(at, action):
    return {"at": at, "console": f"do {action}"}


def aloft(*events, duration, rules=(), height=10, **keys):
    """A flight that starts in the air, by hand, with centred sticks."""
    scenario = {"vehicle": "x500", "start": [0, 0, height], "rules": only(*rules), "duration": duration}
    return fly({**scenario, "events": [sticks(0), *events], **keys})


def grounded(*events, duration, rules=(), **keys):
    """With the default rules and these."""
    lines = added(*rules) or "default"
    return fly({"vehicle": "x500", "rules": lines, "duration": duration, "events": [sticks(0), *events], **keys})


def added(*rules):
    return [f"behavior add {rule}" for rule in rules]


def only(*rules):
    return ["behavior clear", *added(*rules)]


def arm(at=0.1):
    return sticks(at, yaw="right"), sticks(at + 0.2, yaw="center")


def sample(run, topic, time):
    """The newest at that time."""
    series = run[topic]
    return _pick(series.value, np.searchsorted(series.time, time + 1e-6) - 1)


def _pick(table, row):
    return type(table)(*(_pick(each, row) for each in table)) if isinstance(table, tuple) else float(table[row])


def place(run, time):
    return sample(run, "ground_truth/odom", time).position


def happened(run, name):
    return [(round(time, 2), event) for time, event in run.events if event.name == name]
