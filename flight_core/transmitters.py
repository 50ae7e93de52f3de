"""The radios that the gateway passes on: a joystick's frames, or sticks that a scenario moves."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flight_core.errors import InputError
from flight_core.parameters import Values
from flight_core.radio import CHANNELS, NO_RADIO, Radio, Sticks, channels_of
from flight_core.scalar import single

TOPICS = ("radio/primary", "radio/secondary")
JOYSTICKS = ("joy", "joy_student")
"""For each receiver, the topic that the gateway publishes and the one that it listens to."""


class Frame(NamedTuple):
    """One frame of channels from a joystick. It lapses unless another follows."""

    vehicle: str
    receiver: int
    radio: Radio


class Move(NamedTuple):
    """A move of the sticks from a scenario. What it does not name stays where it was."""

    vehicle: str
    receiver: int
    positions: dict[str, float]
    """The new positions, by the name of a stick, pot or channel."""
    on: bool = True


class Transmitter(NamedTuple):
    channels: tuple[int, ...]
    """Where its sticks are wired: as `RC.ch.*` was at the start."""
    radio: Radio
    lapses_s: float = -math.inf

    def heard(self, time_s: float) -> Radio:
        return self.radio if time_s < self.lapses_s else NO_RADIO

    def moved(self, positions: Mapping[str, float]) -> "Transmitter":
        axes = list(self.radio)
        for name, position in positions.items():
            channel = (
                Radio._fields.index(name) + 1 if name in Radio._fields else self.channels[Sticks._fields.index(name)]
            )
            if not channel:
                raise InputError(f"the sticks move {name}, but RC.ch.{name} is 0; give it a channel")
            axes[abs(channel) - 1] = position if channel > 0 else -position
        return self._replace(radio=radio_of(axes))

    def after(self, request: Frame | Move, lapses_s: float) -> "Transmitter":
        if isinstance(request, Frame):
            return self._replace(radio=request.radio, lapses_s=lapses_s)
        return self.moved(request.positions)._replace(lapses_s=math.inf if request.on else -math.inf)


def radio_of(axes: Sequence[float], buttons: Sequence[int] = ()) -> Radio:
    """Buttons are the channels after the axes, at -1 or 1."""
    if not len(axes):
        return NO_RADIO
    if not all(map(math.isfinite, axes)):
        raise InputError("an axis is not finite")
    given = [*axes, *(1.0 if button else -1.0 for button in buttons), *[0.0] * CHANNELS]
    return Radio(*(single(min(max(float(each), -1.0), 1.0)) + 0.0 for each in given[:CHANNELS]))


def at_rest(values: Values, landed: bool) -> Transmitter:
    """Return a transmitter that is off, with all centred but the throttle of a vehicle on the ground."""
    idle = landed and values["RC.ch.throttle"]
    return Transmitter(channels_of(values), Radio(*[0.0] * CHANNELS)).moved({"throttle": -1.0} if idle else {})
