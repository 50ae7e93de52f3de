"""CPU time of one tick of the rule engine with 30 rules, and of the console's commands."""

import random
import statistics
import time

from flight_core.piloting import FLYING, FlightStatus
from flight_core.quaternion import LEVEL
from flight_core.radio import Link, Sticks
from flight_core.signals import Battery, Odometry, unset
from flight_core.vector import ZERO, Vec3
from flightgraph.features.catalog import load_graph
from flightgraph.tools.console.session import LocalSession
from ng_behaviors.world import Inputs

TICKS, REPEATS = 5000, 7
MORE = """\
when.flying.rc.pot.binary(0,1) rc.calibrate.bearing()
when.rc.pot.tristate(3,2) ctrl.set.hw.hal(quadX)
when.rc.pot.tristate(3,1) ctrl.set.hw.hal(quad)
when.rc.pot.tristate(3,0) ctrl.set.hw.hal(quadR)
when.rc.pri.pot.binary(1,0) rc.trainer.mode(teacher)
when.rc.pri.pot.binary(1,1) rc.trainer.mode(student)
when.rc.pri.pot.binary(2,0) nav.position.hold(off)
when.rc.pri.pot.binary(2,1) nav.store.and.position.hold(on)
when.rc.pri.pot.binary(5,0) ctrl.set.pt1.comp(off)
when.rc.pri.pot.binary(5,1) ctrl.set.pt1.comp(on)
when.rc.pot.changed(4) rcctrl.set.nick.corr(4)
when.rc.pot.changed(5) rcctrl.set.roll.corr(5)
when.rc.pot.binary(3,0) param.set(CTRL.use.compass,0)
when.landed.rc.stick.right.delay(center,bottom,0) param.add(I.z,-10)
when.landed.rc.stick.right.delay(center,top,0) param.add(I.z,10)
when.rc.pot.changed(4) param.map.rc(P.z,4,0,1000)
when.height.gt(10) actor.camera.shoot()
when.obstacle.near(1) actor.play.melody(3)
while.height.gt(2) actor.pca9685.set.sequence(0,2)
""".splitlines()
MIXED = [f"behavior add {rule}" for rule in MORE]
ALL_FIRING = ["behavior clear", *(f"behavior add while.height.gt({n / 10}) var.add({n % 16},1)" for n in range(30))]


def inputs(travel: float) -> list[Inputs]:
    """At 5 m/s through the forest, while every stick and pot walks by up to `travel` a tick."""
    draws, axes, rows = random.Random(1), [0.0] * len(Sticks._fields), []
    flying = unset(Inputs)._replace(
        link=Link(0.0),
        battery=Battery(16.8, 1.0),
        flight=FlightStatus(FLYING, 1.0, 0.0),
    )
    for tick in range(TICKS):
        axes = [min(max(each + draws.uniform(-travel, travel), -1.0), 1.0) for each in axes]
        state = Odometry(Vec3(0.1 * (tick % 500), 0.0, 4.0), LEVEL, ZERO, ZERO)
        rows.append(flying._replace(state=state, sticks=Sticks(*axes), teacher=Sticks(*axes)))
    return rows


def tick_us(lines: list[str], travel: float) -> float:
    node = load_graph("forest", {"rules": lines}).node("behaviors")
    block, params, rows, times = node.block, node.block.configure(node.setup), inputs(travel), []
    for _ in range(REPEATS):
        state, started = block.initial(node.setup), time.process_time()
        for row in rows:
            state, _ = block.step(params, state, row)
        times.append((time.process_time() - started) / TICKS * 1e6)
    return statistics.median(times)


def command_ms(console: LocalSession, line: str) -> float:
    started = time.process_time()
    for _ in range(100):
        console.run(line)
    return (time.process_time() - started) * 10.0


if __name__ == "__main__":
    print(f"no rules                              {tick_us([], 0.0):6.1f} µs a tick")
    print(f"30 rules, sticks at rest              {tick_us(MIXED, 0.0):6.1f} µs a tick")
    print(f"30 rules, all sticks and pots moving  {tick_us(MIXED, 0.05):6.1f} µs a tick")
    print(f"30 rules that all fire on every tick  {tick_us(ALL_FIRING, 0.0):6.1f} µs a tick")
    alone = LocalSession("default", "x500", [])
    for line in MIXED:
        alone.run(line)
    for line in ("list behaviors", "set P.z 5"):
        print(f"`{line}` with 30 rules".ljust(38) + f"{command_ms(alone, line):6.1f} ms")
