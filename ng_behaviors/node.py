"""The rule engine as a block. It has every parameter of its vehicle, so that rules can read and change any."""

from functools import partial

from flight_core.block import Block, Setup
from flight_core.parameters import Values
from flight_core.signals import Event
from ng_behaviors import world
from ng_behaviors.devices import RATE_HZ
from ng_behaviors.engine import Engine, Firmware, Outputs


def _step(values: Values, engine: Engine, inputs: world.Inputs) -> tuple[Engine, Outputs]:
    return engine, engine.step(values, inputs)


def _on_event(engine: Engine, event: Event) -> Engine:
    engine.hear(event)
    return engine


def _on_reset(setup: Setup, engine: Engine) -> Engine:
    engine.restart(setup.scene)
    return engine


def block_for(firmware: Firmware) -> Block:
    return Block(
        "behaviors",
        RATE_HZ,
        world.Inputs,
        Outputs,
        _step,
        tuple(firmware.declared.values()),
        lambda setup: setup.values,
        partial(Engine, firmware),
        on_event=_on_event,
        on_reset=_on_reset,
    )


BLOCK = block_for(Firmware({each.name: each for each in world.PARAMETERS}))
"""The engine's block with its own parameters alone, until a vehicle's are known."""
