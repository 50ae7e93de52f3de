"""Motors, calibration, controllers, the throttle and the sticks."""

from collections.abc import Callable
from typing import Any

from flight_core import piloting
from flight_core.piloting import FACTORS, LANDED, LEVEL_TRIMS, TRIMS
from flight_core.radio import RC_STEP, RECEIVERS, is_heard
from ng_behaviors.arguments import ON_OFF, whole, word
from ng_behaviors.devices import DOUBLE_BEEP
from ng_behaviors.vocabulary import action
from ng_behaviors.world import BATTERY_MINIMUM, RefusedError, World

STEP = word("way", ("prev", "next"), (-1, 1), numbered=True)
_DELTA = whole("delta", 0, 255, "8-bit RC units")
_AMPLITUDE = whole("amplitude", 0, 127, "8-bit RC units")
_CHANGE = whole("change", -190, 190, "points of percent")
_LEVEL_STEP_DEG = 0.5


def _need_radio(world: World) -> None:
    if not is_heard(world.sticks):
        raise RefusedError("there is no radio signal")


@action("actor.motors", ON_OFF, means="switch the motors {switch}", sets="the motors")
def motors(world: World, switch: str) -> None:
    world.command("motors", to=switch)


@action("actor.kill", means="stop the rotors until a reset", sets="the motors")
def kill(world: World) -> None:
    world.command("kill")


@action("ctrl.calibrate", word("sensors", ("gyro", "all")), means="measure and remove the bias of {sensors}; takes 1 s")
def calibrate(world: World, sensors: str) -> None:
    if world.flight.flight_state != LANDED:
        raise RefusedError("the motors are running")
    world.command("calibrate", to=sensors)
    if sensors == "all":
        world.settings.change({each.name: 0.0 for each in LEVEL_TRIMS})


@action(
    "ctrl.calibrate.acc.by.stick",
    word("stick", ("left", "right"), (0, 2)),
    means=f"lean the sensed level the way that the {{stick}} stick points, by up to {_LEVEL_STEP_DEG}°",
)
def calibrate_by_stick(world: World, stick: int) -> None:
    _need_radio(world)
    for trim, deflection in zip(LEVEL_TRIMS, world.sticks[stick : stick + 2], strict=True):
        world.settings.add(trim.name, _LEVEL_STEP_DEG * deflection)


@action("ctrl.switch.ctrl", STEP, means="take the {way} controller, of angle and rate")
def switch_controller(world: World, way: int) -> None:
    name = piloting.CONTROLLER.name
    world.settings.put(name, (world.settings[name] + way) % len(piloting.CONTROLLERS))


@action(
    "ctrl.set.hw.hal",
    word("layout", piloting.LAYOUTS, range(len(piloting.LAYOUTS))),
    means="fly as {layout}",
    sets=piloting.LAYOUT.name,
)
def set_layout(world: World, layout: int) -> None:
    world.settings.put(piloting.LAYOUT.name, layout)


@action("ctrl.set.pt1.comp", ON_OFF, means="switch motor-lag compensation {switch}", sets=piloting.PT1.name)
def set_pt1(world: World, switch: str) -> None:
    world.settings.put(piloting.PT1.name, int(switch == "on"))


@action(
    "ctrl.set.bat.minimum",
    whole("tenths", 0, 10_000, "0.1 V"),
    means="set bat.minimum to {tenths} tenths of a volt",
    sets=BATTERY_MINIMUM.name,
)
def set_battery_minimum(world: World, tenths: int) -> None:
    world.settings.put(BATTERY_MINIMUM.name, tenths / 10.0)


@action("ctrl.altitude.hold", ON_OFF, means="switch altitude hold {switch}", sets="altitude hold")
def altitude_hold(world: World, switch: str) -> None:
    world.command("altitude_hold", to=switch)


@action("ctrl.hh", ON_OFF, means="switch heading hold {switch}", sets="heading hold")
def heading_hold(world: World, switch: str) -> None:
    world.command("heading_hold", to=switch)


@action("ctrl.hover", means="put the throttle at its stored hover position", sets="the throttle", needs_motors=True)
def hover(world: World) -> None:
    world.override_throttle(0.0)


@action("ctrl.ascend", _DELTA, means="put the throttle {delta} above hover", sets="the throttle", needs_motors=True)
def ascend(world: World, delta: int) -> None:
    world.override_throttle(delta * RC_STEP)


@action("ctrl.descend", _DELTA, means="put the throttle {delta} below hover", sets="the throttle", needs_motors=True)
def descend(world: World, delta: int) -> None:
    world.override_throttle(-delta * RC_STEP)


def _wave(name: str, stick: str, field: str, unit_ms: int, shortest: int) -> Callable[..., Any]:
    @action(
        name,
        _AMPLITUDE,
        whole("period", shortest, 6000, f"{unit_ms} ms"),
        means=f"add one sine wave of {{amplitude}} to the {stick}, over {{period}} × {unit_ms} ms",
        needs_motors=True,
    )
    def wave(world: World, amplitude: int, period: int) -> None:
        world.start_wave(field, amplitude * RC_STEP, period * unit_ms / 1000.0)

    return wave


wobble = _wave("ctrl.wobble", "throttle", "wobble", 10, shortest=5)
wink_nick = _wave("ctrl.wink.nick", "nick stick", "wink_nick", 100, shortest=1)
wink_roll = _wave("ctrl.wink.roll", "roll stick", "wink_roll", 100, shortest=1)


@action("rc.calibrate.bearing", means="trim roll, nick and yaw so that centred sticks do what the sticks do now")
def calibrate_bearing(world: World) -> None:
    """Add the sticks to the trims in effect, so that two rules which fire together do not add them twice."""
    _need_radio(world)
    for axis, trim in zip(piloting.AXES, TRIMS, strict=True):
        world.settings.put(trim.name, world.settings.in_effect[trim.name] + getattr(world.sticks, axis))
    world.devices.play(DOUBLE_BEEP)


@action("rc.calibrate.throttle", means="store the throttle's position as hover")
def calibrate_throttle(world: World) -> None:
    _need_radio(world)
    if not piloting.HOVER.low <= world.sticks.throttle <= piloting.HOVER.high:
        raise RefusedError("nothing hovers with the throttle at the end of its travel")
    world.settings.put(piloting.HOVER.name, world.sticks.throttle)
    world.devices.play(DOUBLE_BEEP)


@action("rc.clear.bearing", means="clear the trims of roll, nick and yaw")
def clear_bearing(world: World) -> None:
    world.settings.change({each.name: 0.0 for each in TRIMS})


@action("rc.fact.change.bearing", _CHANGE, means="add {change} to rc.fact.roll and rc.fact.nick")
def change_level_factors(world: World, change: int) -> None:
    for factor in FACTORS[:2]:
        world.settings.add(factor.name, change)


@action("rc.fact.change.yaw", _CHANGE, means="add {change} to rc.fact.yaw")
def change_yaw_factor(world: World, change: int) -> None:
    world.settings.add(FACTORS[2].name, change)


@action("rc.trainer.mode", word("who", RECEIVERS, numbered=True), means="let the {who} fly", sets="the trainer mode")
def trainer(world: World, who: str) -> None:
    world.command("trainer", to=who)
