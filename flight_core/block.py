"""The unit of a flight graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

from flight_core.parameters import Parameter, Values
from flight_core.sampling import NEVER, Clock
from flight_core.scene import Scene
from flight_core.signals import Event

HOST_INPUTS = ("time_s", "noise", "outside")
"""Fields of a block's inputs that its host fills: the stamp, standard normal draws, requests."""
Variances = Mapping[str, tuple[float, ...]]
"""By port, the diagonals of its message's covariances, one after another. A port that is absent has unknown ones."""
Resized = tuple[tuple[Any, Any], ...]
"""Pairs of the signal that ports declare and the one that they carry, such as Rotors and that of six rotors."""


class Setup(NamedTuple):
    """What a block is built from: its own parameters by name, its period in seconds, the scene."""

    values: Values
    dt: float
    scene: Scene
    clocks: Mapping[str, Clock] = {}
    """By input port, for those that have a producer."""

    def clock(self, port: str) -> Clock:
        """Return when a port gets its samples, for `flight_core.sampling.is_new`."""
        return self.clocks.get(port, NEVER)


@dataclass(frozen=True)
class Block:
    """`step(params, state, inputs) -> (state, outputs)`, with what is needed to host it.

    A step reads no clock, file, socket or global random source.
    """

    name: str
    rate: int | str | tuple[str, ...]
    """The block's rate in Hz, or a rate parameter's name, or several names for their least common multiple."""
    inputs: Any
    """A NamedTuple class: one field for each port, annotated with its signal type."""
    outputs: Any
    step: Callable[[Any, Any, Any], tuple[Any, ...]]
    parameters: tuple[Parameter, ...] = ()
    configure: Callable[[Setup], Any] = lambda setup: setup
    """Makes `params`, at the start and after each change of a parameter."""
    initial: Callable[[Setup], Any] = lambda setup: ()
    """Makes `state`, at the start and at each reset."""
    noise: int = 0
    """How many draws `inputs.noise` holds."""
    on_event: Callable[[Any, Event], Any] = lambda state, event: state
    """The state after an event from the gateway."""
    renew: Callable[[Setup, Any, Any], Any] | None = None
    """Does rare work that no kernel can. The step then returns a third value, and if that is
    true, the host makes a new state from the setup, the state and the inputs with this, and steps again."""
    on_reset: Callable[[Setup, Any], Any] | None = None
    """Makes `state` at a reset in place of `initial`, for a block that keeps some of it. Not for kernels."""

    usual_step: Callable[[Any, Any, Any], tuple[Any, Any, Any]] | None = None
    """For a `step` that is no kernel, a kernel that stands in for it except when its third result is true."""
    variances: Callable[[Setup, Variances], Variances] | None = None
    """Gives the variances of its outputs, from the whole vehicle's parameters and the known variances of its inputs."""
    plan: Callable[[Any], Any] | None = None
    """Gives the points that a state has planned, as a (3, n) array. They are published after `renew` and a reset."""
    resized: Resized = ()
    """Set by the graph, for the vehicle that it is in."""

    def _ports(self, side: Any) -> dict[str, Any]:
        return {port: dict(self.resized).get(kind, kind) for port, kind in get_type_hints(side).items()}

    @cached_property
    def input_ports(self) -> dict[str, Any]:
        return {port: kind for port, kind in self._ports(self.inputs).items() if port not in HOST_INPUTS}

    @cached_property
    def output_ports(self) -> dict[str, Any]:
        return self._ports(self.outputs)
