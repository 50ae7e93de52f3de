"""Every condition: a story in which it fires, and one in which it must not."""

import math

import pytest
from helpers.rules import CENTRED, Bench

from flight_core.follow import CONTACT, FollowStatus
from flight_core.piloting import FlightStatus
from flight_core.radio import Link
from flight_core.scene import Scene, Sphere
from flight_core.signals import Battery, go_to
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import Vec3
from flightgraph.features.catalog import load_graph
from ng_behaviors.vocabulary import shipped

SCENE = Scene(obstacles=(Sphere(Vec3(10.0, 0.0, 0.0), 1.0, 1.0),))
AIR, LOST = {"fs": "flying"}, {"radio": False}
LEFT_TOP, RIGHT_LOW = {"yaw": -1, "throttle": 1}, {"roll": 1, "nick": -1}
BOTH = LEFT_TOP | RIGHT_LOW
GOING = {"task": Task(ACTION.goto, 0.0), "goal": go_to(Vec3(5.0, 0.0, 2.0)), "mode": ModeStatus(MODE.goto), **AIR}
FLAT = {"battery": Battery(12.0, 0.1)}


def lead(contact):
    return {"follow": FollowStatus(0.0, contact, 1.0, 0.0, 0.0)}


def brief(ticks, changes):
    return {"ticks": ticks, **changes}


def variable(value):
    return {"var": value}


