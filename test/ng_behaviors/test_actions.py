"""The effect of each action on the engine's own topics. Those that move the vehicle are flown in test_piloting."""

import math
import re

import pytest
from helpers.flights import ROOT
from helpers.rules import Bench

from flight_core.quaternion import from_small_rotation
from flight_core.scene import Scene, Step
from flight_core.signals import Battery, Odometry
from flight_core.status import ACTION
from flight_core.vector import ZERO, Vec3
from ng_behaviors.vocabulary import shipped


def trace(bench, ticks, read):
    return [read(bench.run()) for _ in range(ticks)]


ARGUMENTS = {
    "actor.port.set": "2,1",
    "ctrl.wobble": "50,50",
    "nav.set.target": "8.5456,47.3977",
    "param.add": "P.z,1",
    "param.map.rc": "P.z,1,0,100",
    "param.set": "P.z,1",
    "rcctrl.set.servo": "5,50",
    "var.bit.clear": "0,0",
}
"""For the others, each argument is its last word, or 2."""


@pytest.mark.parametrize("name", shipped().actions)
def test_every_action_changes_a_topic(name):
    """Against a twin that does not run it. Replies and the log of firings do not count."""
    usual = ",".join(each.words[-1] if each.words else "2" for each in shipped().actions[name].arguments)

    def published(*actions):
        slots = {2: "set P.z 222\nbehavior clear\n", 4: "behavior clear\n"}
        bench = Bench(
            scene=Scene(mission=(Step(ACTION.goto, Vec3(5.0, 0.0, 3.0)),)), slots=slots, **{"RC.trim.roll": 0.1}
        )
        leaning = Odometry(ZERO, from_small_rotation(Vec3(0.05, 0.1, 0.0)), ZERO, ZERO)
        fs = "landed" if name == "ctrl.calibrate" else "flying"
        bench.run(fs=fs, state=leaning, throttle=0.2, roll=0.3, pot1=0.5, pot2=0.5)
        for action in ("conf.load(4)", "param.set(P.z,7)", "var.set(0,1)", *actions):
            bench.do(action)
        return [repr(each._replace(events=(), replies=())) for each in bench.history]

    assert published(f"{name}({ARGUMENTS.get(name, usual)})") != published("var.add(0,0)")


def test_every_action_is_also_named_by_a_test_of_what_it_does():
    files = "test/ng_behaviors/test_actions.py", "test/flightgraph/features/rules/test_piloting.py"
    used = set(re.findall(r"[ \"]([a-z0-9.]+)\(", "".join((ROOT / name).read_text() for name in files)))
    assert shipped().actions.keys() - used == set()


def test_variables():
    bench = Bench()
    assert bench.do("var.set(15,-10)").variables.var15 == -10
    assert bench.do("var.add(15,14)").variables.var15 == 4
    assert bench.do("var.bit.set(15,0)").variables.var15 == 5
    assert bench.do("var.bit.clear(15,2)").variables.var15 == 1
    assert bench.do("var.bit.set(15,31)").variables.var15 == 1 - 2**31
    assert bench.do("var.add(15,-2)").variables[14:] == (0, 2**31 - 1)


def test_parameters_change_within_their_ranges():
    bench = Bench("when.rc.pot.changed(4) param.map.rc(P.z,4,0,1000)")
    bench.do("param.set(mc_roll_p,5.5)")
    bench.do("param.add(I.z,-30)")
    bench.run(4, pot4=0.5)
    assert [bench.values[name] for name in ("MC_ROLL_P", "I.z", "P.z")] == [5.5, 0, 750]
    bench.do("param.set(MC_ROLL_P,99)")
    assert bench.values["MC_ROLL_P"] == 30


def test_no_step_is_lost_while_a_change_is_on_its_way():
    bench = Bench("while.rc.pot.binary(0,0) param.add(I.z,1)")
    bench.run(40, pot0=1)
    bench.run(4, pot0=-1)
    assert bench.values["I.z"] == 20 + 40


