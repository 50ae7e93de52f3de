"""Queues requests from outside for the gateway's next tick, and refuses at once those that could do nothing."""

from collections.abc import Callable
from typing import Any, get_type_hints

from flight_core.errors import InputError
from flight_core.limits import TAKEOFF_HEIGHT
from flight_core.piloting import AUTO_ARM, LANDED
from flight_core.requests import COMMAND_S, COMMANDS, Goal, Request, Steer, Trajectory, is_reset, set_values
from flight_core.signals import WARNING, Event, is_valid, unset
from flight_core.status import ACTION, MODE
from flight_core.transmitters import Frame
from flight_core.verdict import BATTERY_CRASH, BATTERY_FALL
from flightgraph.engines.health import Runner
from flightgraph.graph.gateway import REFUSED, lack_of
from flightgraph.graph.goals import Situation, waypoints_of
from flightgraph.graph.model import Graph
from flightgraph.graph.steering import steering_of

MOST_PENDING = 1000
"""Requests between two ticks. Only a paused flight can gather so many."""
_LEAVING = ("goto", "takeoff", "follow")
_EMPTY_BATTERY = (BATTERY_CRASH.number, BATTERY_FALL.number)
_KILLED = "the vehicle has been killed; only `reset` undoes that"


def _replaces(request: Request, earlier: Request) -> bool:
    """Only the newest steering for a vehicle matters, and the newest frame of each joystick."""
    if isinstance(request, Frame):
        return isinstance(earlier, Frame) and earlier[:2] == request[:2]
    return isinstance(request, Steer) and isinstance(earlier, Steer) and earlier.vehicle == request.vehicle


class Commander:
    def __init__(self, graph: Graph, gateway: Runner, newest: Callable[[str], Any]) -> None:
        """`newest` gives the last sample of a topic that the gateway reads."""
        self._graph, self._gateway, self._newest, self.instance = graph, gateway, newest, gateway.instance
        self._read = {read.topic for node in graph.nodes for read in node.reads.values()}

    @property
    def time_s(self) -> float:
        """The time at which a request will count."""
        return self._gateway.tick / self._graph.tick_hz

    def check(self, request: Request) -> None:
        """Raise an InputError that says why a request could do nothing, if so."""
        if self._gateway.finished:
            raise InputError("the flight is over")
        if isinstance(request, Steer | Trajectory):
            self._check_steering(request.vehicle)
        elif name := _command_of(request):
            self._check_command(request.vehicle, name)
        if isinstance(request, Goal | Steer | Trajectory):
            self._check_places(request)

    def add(self, request: Request) -> None:
        self.check(request)
        pending = [each for each in self.instance.outside if not _replaces(request, each)]
        if len(pending) >= MOST_PENDING:
            raise InputError(f"{MOST_PENDING} requests wait for the next tick; resume the flight")
        self.instance.outside = [*pending, request]

    def note_refusal(self, what: str, error: Exception, vehicle: str = "") -> None:
        """Put a refusal in the flight's events, and so in its summary."""
        if len(self.instance.outside) < MOST_PENDING:
            self.instance.outside.append(Event(REFUSED, (), vehicle, f"{what}: {error}", WARNING))

    def situation(self, vehicle: str) -> Situation:
        index, reads = self.instance.params.vehicles.index(vehicle), self.instance.node.reads
        ports = {f"{port}_{index}": signal for port, signal in get_type_hints(Situation).items()}
        return Situation(*(self._newest(reads[x].topic) if x in reads else unset(ports[x]) for x in ports))

    def _waiting(self, vehicle: str) -> list[Request]:
        pending = (*self.instance.state.held_back, *self.instance.outside)
        return [each for each in pending if each.vehicle in ("", vehicle)]

    def _task(self, vehicle: str, seen: Situation) -> str:
        """Return what the vehicle will be doing, after the commands that its mission does not show yet."""
        time_s, last = self.instance.state.commands.get(vehicle, (0.0, ""))
        told = [last] if last and self.time_s < time_s + COMMAND_S + self.instance.setup.dt else []
        told += [name for each in self._waiting(vehicle) if (name := _command_of(each, "reset"))]
        task = dict[float, str](enumerate(ACTION._fields)).get(seen.task.action, "")
        for name in told:
            task = task if task == "kill" and name != "reset" else name
        return task

    def _check_steering(self, vehicle: str) -> None:
        if self._graph.path(vehicle, "setpoint/pilot") not in self._read:
            raise InputError("no node of this vehicle takes steering")
        if self._task(vehicle, self.situation(vehicle)) == "kill":
            raise InputError(_KILLED)

    def _check_places(self, request: Goal | Steer | Trajectory) -> None:
        """Without a present pose this is left to the gateway, which waits for one."""
        seen, params = self.situation(request.vehicle), self.instance.params
        if not is_valid(seen.state) or any(map(is_reset, self._waiting(request.vehicle))):
            return
        if isinstance(request, Goal):
            waypoints_of(request, seen.state, params.bounds)
        elif isinstance(request, Steer) or request.points:
            steering_of(request, seen.state, params.bounds, self.time_s, params.timeout_s)

    def _check_command(self, vehicle: str, name: str) -> None:
        graph, seen, state = self._graph, self.situation(vehicle), self.instance.state
        craft = next(each for each in graph.scenario.crafts if each.name == vehicle)
        if graph.path(vehicle, "mission/task") not in graph.topics:
            if name == "goto" or not (craft.plugins or craft.external):  # A user's node may take the event.
                raise InputError("this vehicle has no mission node, which would take the command")
            return
        task, values = self._task(vehicle, seen), graph.values[vehicle] | state.changes.get(vehicle, {})
        for each in self._waiting(vehicle):
            values |= set_values(each) if isinstance(each, Event) and each.name == "set" else {}
        is_steered = vehicle in state.steering and self.time_s < state.steering[vehicle].lapses_s
        rests = seen.mode.mode == MODE.landed and task in ("wait", "done")
        motors_off, is_empty = seen.flight.flight_state == LANDED, seen.verdict.reason in _EMPTY_BATTERY
        if task in ("", "reset"):  # Its nodes have yet to show their initial states.
            rests, is_empty = craft.scene.starts_landed and not craft.scene.mission, False
            motors_off = craft.scene.starts_landed and AUTO_ARM.name in values
        leaves, ceiling_m = name in _LEAVING, craft.scene.bounds.high.z
        if task == "kill":
            raise InputError(_KILLED)
        if (vehicle, name) in self.instance.params.unable:
            raise InputError(lack_of(name))
        if name in ("land", "hold") and rests and not is_steered:
            raise InputError("the vehicle is on the ground")
        if leaves and is_empty:
            raise InputError("the battery is empty; `reset` fills it")
        if leaves and motors_off and not values[AUTO_ARM.name]:
            raise InputError(f"the motors are off; start them, or set {AUTO_ARM.name} to 1")
        if name == "takeoff" and values[TAKEOFF_HEIGHT.name] >= ceiling_m:
            raise InputError(f"{TAKEOFF_HEIGHT.name} is not within the bounds; set it to under {ceiling_m:g}")


def _command_of(request: Request, *others: str) -> str:
    """Return the name of a request that replaces a mission, or is one of these events."""
    name = "goto" if isinstance(request, Goal) else request.name if isinstance(request, Event) else ""
    return name if name in (*COMMANDS, *others) else ""
