"""The rule engine as a block. It has every parameter of its vehicle, so that rules can read and change any."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flight_core.block import Block, Setup
from flight_core.parameters import Values
from flight_core.signals import Event
from ng_behaviors import world
from ng_behaviors.arguments import Declared
from ng_behaviors.configs import read_config
from ng_behaviors.devices import RATE_HZ
from ng_behaviors.engine import Engine, Outputs
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import Vocabulary, shipped


@dataclass(frozen=True)
class Firmware:
    """What an engine starts from."""

    declared: Declared
    lines: tuple[str, ...] = ()
    vocabulary: Vocabulary = field(default_factory=shipped)
    check: Callable[[Values], None] | None = None
    stored_names: tuple[str, ...] = ()
    slots: dict[int, str] = field(default_factory=dict)

    def boot(self, setup: Setup) -> Engine:
        settings = Settings(self.declared, setup.values, self.check)
        table = read_config(self.lines, self.vocabulary, settings).table
        return Engine(self.vocabulary, table, settings, setup.scene, self.stored_names, self.slots)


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
        firmware.boot,
        on_event=_on_event,
        on_reset=_on_reset,
    )


BLOCK = block_for(Firmware({each.name: each for each in world.PARAMETERS}))
"""The engine's block with its own parameters alone, until a vehicle's are known."""