# A story is a list of changes, each of which lasts 30 ticks unless it says otherwise.
STORIES = {
    "when.rc.throttle.changed()": ([brief(1, {"throttle": 0.03})], [{"throttle": 0.015, "yaw": 1}]),
    "when.rc.pot.lt(2,-30)": ([{"pot2": -0.31}], [{"pot2": -0.29, "pot1": -1}]),
    "when.rc.pot.gt(2,30)": ([{"pot2": 0.31}], [{"pot2": 0.29, "pot1": 1}]),
    "when.rc.pot.changed(4)": ([{"pot4": 0.011}, {"pot4": 0.022}], [{"pot4": 0.011, "pot5": 1}]),
    "when.rc.pot.binary(0,1)": ([{"pot0": 0.6}, {"pot0": 0}, {"pot0": 0.6}], [{"pot0": 0.4}, {"pot0": -1}]),
    "when.rc.pot.tristate(3,1)": ([{"pot3": -1}, {"pot3": 0}], [{"pot3": -1}, brief(2, {"pot3": 0}), {"pot3": 1}]),
    "when.rc.stick.left(left,top)": ([AIR, LEFT_TOP], [{"yaw": -0.7, "throttle": 1}, {"roll": -1, "nick": 1}]),
    "when.rc.stick.right(right,bottom)": ([AIR, RIGHT_LOW], [{"yaw": 1, "throttle": -1}, brief(4, RIGHT_LOW)]),
    "when.landed.rc.stick.left(left,top)": ([LEFT_TOP], [AIR, LEFT_TOP, {"fs": "landed"}]),
    "when.landed.rc.stick.right(right,bottom)": ([RIGHT_LOW], [{"fs": "spinup"}, RIGHT_LOW]),
    "when.rc.signal.lost(25)": ([brief(26, LOST)], [brief(25, LOST), {}, brief(25, LOST)]),
    "when.ctrl.entering.fs(flying)": ([{"fs": "spinup"}, AIR], [{"fs": "spinup"}, {"fs": "landed"}]),
    "when.ctrl.leaving.fs(flying)": ([AIR, {"fs": "landed"}], [{"fs": "spinup"}, AIR]),
    "while.battery.low()": (
        [FLAT, FLAT],
        [brief(5, FLAT), {"battery": Battery(16.8, 1)}, {"battery": Battery(math.nan, 1)}],
    ),
    "when.rc.pri.pot.binary(1,1)": ([{"pot1": -1}], [{"pot1": 1}, {"pot1": -1, "teacher": CENTRED._replace(pot1=1.0)}]),
    "while.rc.signal.lost(25)": ([LOST], [brief(25, LOST)]),
    "while.rc.pot.binary(1,1)": ([{"pot1": -1}], [{"pot1": 1}, {"pot1": -1, **LOST}]),
    "when.flying.rc.signal.lost(5)": ([LOST, LOST | AIR], [LOST]),
    "while.flying.rc.signal.lost(5)": ([{"fs": "spinup"}, LOST], [LOST]),
    "var.equal(3,7)": ([variable(7)], [variable(8)]),
    "var.not.equal(3,0)": ([variable(-1)], [variable(0)]),
    "var.gt(3,7)": ([variable(8)], [variable(7)]),
    "var.lt(3,-7)": ([variable(-8)], [variable(-7)]),
    "var.bit.true(3,2)": ([variable(4)], [variable(11)]),
    "var.bit.false(3,2)": ([variable(11)], [variable(4)]),
    "var.bit.op.and.true(3,6)": ([variable(2)], [variable(9)]),
    "var.bit.op.and.false(3,6)": ([variable(9)], [variable(2)]),
    "var.bit.op.or.true(3,0)": ([variable(8)], [variable(0)]),
    "var.bit.op.or.false(3,0)": ([variable(0)], [variable(8)]),
    "var.equal.clear(3,7)": ([variable(7)], [variable(6)]),
    "when.rc.sticks.both(lt,ab)": ([AIR, BOTH], [LEFT_TOP]),
    "when.landed.rc.sticks.both(lt,rb)": ([BOTH], [AIR, BOTH]),
    "when.rc.sticks.both.delay(lt,rb,10)": ([AIR, brief(11, BOTH)], [brief(10, BOTH), {"yaw": 0}, brief(10, BOTH)]),
    "when.landed.rc.sticks.both.delay(lt,rb,10)": ([BOTH], [brief(5, BOTH | AIR), {"fs": "landed"}]),
    "when.rc.stick.left.delay(left,top,50)": ([AIR, LEFT_TOP, {}], [LEFT_TOP]),
    "when.rc.stick.right.delay(right,bottom,0)": ([AIR, brief(1, RIGHT_LOW)], [LEFT_TOP]),
    "when.landed.rc.stick.left.delay(left,top,10)": ([LEFT_TOP], [AIR, LEFT_TOP]),
    "when.landed.rc.stick.right.delay(center,top,0)": ([{"nick": 1}], [{"nick": 1, "roll": 0.3}, AIR, {"roll": 0}]),
    "when.flying.rc.pot.binary(0,1)": ([AIR, {"pot0": 1}], [{"pot0": 1}, AIR]),
    "while.flying.rc.pot.binary(0,0)": ([{"pot0": 1}, AIR], [{"pot0": 1}, {"pot0": -1}, AIR]),
    "when.landed.rc.stick.edge(right,top)": ([{"nick": 1, "roll": 0.5}], [{"throttle": 1}, AIR, {"nick": 1}]),
    "when.rc.stick.edge.and.pot(left,left,2)": ([AIR, {"yaw": -1, "pot2": 1}], [{"yaw": -1}, {"yaw": 1, "pot2": 1}]),
    "when.battery.low()": ([FLAT, FLAT], [{"battery": Battery(14.1, 0.3)}, {}]),
    "when.time(0.5)": ([{}], [brief(20, {})]),
    "when.height.gt(10)": ([{"at": (0, 0, z)} for z in (10.1, 9.9, 10.1)], [{"at": (20, 20, 9.9)}]),
    "while.height.gt(10)": ([{"at": (0, 0, 10.1)}], [{"at": (0, 0, math.nan)}]),
    "when.height.lt(2)": ([{"at": (0, 0, 3)}, {"at": (0, 0, 1.9)}], [{"at": (0, 0, 2.1)}, {"at": (0, 0, 1)}]),
    "while.height.lt(2)": ([{"at": (0, 0, 1)}], [{"at": (0, 0, 3)}]),
    "when.nav.goal.reached()": ([GOING, {"at": (4.4, 0, 2)}], [GOING, {"at": (4.1, 0, 2)}]),
    "when.nav.target.reached()": (
        [{"flight": FlightStatus(2, 4, 1)}, {}],
        [brief(50, {"flight": FlightStatus(2, 4, 1)})],
    ),
    "when.nav.home.reached()": ([{"flight": FlightStatus(2, 4, 1)}, {}], [{"flight": FlightStatus(2, 3, 1)}, {}]),
    "when.nav.stuck(1)": (
        [GOING, {}],
        [GOING, {"at": (1, 0, 0)}, {"at": (2, 0, 0)}, {"mode": ModeStatus(MODE.hold)}, {}],
    ),
    "when.obstacle.near(2)": ([{"at": (6.7, 0, 0)}], [{"at": (6.4, 0, 0)}]),
    "while.obstacle.near(2)": ([{"at": (6.7, 0, 0)}], [{"at": (6.4, 0, 0)}]),
    "when.lead.lost(10)": (
        [lead(CONTACT.tracked), lead(CONTACT.lost)],
        [lead(CONTACT.unseen), brief(9, lead(CONTACT.lost))],
    ),
    "while.lead.lost(0)": ([lead(CONTACT.lost)], [lead(CONTACT.tracked)]),
    "when.lead.found()": ([lead(CONTACT.tracked)], [lead(CONTACT.lost)]),
}
AT_REST_TRUE = ("var.bit.false", "var.bit.op.and.false", "var.bit.op.or.false", "while.height.lt")