def test_a_value_that_could_not_fly_is_refused_once():
    bench = Bench("var.equal(0,0) param.set(MPC_THR_MAX,0.3)")
    bench.run(20)
    (refused,) = bench.events("refused")
    assert "too heavy to hover" in refused.message
    assert bench.values["MPC_THR_MAX"] == 1


def test_the_battery_limit_moves():
    bench = Bench("while.battery.low() actor.play.melody(14)")
    bench.do("ctrl.set.bat.minimum(140)")
    assert bench.run(200, battery=Battery(14.5, 0.5)).sound.melody == -1
    assert bench.do("ctrl.set.bat.minimum(146)").sound.melody == 14


def test_a_melody_plays_to_its_end_and_is_not_restarted():
    bench = Bench("var.equal(0,0) actor.play.melody(5)")
    assert trace(bench, 20, lambda out: out.sound.tone_hz) == [523] * 5 + [659] * 5 + [784] * 5 + [523] * 5
    bench.do("var.set(0,1)", ticks=10)
    assert bench.history[-1].sound == (-1, 0)


def test_ports():
    bench = Bench()
    assert bench.do("actor.port.set(2,1)").ports == (0, 0, 1, 0)
    bench.say("do actor.port.playpattern(0,2)")
    assert trace(bench, 19, lambda out: out.ports.port0) == [1] * 4 + [0] * 5 + [1] * 5 + [0] * 5
    bench.say("do actor.port.playpattern(2,4)")
    assert trace(bench, 59, lambda out: out.ports.port2) == [1] * 9 + [0] * 50


def test_lights():
    bench = Bench("when.rc.pot.changed(1) actor.pca9685.dim.light(13,1)")
    bench.do("actor.pca9685.set.light(15,100)")
    bench.run(pot1=0.5)
    assert bench.do("actor.pca9685.set.scheme(4)").lights == (*(127, 0, 0) * 4, 0, 95, 0, 100)
    bench.do("actor.pca9685.set.sequence(1,1)")
    assert set(trace(bench, 50, lambda out: out.lights[:6])) == {(127, 0, 0, *[duty] * 3) for duty in (0, 127)}
    assert bench.do("actor.pca9685.set.sequence(1,0)").lights[3:6] == (127, 0, 0)


def test_the_camera_servos_undo_the_tilt_and_add_the_corrections():
    bench = Bench("when.rc.pot.changed(4) rcctrl.set.nick.corr(4)", "when.rc.pot.changed(5) rcctrl.set.roll.corr(5)")
    leaning = Odometry(ZERO, from_small_rotation(Vec3(0.05, 0.1, 0.0)), ZERO, ZERO)
    assert bench.run(state=leaning).servos[1:3] == pytest.approx((-0.1, -0.05), abs=1e-3)
    assert bench.run(pot4=1, pot5=-0.5).servos[1:3] == pytest.approx((math.pi / 4 - 0.1, -math.pi / 8 - 0.05), abs=1e-3)
    assert bench.do("rcctrl.set.servo.opmode(2)").servos[1:3] == (math.pi / 4, -math.pi / 8)
    bench.do("rcctrl.set.servo(5,-50)")
    assert bench.do("rcctrl.set.servo.opmode(0)").servos == (0, 0, 0, 0, 0, -math.pi / 4)


def test_the_camera_shoots_twice_a_second_at_most():
    bench = Bench("while.height.gt(10) actor.camera.shoot()")
    bench.run(51, at=(1, 2, 11))
    photos = bench.events("photo", "photos")
    assert [dict(each.values) for each in photos] == [
        {"number": n, "x": "1.000", "y": "2.000", "z": "11.000"} for n in "123"
    ]


def test_the_track_gives_the_position_while_it_is_on():
    bench = Bench(**{"GPS.origin.lat": 0.0, "GPS.origin.lon": 10.0})
    assert math.isnan(bench.run(at=(111.3195, 0, 7)).track.latitude)
    assert bench.do("gps.track(on)").track == pytest.approx((0, 10.001, 7), abs=1e-7)
    assert math.isnan(bench.do("gps.track(off)").track.latitude)


