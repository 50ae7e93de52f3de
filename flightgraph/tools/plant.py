"""A vehicle's model outside any graph: to step it, and to linearise it for an MPC. See docs/model.md."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from flight_core.errors import InputError
from flight_core.quaternion import is_rotation, normalised, squared_norm
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from flightgraph.base.document import mapping, number
from flightgraph.features.catalog import load_graph
from quad_plant import linear, plant
from quad_plant.invariants import EPSILON, VIOLATIONS, violation
from quad_plant.kernels import kernels_of
from quad_plant.linear import Linearization
from quad_plant.model import Motion, Quadrotor
from quad_plant.rollout import flown, hovering, without_ground

Vehicle = str | os.PathLike[str] | Mapping[str, Any]
"""A shipped name, a vehicle file, or a mapping with such a file's keys."""

LONGEST_INTERVAL_S = 1.0
_LARGEST = 1e6
_FIELDS = {
    "position": "p_world",
    "velocity": "v_world",
    "attitude": "q_world_body",
    "rates": "w_body",
    "rotor_speeds": "rotor_speeds",
}


def _numbers(name: str, given: Any, kind: Any) -> Any:
    count = len(kind._fields)
    if not isinstance(given, list | tuple | np.ndarray) or np.ndim(np.array(given, object)) != 1 or len(given) != count:
        raise InputError(f"{name} must be {count} numbers: {', '.join(kind._fields)}")
    return kind(*(number(name, each, -_LARGEST, _LARGEST) for each in given))


class Plant:
    """The model of one vehicle, with any optional terms, in free flight: there is no ground."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.entry = dict(vehicle) if isinstance(vehicle, Mapping) else os.fspath(vehicle)
        try:
            graph = load_graph({"vehicle": self.entry})
        except InputError as error:  # The user gave no scenario, so the message should name none.
            raise InputError(str(error).removeprefix("scenario: ")) from None
        node = next((node for node in graph.nodes if node.block.step is plant.step), None)
        if node is None:
            raise InputError(f"{graph.scenario.crafts[0].model} is not a quadrotor; name one, such as x500 or rp1")
        params = node.block.configure(node.setup)
        if params.payload:
            raise InputError("only a flight carries a payload; remove SIM_PAYLOAD_MASS, or add it to the mass")
        self.name: str = graph.scenario.crafts[0].model
        self.values: dict[str, Any] = dict(node.setup.values)
        """The constants by their keys in a vehicle file, with defaults and estimates filled in."""
        self.quad: Quadrotor = without_ground(params.quad)
        self.dt: float = params.dt
        """The step that it flies with."""

    def state(self, **given: Any) -> Motion:
        """Return a hover at the origin, but for any of position, velocity, attitude, rates, rotor_speeds and energy."""
        entries = mapping(given, (*_FIELDS, "energy"))
        x = hovering(self.quad, energy=number("energy", entries.pop("energy", 0.0), 0.0, 1e12, "J"))
        x = x._replace(
            **{_FIELDS[key]: _numbers(key, value, type(getattr(x, _FIELDS[key]))) for key, value in entries.items()}
        )
        if not is_rotation(x.q_world_body):
            raise InputError("attitude must be a unit quaternion (w, x, y, z)")
        if abs(squared_norm(x.q_world_body) - 1.0) > 8.0 * EPSILON:
            x = x._replace(q_world_body=normalised(x.q_world_body))
        if code := int(violation(self.quad, x, EPSILON)):
            raise InputError(f"the state breaks {VIOLATIONS[code]}; they go from 0 to {self.quad.max_speed:.6g} rad/s")
        return x

    def _checked(self, state: Any, command: Any, wind: Any, dt: float | None) -> tuple[Motion, Rotors, Vec3, float]:
        if isinstance(state, Motion):
            state = {key: getattr(state, field) for key, field in _FIELDS.items()} | {"energy": state.energy}
        if not isinstance(state, Mapping | None):
            raise InputError("a state is a mapping such as {'velocity': [3, 0, 0]}, or what Plant.state gave")
        x = self.state(**mapping(dict(state or {})))
        return (
            x,
            x.rotor_speeds if command is None else _numbers("command", command, type(x.rotor_speeds)),
            _numbers("wind", wind, Vec3),
            self.dt if dt is None else number("dt", dt, 1e-9, LONGEST_INTERVAL_S, "s"),
        )

    def derivative(self, state: Any = None, command: Any = None, wind: Any = ZERO) -> Motion:
        return kernels_of(self.quad).derivative(self.quad, *self._checked(state, command, wind, None)[:3])

    def step(self, state: Any = None, command: Any = None, wind: Any = ZERO, dt: float | None = None) -> Motion:
        """Return the state after dt, in as few equal RK4 steps as the model allows."""
        x, speeds, air, interval = self._checked(state, command, wind, dt)
        steps = linear.substeps(self.quad, interval)
        return flown(self.quad, x, [speeds] * steps, interval / steps, air)

    def linearize(
        self, state: Any = None, command: Any = None, wind: Any = ZERO, dt: float | None = None
    ) -> Linearization:
        return linear.linearize(self.quad, *self._checked(state, command, wind, dt))

    @staticmethod
    def deviation(state: Motion, nominal: Motion) -> np.ndarray:
        """Return the coordinates, 16 with four rotors, that the matrices act on."""
        return linear.deviation(state, nominal)


def linearize(
    vehicle: Vehicle | Plant, state: Any = None, *, command: Any = None, wind: Any = ZERO, dt: float | None = None
) -> Linearization:
    """Return the A and B of a vehicle at a state, continuous and over dt.

    `state` is a mapping of any of position, velocity, attitude, rates, rotor_speeds and energy, or
    a state that a Plant gave; what it leaves out is as in a hover. `command` defaults to the rotor
    speeds, and dt to the vehicle's own step. Pass a Plant to read the vehicle's file only once.
    """
    return (vehicle if isinstance(vehicle, Plant) else Plant(vehicle)).linearize(state, command, wind, dt)