def firings(condition, story):
    bench = Bench(f"{condition} var.add(0,1)", scene=SCENE, **{"bat.minimum": 14.0})
    if not condition.startswith(AT_REST_TRUE):
        assert bench.run(2).variables.var0 == 0
    for changes in map(dict, story):
        if "var" in changes:
            bench.engine.world.variables[3] = changes.pop("var")
        bench.run(changes.pop("ticks", 30), **changes)
    return bench.history[-1].variables.var0


def test_every_condition_has_its_stories():
    assert sorted(text.partition("(")[0] for text in STORIES) == sorted(shipped().conditions)


@pytest.mark.parametrize("condition", STORIES)
def test_it_fires(condition):
    count = firings(condition, STORIES[condition][0])
    assert count == 1 if condition.startswith(("when.", "var.equal.clear")) else count > 1


@pytest.mark.parametrize("condition", STORIES)
def test_it_must_not_fire(condition):
    assert firings(condition, STORIES[condition][1]) == 0


ARM = "when.landed.rc.stick.left(right,bottom) actor.motors(on)"
HELD = {"yaw": 1, "throttle": -1}


def test_a_stick_that_is_held_at_the_start_does_not_arm_until_it_is_let_go():
    bench = Bench(ARM)
    bench.run(50, **HELD)
    assert not bench.events("fired")
    bench.run(yaw=0)
    bench.run(10, yaw=1)
    assert len(bench.events("motors", "requests")) == 1


@pytest.mark.parametrize("before", [LOST, {"link": Link(1.0)}], ids=["the link returns", "the teacher takes over"])
def test_sticks_that_are_newly_heard_only_prime(before):
    bench = Bench(ARM, "when.rc.pot.changed(1) var.set(0,1)")
    bench.run(10)
    bench.run(10, **before)
    bench.run(50, link=Link(0.0), pot1=1, **HELD)
    assert not bench.events("fired")


def test_a_new_rule_only_primes_and_an_old_one_keeps_its_memory():
    bench = Bench("when.rc.stick.left.delay(right,bottom,20) var.set(0,1)")
    bench.run()
    bench.run(15, **HELD)
    bench.say(f"behavior add {ARM}")
    assert bench.run(10).variables.var0 == 1
    assert len(bench.events("fired")) == 1


def test_a_radio_that_was_never_heard_is_not_lost():
    assert Bench("while.rc.signal.lost(0) var.set(0,1)").run(100, **LOST).variables.var0 == 0


def test_a_stick_that_sweeps_from_one_corner_to_the_next_does_not_store():
    bench = Bench("when.landed.rc.stick.left(right,center) conf.store(0)")
    for tick in range(51):
        bench.run(yaw=1, throttle=1 - tick / 25)
    assert not bench.events("fired")
    bench.run(25, throttle=0)
    assert len(bench.events("stored", "slots")) == 1


def test_later_slots_see_a_write_in_the_same_tick_and_the_last_writer_wins():
    rules = "var.equal(0,1) var.set(2,9)", "when.time(0) var.set(0,1)", "var.equal(0,1) var.set(1,5)"
    assert Bench(*rules, "var.equal(0,1) var.set(1,6)").run().variables[:3] == (1, 6, 0)


def test_a_firing_says_which_rule_and_why_and_a_level_rule_how_long():
    bench = Bench("var.equal(0,1) var.set(1,1)", "while.rc.pot.binary(2,0) var.add(3,1)")
    bench.run(7, pot2=0.8)
    bench.run(pot2=-1)
    (fired,), (released,) = bench.events("fired"), bench.events("released")
    assert dict(fired.values) == {"rule": "01", "condition": "while.rc.pot.binary(2,0)", "action": "var.add(3,1)"}
    assert fired.message.endswith("pot2 = 80%")
    assert dict(released.values) == {"rule": "01", "ticks": "7"}


def test_the_clearance_is_that_of_the_nearest_obstacle_all_along_a_forest():
    scene = load_graph("forest").scenario.crafts[0].scene
    bench = Bench(scene=scene)
    for step in range(400):
        here = (0.13 * step, 3 * math.sin(step / 20), 4)
        bench.run(at=here)
        nearest = min(math.dist(here, each.center) - each.radius for each in scene.obstacles)
        assert bench.engine.world.clearance_m() == pytest.approx(nearest - 0.445)
