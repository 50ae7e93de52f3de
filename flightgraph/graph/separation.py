"""Collisions between the members of a fleet. Each member's referee is wrapped in one that also watches the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from flight_core import verdict
from flight_core.block import Block, Setup
from flight_core.body import Body, gap_between
from flight_core.errors import InputError
from flight_core.quaternion import LEVEL
from flight_core.scalar import kernel, minimum, negate, where
from flight_core.signals import Event, Odometry, world_velocity
from flight_core.vector import ZERO, Vec3, norm, sub
from flight_core.verdict import FAR_M, FLYING, Finding, finding_of, found, is_failure, reported, verdict_of


class _Other(NamedTuple):
    body: Body
    member: float
    """Its index in the fleet."""


class _Params(NamedTuple):
    referee: Any
    body: Body
    others: tuple[_Other, ...]
    dt: float


class _State(NamedTuple):
    referee: Any
    finding: Finding
    """The collision, if that was the vehicle's first failure."""
    separation_m: float
    stopped: float


@cache
def _wrapped(step: Any, own_inputs: Any, outputs: Any, renews: bool, others: int) -> tuple[Any, Any]:
    """The inputs, which are the referee's and then `other_0` and so on, and the step."""
    ports = [*get_type_hints(own_inputs).items(), *((f"other_{index}", Odometry) for index in range(others))]
    count = len(own_inputs._fields)

    @kernel
    def step_among_others(params: _Params, state: _State, inputs: Any) -> tuple[_State, Any, bool]:
        results = step(params.referee, state.referee, own_inputs(*inputs[:count]))
        own, truths, truth = results[1].verdict, inputs[count:], inputs.truth
        finding, separation_m = state.finding, state.separation_m
        for index in range(others):
            other, there = params.others[index], truths[index]
            gap_m = gap_between(params.body, truth, other.body, there, params.dt)
            closing_m_s = norm(sub(world_velocity(truth), world_velocity(there)))
            first = (gap_m <= 0.0) & negate(is_failure(finding) | is_failure(finding_of(own)))
            finding = where(first, found(verdict.HIT_VEHICLE, inputs.time_s, closing_m_s, other.member), finding)
            separation_m = minimum(separation_m, gap_m)
        shown = where(is_failure(finding), finding, finding_of(own))
        return (
            _State(results[0], finding, separation_m, state.stopped),
            outputs(verdict_of(shown, own.min_clearance_m, reported(separation_m, shown.outcome, state.stopped))),
            results[-1] if renews else False,
        )

    return NamedTuple("inputs", ports), step_among_others


def among_others(referee: Block, body: Body, others: Mapping[int, Body]) -> Block:
    """The referee with a port `other_i` for the true state of each of the others, which are by their index."""
    inputs, step = _wrapped(referee.step, referee.inputs, referee.outputs, referee.renew is not None, len(others))
    rows = tuple(_Other(each, float(member)) for member, each in others.items())

    def on_event(state: _State, event: Event) -> _State:
        stopped = float(state.stopped or event.name == "stop")
        return state._replace(referee=referee.on_event(state.referee, event), stopped=stopped)

    def renew(setup: Setup, state: _State, given: Any) -> _State:
        assert referee.renew is not None
        own = referee.inputs(*given[: len(referee.inputs._fields)])
        return state._replace(referee=referee.renew(setup, state.referee, own))

    return replace(
        referee,
        inputs=inputs,
        step=step,
        configure=lambda setup: _Params(referee.configure(setup), body, rows, setup.dt),
        initial=lambda setup: _State(referee.initial(setup), FLYING, FAR_M, 0.0),
        on_event=on_event,
        renew=renew if referee.renew else None,
    )


def check_starts(members: Sequence[tuple[str, Body, Vec3]]) -> None:
    """Refuses two vehicles that touch where they start. Each is given by its name, body and start."""
    poses = [Odometry(start, LEVEL, ZERO, ZERO) for _, _, start in members]
    for index, (name, body, start) in enumerate(members):
        for (earlier, its_body, _), pose in zip(members[:index], poses, strict=False):
            if (gap_m := gap_between(body, poses[index], its_body, pose, 0.0)) <= 0.0:
                raise InputError(
                    f"fleet: {name} starts at {list(start)}, where it overlaps {earlier} by {-gap_m:.2f} m; "
                    "give each vehicle a `start` of its own, clear of the others"
                )