def test_a_level_rule_holds_the_throttle_while_it_fires_and_another_until_the_stick_moves():
    bench = Bench("while.rc.pot.binary(0,0) ctrl.descend(51)")
    assert math.isnan(bench.run(pot0=1).override.throttle)
    assert bench.run(fs="flying").override.throttle == -0.4
    assert math.isnan(bench.run(pot0=-1).override.throttle)
    assert bench.do("ctrl.ascend(51)", ticks=100).override.throttle == 0.4
    assert math.isnan(bench.run(throttle=0.2).override.throttle)
    bench.do("ctrl.hover()")
    assert math.isnan(bench.do("nav.land()").override.throttle)


def test_a_wave_lasts_one_period():
    bench = Bench()
    bench.run(fs="flying")
    bench.say("do ctrl.wobble(51,40)")
    wave = trace(bench, 20, lambda out: out.override.wobble)
    assert wave[:19] == pytest.approx([0.4 * math.sin(math.tau * tick / 20) for tick in range(1, 20)])
    assert math.isnan(wave[19])


def test_two_rules_that_trim_together_add_the_sticks_once_and_beep_twice():
    bench = Bench(*(f"when.{gate}rc.pot.binary(0,1) rc.calibrate.bearing()" for gate in ("", "flying.")))
    bench.run(fs="flying", roll=0.1, nick=-0.2)
    bench.run(pot0=1)
    assert trace(bench, 15, lambda out: out.sound.tone_hz > 0) == [True] * 4 + [False] * 5 + [True] * 5 + [False]
    assert (bench.values["RC.trim.roll"], bench.values["RC.trim.nick"]) == (0.1, -0.2)


def test_an_idle_throttle_is_not_stored_as_hover():
    bench = Bench()
    bench.run(throttle=-1)
    assert "end of its travel" in bench.say("do rc.calibrate.throttle()").message


def test_a_level_rule_repeats_its_command_only_when_the_flight_state_changes():
    bench = Bench("var.equal(0,0) ctrl.altitude.hold(on)")
    bench.run(50)
    bench.run(50, fs="spinup")
    assert len(bench.events("altitude_hold", "requests")) == 2


SLOTS = {1: "set P.z 111\nbehavior clear\n05 var.equal(0,0) => var.set(1,1)\n", 4: "set P.z 444\n"}


def test_a_slot_brings_back_parameters_and_rules():
    bench = Bench("var.equal(0,0) var.add(1,1)")
    bench.say("set P.z 300")
    bench.do("conf.store(2)")
    bench.say("set P.z 400")
    stopped = bench.say("behavior delete 0") and bench.run(5).variables.var1
    assert bench.do("conf.load(2)").variables.var1 > stopped
    assert bench.values["P.z"] == 300
    assert "slot 3 is empty" in bench.say("do conf.load(3)").message


def test_switching_slots_skips_the_empty_ones_and_wraps():
    bench, seen = Bench(slots=SLOTS), []
    for action in ("ctrl.switch.conf(1)", "ctrl.switch.conf(next)", "ctrl.switch.conf(1)", "ctrl.switch.conf(0)"):
        bench.do(action)
        seen.append(bench.values["P.z"])
    assert seen == [111, 444, 111, 444]


def test_copying_a_slot_and_storing_in_the_last_loaded():
    bench = Bench(slots=SLOTS)
    assert "no slot has been loaded" in bench.say("do conf.store.last.loaded()").message
    bench.do("conf.load.store(1,6)")
    bench.say("set P.z 5")
    bench.do("conf.store.last.loaded()")
    copy, changed = (dict(each.values) for each in bench.events("stored", "slots"))
    assert (copy["slot"], changed["slot"]) == ("6", "1")
    assert {"set P.z 111", "05 var.equal(0,0) => var.set(1,1)"} <= set(copy["text"].splitlines())
    assert changed["text"] == copy["text"].replace("P.z 111", "P.z 5")
    assert "SIM_MASS_SCALE" not in copy["text"]
