"""PT1 compensation: overdrives each rotor so that it follows its command with a shorter time constant.

A model of the rotor, m ← m + a (u - m) with a = 1 - exp(-dt / τ), is sent u = m + (a' / a) (wanted - m),
where a' is that of the shorter time constant. Switched off, the command passes untouched.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.matrix import Vector
from flight_core.parameters import Parameter
from flight_core.piloting import PT1
from flight_core.rotors import clip_n, finite_n, rotors
from flight_core.scalar import kernel, where
from flight_core.signals import Rotors

PARAMETERS = (PT1, Parameter("pt1.speedup", 2.0, "", 1.0, 5.0, "How many times quicker compensated motors respond"))


class Params(NamedTuple):
    on: float
    alpha: float
    gain: float
    max_speed: float


class Inputs(NamedTuple):
    wanted: Rotors


class Outputs(NamedTuple):
    command: Rotors


def _towards(model: Rotors, command: Rotors, share: float) -> Rotors:
    return rotors(Vector(model) + (Vector(command) - model) * share)


@kernel
def step(params: Params, model: Rotors, inputs: Inputs) -> tuple[Rotors, Outputs]:
    valid, overdriven = finite_n(inputs.wanted), clip_n(_towards(model, inputs.wanted, params.gain), params.max_speed)
    command = where(valid & (params.on > 0.0), overdriven, inputs.wanted)
    return where(valid, _towards(model, command, params.alpha), model), Outputs(command)


def configure(setup: Setup) -> Params:
    values = setup.values
    steps = setup.dt / values["motor_time_constant"]
    alpha, quicker = -math.expm1(-steps), -math.expm1(-steps * values["pt1.speedup"])
    return Params(float(values[PT1.name]), alpha, quicker / alpha, airframe.max_rotor_speed(values))


def initial(setup: Setup) -> Rotors:
    return airframe.initial_rotor_speeds(setup.values, setup.scene)


BLOCK = Block("motor_lead", "rate_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure, initial)
