"""What conditions read and actions change. Each is given the World as its first argument."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.follow import FollowStatus
from flight_core.geodesy import Origin
from flight_core.outputs import Variables
from flight_core.parameters import Parameter, fixed
from flight_core.piloting import BY_RULE, LANDED, FlightStatus, Override
from flight_core.radio import FIRST_POT, NO_STICKS, Link, Sticks, is_heard
from flight_core.scalar import NAN
from flight_core.scene import Scene, Sphere
from flight_core.signals import Battery, Event, Odometry, Setpoint, unset
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import NO_VECTOR, all_finite, norm, sub
from ng_behaviors.devices import RATE_HZ, Devices
from ng_behaviors.settings import Settings

if TYPE_CHECKING:
    from ng_behaviors.configs import Configs

DT = 1.0 / RATE_HZ
CONFIG_SLOTS = 8

BATTERY_MINIMUM = Parameter("bat.minimum", 0.0, "V", 0.0, 1e3, "Voltage of a low battery; 0 means that at 20 % left")
PARAMETERS = (
    BATTERY_MINIMUM,
    fixed("GPS.origin.lat", 47.397742, "deg", -90.0, 90.0, "Latitude of the world's origin; PX4's simulated home"),
    fixed("GPS.origin.lon", 8.545594, "deg", -180.0, 180.0, "Longitude of the world's origin"),
)

_LOW_BATTERY_USED = 0.8
_VOLTS_ALPHA = DT / (DT + 0.5)
_MOVED = 0.02
"""The least movement of a stick or pot: 1 % of the travel from -1 to 1."""
_THROTTLE_TAKES_BACK = 0.1
_STALL_M = 0.5
_SURVEY_M = 0.5
_NO_OVERRIDE = Override()


class RefusedError(InputError):
    """An action cannot be done now. The flight goes on, and the reason is published."""


class Inputs(NamedTuple):
    sticks: Sticks
    teacher: Sticks
    link: Link
    state: Odometry
    battery: Battery
    flight: FlightStatus
    task: Task
    goal: Setpoint
    mode: ModeStatus
    follow: FollowStatus


class World:
    configs: "Configs"

    def __init__(self, scene: Scene, settings: Settings) -> None:
        self.scene, self.settings, self.devices = scene, settings, Devices()
        self.tick = -1
        """The ticks since the start or the last reset."""
        self.sticks = self.teacher = NO_STICKS
        """The sticks that fly, and the primary receiver's."""
        self.moved: set[int] = set()
        """Indices of the sticks and pots that have moved since they were last in here."""
        self.radio_was_heard = False
        self.state: Odometry = unset(Odometry)
        self.volts = NAN
        self.flight, self.last_flight_state = FlightStatus(LANDED, 0.0, 0.0), LANDED
        self.task: Task = unset(Task)
        self.mode: ModeStatus = unset(ModeStatus)
        self.follow: FollowStatus = unset(FollowStatus)
        self.goal = self.last_goal = NO_VECTOR
        """The mission's, at this tick and the one before."""
        self.latest_goal = scene.goals[0] if scene.goals else NO_VECTOR
        self.stalled_s = 0.0
        self.variables = [0] * len(Variables._fields)
        self.commands: list[Event] = []
        self.acting, self.acting_on_level = "", False
        """The number of the rule whose action runs, and whether it fires on every tick."""
        self._receiver, self._reported, self._throttle = 0.0, list(NO_STICKS), NAN
        self._latched_throttle = self._latched_at = self._level_throttle = NAN
        self._waves: dict[str, tuple[float, float, int]] = {}
        self._stalled_at = NO_VECTOR
        self._surveyed_at = NO_VECTOR
        self._near: list[Sphere] = []
        self._obstacles = np.array([(*each.center, each.radius) for each in scene.obstacles]).reshape(-1, 4).T.copy()

    def sense(self, inputs: Inputs) -> bool:
        """Start a tick, and return whether another radio has taken over."""
        self.tick = self.devices.tick = self.tick + 1
        handed_over, self._receiver = inputs.link.receiver != self._receiver, inputs.link.receiver
        self.sticks, self.teacher, self.state = inputs.sticks, inputs.teacher, inputs.state
        self.follow = inputs.follow
        self._note_movement(handed_over)
        if math.isfinite(volts := inputs.battery.voltage):
            self.volts = self.volts + _VOLTS_ALPHA * (volts - self.volts) if self.volts == self.volts else volts
        self.last_flight_state = self.flight.flight_state
        if math.isfinite(inputs.flight.flight_state):
            self.flight = inputs.flight
        self.task, self.mode, self.last_goal, self.goal = inputs.task, inputs.mode, self.goal, inputs.goal.position
        if self.task.action == ACTION.goto:
            self.latest_goal = self.goal
        if self.mode.mode in (MODE.goto, MODE.blocked) and norm(sub(self.state.position, self._stalled_at)) < _STALL_M:
            self.stalled_s += DT
        else:
            self.stalled_s, self._stalled_at = 0.0, self.state.position
        return handed_over

    def _note_movement(self, handed_over: bool) -> None:
        self.moved = set()
        if handed_over or not is_heard(self._reported):  # type: ignore[arg-type]
            self._reported = list(self.sticks)
        if not is_heard(self.sticks):
            self._reported[0] = NAN
            return
        self.radio_was_heard, self._throttle = True, self.sticks.throttle
        if self.sticks == tuple(self._reported):
            return
        for index, (now, then) in enumerate(zip(self.sticks, self._reported, strict=True)):
            if abs(now - then) > _MOVED or (now != then and abs(now) == 1.0 and abs(then) < 1.0):
                self._reported[index] = now
                self.moved.add(index)

    def pot(self, pot: int) -> float:
        """Return a pot's position from -1 to 1, or NaN without a signal."""
        return self.sticks[FIRST_POT + pot]

    def least_volts(self) -> float:
        """Return the voltage of a low battery. One that does not sag is never low by itself."""
        values = self.settings.in_effect
        share = min(math.sqrt(1.0 - _LOW_BATTERY_USED * values["battery_sag"]), 0.999)
        return float(values[BATTERY_MINIMUM.name] or values["battery_voltage"] * share)

    def origin(self) -> Origin:
        return Origin(self.settings.in_effect["GPS.origin.lat"], self.settings.in_effect["GPS.origin.lon"])

    def clearance_m(self) -> float:
        """Return the gap from the bounding sphere to the nearest obstacle, of the few that a nearby survey kept."""
        here = self.state.position
        if not all_finite(here):
            return NAN
        if not math.dist(here, self._surveyed_at) < _SURVEY_M:
            x, y, z, radius = self._obstacles
            gaps = np.sqrt(np.square(x - here.x) + np.square(y - here.y) + np.square(z - here.z)) - radius
            rows = np.flatnonzero(gaps <= gaps.min(initial=math.inf) + 2.0 * _SURVEY_M)
            self._surveyed_at, self._near = here, [self.scene.obstacles[row] for row in rows]
        gap = min((math.dist(here, each.center) - each.radius for each in self._near), default=math.inf)
        return gap - float(self.settings.in_effect["radius"])

    def command(self, name: str, **values: Any) -> None:
        """Ask the gateway for an event, which every block then gets."""
        given = (*((key, str(value)) for key, value in values.items()), (BY_RULE, self.acting))
        self.commands.append(Event(name, given))

    def override_throttle(self, from_hover: float) -> None:
        """Override the throttle: while a level rule fires, or for any other until the throttle stick moves."""
        if self.acting_on_level:
            self._level_throttle = from_hover
        else:
            self._latched_throttle, self._latched_at = from_hover, self._throttle

    def release_throttle(self) -> None:
        self._latched_throttle = NAN

    def start_wave(self, field: str, amplitude: float, period_s: float) -> None:
        """Start one sine wave on a field of Override, unless one is under way."""
        if field not in self._waves or (self.tick - self._waves[field][2]) * DT >= self._waves[field][1] - 1e-9:
            self._waves[field] = amplitude, period_s, self.tick

    def override(self) -> Override:
        """End a tick, and return what the rules do to the sticks."""
        level, self._level_throttle = self._level_throttle, NAN
        if self._latched_at != self._latched_at:
            self._latched_at = self._throttle
        if self.flight.flight_state == LANDED or abs(self._throttle - self._latched_at) > _THROTTLE_TAKES_BACK:
            self.release_throttle()
        throttle = level if level == level else self._latched_throttle
        fields = {"throttle": throttle} if throttle == throttle else {}
        for field, (amplitude, period_s, since) in list(self._waves.items()):
            if (phase := (self.tick - since) * DT / period_s) < 1.0 - 1e-9:
                fields[field] = amplitude * math.sin(math.tau * phase) + 0.0
            else:
                del self._waves[field]
        return Override(**fields) if fields else _NO_OVERRIDE
