"""The rule engine. Every rule is tested on every tick, in slot order, and all that match fire.

An edge rule fires once, when its condition has been true for its delay. Its first reading, and the
first after its input was missing, only prime it: a stick that is already held does nothing. Nor does
one that was held while the rule's gate was shut. A level rule fires on every tick, and is
published when it starts and when it is released.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from flight_core.block import Setup
from flight_core.errors import BrokenRunError, InputError
from flight_core.outputs import Lights, Ports, Servos, Sound, TrackPoint, Variables
from flight_core.parameters import Values
from flight_core.piloting import LANDED, Override, refusal
from flight_core.requests import set_event
from flight_core.scene import Scene
from flight_core.signals import WARNING, Event, Events
from ng_behaviors.arguments import Declared
from ng_behaviors.conditions import radio
from ng_behaviors.configs import Configs, config_text, read_config
from ng_behaviors.language import Interpreter, typed_command
from ng_behaviors.rules import Call, Rule, parse_action
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import KEEP, Vocabulary, shipped
from ng_behaviors.world import Inputs, RefusedError, World

EXPORT = "export"
"""The line with which a console asks for the text of a rules file."""
_TAKE_THE_THROTTLE = ("goto", "takeoff", "land", "hold", "follow", "track", "manual")


class Outputs(NamedTuple):
    events: Events
    requests: Events
    replies: Events
    slots: Events
    override: Override
    variables: Variables
    servos: Servos
    lights: Lights
    ports: Ports
    sound: Sound
    photos: Events
    track: TrackPoint


@dataclass(frozen=True)
class Firmware:
    """What an engine starts from."""

    declared: Declared
    lines: tuple[str, ...] = ()
    vocabulary: Vocabulary = field(default_factory=shipped)
    check: Callable[[Values], None] | None = None
    stored_names: tuple[str, ...] = ()
    """The parameters that a config slot holds."""
    slots: dict[int, str] = field(default_factory=dict)
    """The texts of the config slots that are in use."""


class _Slot:
    """A rule with its memory."""

    def __init__(self, index: int, rule: Rule, world: World) -> None:
        entry = rule.condition.entry
        self.number, self.rule, self.operands = f"{index:02}", rule, rule.operands
        self.test: Callable[[], Any] = partial(entry.function, world, *rule.operands)
        self.named = (("rule", self.number), ("condition", str(rule.condition)), ("action", str(rule.action)))
        self.means = rule.condition.said(entry.means)
        self.on_level, self.momentary = not entry.on_edge, entry.momentary
        self.shut = {"": None, "landed": False, "flying": True}[entry.gate]
        """Whether being landed, or not being so, shuts its gate."""
        self.delay = rule.delay_ticks
        self.is_the_teachers = entry.function is radio.teachers_switch
        self.true_for = 0
        self.spent = not entry.momentary
        """Whether an edge rule must see its condition false before it fires."""
        self.fired_for = 0
        self.said: set[Event] = set()

    def matches(self, landed: bool) -> bool:
        truth = self.test()
        if truth is KEEP:
            truth = self.true_for > 0
        if not truth:
            self.true_for, self.spent = 0, truth is None
            return False
        self.true_for += 1
        if landed is self.shut:
            self.spent = True
            return False
        if self.true_for <= self.delay:
            return False
        if self.on_level or self.momentary:
            return True
        fires, self.spent = not self.spent, True
        return fires


class Engine:
    def __init__(self, firmware: Firmware, setup: Setup) -> None:
        self.settings = Settings(firmware.declared, setup.values, firmware.check)
        self.table = read_config(firmware.lines, firmware.vocabulary, self.settings).table
        self._interpreter = Interpreter(firmware.vocabulary, self.table, self.settings)
        self._interpreter.do = self._do
        self._configs = Configs(self._interpreter, firmware.stored_names, firmware.slots)
        self._first_values = setup.values
        self._lines: list[Event] = []
        self._events: list[Event] = []
        self._slots: list[_Slot] = []
        self.restart(setup.scene)

    def restart(self, scene: Scene) -> None:
        """Restart as a reboot would, except that the rules stay as they were edited."""
        self.world = World(scene, self.settings)
        self.world.configs = self._configs
        for slot in self._slots:
            self._release(slot)
        self._slots = []
        self._made_from: tuple[Rule | None, ...] = ()

    def hear(self, event: Event) -> None:
        """Take an event from the gateway."""
        if event.name == "console":
            self._lines.append(event)
        elif event.name in _TAKE_THE_THROTTLE:
            self.world.release_throttle()

    def _follow_table(self) -> None:
        """Bring the slots up to date with the table. A rule that stays in its slot keeps its memory."""
        old = {slot.named: slot for slot in self._slots}
        fresh = [_Slot(index, rule, self.world) for index, rule in self.table]
        self._slots = [old.pop(slot.named, slot) for slot in fresh]
        self._made_from = self.table.slots
        for slot in old.values():
            self._release(slot)

    def _act(self, action: Call, who: str, on_level: bool) -> None:
        world = self.world
        world.acting, world.acting_on_level = who, on_level
        if not action.entry.needs_motors or world.flight.flight_state != LANDED:
            action.entry.function(world, *action.values)
        elif not on_level:  # A level rule, such as the descent without a radio, merely waits for them.
            raise RefusedError("the motors are off")

    def _do(self, text: str) -> str:
        action = parse_action(text, self._interpreter.vocabulary, self.settings.declared)
        self._act(action, "console", on_level=False)
        return f"Running {action}"

    def _fire(self, slot: _Slot) -> None:
        """Run a rule's action. A level rule repeats no command or refusal unless the flight has changed."""
        world, (condition, action) = self.world, slot.rule
        if not slot.fired_for:
            shows = condition.entry.shows
            why = f"{slot.means}: {shows(world, *slot.operands)}" if shows else slot.means
            self._events.append(Event("fired", slot.named, "", why))
            slot.said.clear()
        slot.fired_for += slot.on_level
        earlier, refused = len(world.commands), []
        try:
            self._act(action, slot.number, slot.on_level)
        except InputError as error:
            refused.append(refusal(f"rule {slot.number}, {action}", str(error)))
        if refused or len(world.commands) > earlier:
            asked = world.commands[earlier:]
            world.commands[earlier:] = [each for each in asked if each not in slot.said]
            self._events += [each for each in refused if each not in slot.said]
            slot.said = {*asked, *refused}

    def _release(self, slot: _Slot) -> None:
        if slot.fired_for:
            self._events.append(Event("released", (("rule", slot.number), ("ticks", str(slot.fired_for)))))
            slot.fired_for = 0

    def _export(self) -> str:
        changed = [name for name in self.settings.declared if self.settings[name] != self._first_values[name]]
        return config_text(self.table, self.settings, changed)

    def _answer(self, request: Event) -> Event:
        try:
            text = (
                self._export() if request.message == EXPORT else self._interpreter.run(typed_command(request.message))
            )
        except InputError as error:
            return Event("reply", request.values, message=str(error), level=WARNING)
        return Event("reply", request.values, message=text)

    def step(self, values: Values, inputs: Inputs) -> Outputs:
        world, devices, before = self.world, self.world.devices, self.world.flight
        self.settings.in_effect = values
        handed_over = world.sense(inputs)
        replies, self._lines = tuple(map(self._answer, self._lines)), []
        if self.table.slots is not self._made_from:
            self._follow_table()
        if handed_over or world.flight.flight_state != before.flight_state:
            for slot in self._slots:
                if world.flight.flight_state != before.flight_state:
                    slot.said.clear()
                if handed_over and ".rc." in slot.rule.condition.entry.name and not slot.is_the_teachers:
                    slot.spent = True
        landed = world.flight.flight_state == LANDED
        for slot in self._slots:
            try:
                if slot.matches(landed):
                    self._fire(slot)
                elif slot.fired_for:
                    self._release(slot)
            except Exception as error:  # A user's function can raise anything.
                raise BrokenRunError(f"rule {slot.number}, {slot.rule}: {type(error).__name__}: {error}") from error

        changes = self.settings.send()
        outputs = Outputs(
            tuple(self._events),
            (set_event(changes), *world.commands) if changes else tuple(world.commands),
            replies,
            tuple(self._configs.stored),
            world.override(),
            Variables._make(map(float, world.variables)),
            devices.servo_angles(world.state),
            devices.lights(),
            devices.ports(),
            devices.sound(),
            tuple(devices.photos),
            devices.track_point(world.state, world.origin()),
        )
        for sent in (self._events, world.commands, self._configs.stored, devices.photos):
            sent.clear()
        return outputs
