"""The plant's own kernels, traced into CasADi functions. The vehicle's constants are built in."""

from functools import partial
from typing import Any, NamedTuple

import casadi

from flight_core.errors import InputError
from flight_core.table import leaves
from flight_core.vector import ZERO
from flightgraph.base.document import number
from flightgraph.tools.export.expressions import as_written, column_of
from flightgraph.tools.plant import Plant, Vehicle
from quad_plant import linear
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, State
from quad_plant.rollout import flown, hovering, longest_step

MOST_SUBSTEPS = 10
"""Each is written out, with its Jacobian."""

MEANINGS = {
    "step": "The simulator's own step, with the ground at z = 0: the same operations in the same order.",
    "derivative": "The state's rate of change in free flight.",
    "derivative_jacobians": "Its derivatives by x and by u.",
    "discrete": "The state after the fixed interval, in free flight.",
    "discrete_jacobians": "That state, and its derivatives by x and by u.",
    "linearize": "The same four matrices in one coordinate fewer, with the attitude as a small turn in the body frame.",
}


class Model(NamedTuple):
    """Each function takes the states `x`, the commanded rotor speeds `u` and the `wind`. See docs/export.md."""

    step: Any
    derivative: Any
    derivative_jacobians: Any
    discrete: Any
    discrete_jacobians: Any
    linearize: Any
    dt: float
    """The interval of `discrete`."""
    plant: Plant

    @property
    def functions(self) -> list[Any]:
        return [getattr(self, name) for name in MEANINGS]


def _function(name: str, inputs: dict[str, Any], outputs: dict[str, Any]) -> Any:
    dense = [casadi.densify(each) if each.is_column() else each for each in outputs.values()]
    return casadi.Function(name, list(inputs.values()), dense, list(inputs), list(outputs), {"cse": True})


def _step(plant: Plant, x: Any, u: Any, wind: Any) -> Any:
    quad, on_ground, dt = plant.quad._replace(ground_z=0.0), casadi.SX.sym("on_ground"), casadi.SX.sym("dt")
    with as_written():
        state = State(like := hovering(quad), 0.0), casadi.vertcat(x, on_ground)
        end = column_of(partial(kernels_of(quad).step, quad), state, (like.rotor_speeds, u), (ZERO, wind), (0.0, dt))
        inputs = {"x": x, "on_ground": on_ground, "u": u, "wind": wind, "dt": dt}
        return _function("step", inputs, {"x_next": end[:-1], "on_ground_next": end[-1]})


def _coordinates(nominal: Motion, y: Motion) -> tuple[Any, ...]:
    return linear.coordinates(y, linear.turn(nominal.q_world_body, y.q_world_body))


def _linearize(like: Motion, inputs: dict[str, Any], rate: Any, end: Any) -> Any:
    """Trace `quad_plant.linear`'s matrices: the full Jacobians, between the maps to and from its coordinates."""
    x, u = inputs["x"], inputs["u"]
    delta, varied = casadi.SX.sym("delta", len(linear.coordinate_names(like))), casadi.SX.sym("varied", x.numel())
    displaced = column_of(linear.displaced, (like, x), ((0.0,) * delta.numel(), delta))
    into = casadi.substitute(casadi.jacobian(displaced, delta), delta, casadi.SX.zeros(delta.shape))

    def out_of(nominal: Any) -> Any:
        return casadi.jacobian(column_of(_coordinates, (like, nominal), (like, varied)), varied)

    here, there = out_of(x), out_of(end)
    turning = out_of(rate) - out_of(casadi.SX.zeros(x.shape))  # The nominal attitude turns too.
    matrices = {
        "A": here @ casadi.jtimes(rate, x, into) + turning @ into,
        "B": here @ casadi.jacobian(rate, u),
        "Ad": there @ casadi.jtimes(end, x, into),
        "Bd": there @ casadi.jacobian(end, u),
    }
    return _function("linearize", inputs, matrices)


def casadi_model(vehicle: Vehicle | Plant, dt: float | None = None) -> Model:
    """A vehicle's model as CasADi functions. `dt` is the interval of `discrete`; by default the vehicle's own step."""
    plant = vehicle if isinstance(vehicle, Plant) else Plant(vehicle)
    quad, like = plant.quad, hovering(plant.quad)
    interval = plant.dt if dt is None else number("dt", dt, 1e-6, 1e6, "s")
    steps = linear.substeps(quad, interval)
    if steps > MOST_SUBSTEPS:
        raise InputError(
            f"dt must be at most {MOST_SUBSTEPS * longest_step(quad):g} s, which is {MOST_SUBSTEPS} of this "
            "vehicle's longest steps; for more, call `discrete` several times"
        )
    inputs = {
        name: casadi.SX.sym(name, len(leaves(each)))
        for name, each in (("x", like), ("u", like.rotor_speeds), ("wind", ZERO))
    }
    x, u, wind = inputs.values()
    arguments = (like, x), (like.rotor_speeds, u), (ZERO, wind)
    rate = column_of(partial(kernels_of(quad).derivative, quad), *arguments)
    end = column_of(lambda start, held, air: flown(quad, start, [held] * steps, interval / steps, air), *arguments)
    return Model(
        _step(plant, x, u, wind),
        _function("derivative", inputs, {"x_dot": rate}),
        _function("derivative_jacobians", inputs, {"A": casadi.jacobian(rate, x), "B": casadi.jacobian(rate, u)}),
        _function("discrete", inputs, {"x_next": end}),
        _function(
            "discrete_jacobians", inputs, {"x_next": end, "Ad": casadi.jacobian(end, x), "Bd": casadi.jacobian(end, u)}
        ),
        _linearize(like, inputs, rate, end),
        interval,
        plant,
    )
