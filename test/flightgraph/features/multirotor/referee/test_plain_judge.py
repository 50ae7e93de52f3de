"""Random flights, judged a second time by the rules of docs/verdicts.md, from the scenario and the true state alone."""

from collections import Counter

import numpy as np
import pytest
from helpers.flights import fault, numbers
from scipy.spatial.transform import Rotation

from flightgraph import fly
from flightgraph.features.catalog import load_graph

SHIPPED = ["x500", "rp1", "cinerat", "blackbird", "crazyflie"]
JOBS = ["hover", "goal", "goal from the ground", "goal on the ground", "land", "trajectory"]
BOUNDS = [[-25, -25, 0], [25, 25, 60]]


def any_vehicle(random):
    mass = random.uniform(0.3, 6)
    body = {"mass": mass, "arm_length": 0.16 * mass**0.4, "max_thrust": mass * 9.81 / 4 * random.uniform(1.5, 4)}
    return body | {"tick_hz": 200, "physics_hz": 200, "rate_hz": 100, "attitude_hz": 100}


def any_job(random, job, high=False):
    start = [0, 0, 0 if job == "goal from the ground" else random.uniform(30, 50) if high else random.uniform(2, 4)]
    place = [*random.uniform(4, 7, 2) * random.choice([-1, 1], 2), max(start[2] + random.uniform(-1, 2), 2)]
    keys = {
        "hover": {},
        "land": {"mission": ["land"]},
        "goal on the ground": {"goal": [*place[:2], 0]},
        "trajectory": {"trajectory": [{"position": place, "for": 3}]},
    }
    return {"start": start, "seed": int(random.integers(10**6)), **keys.get(job, {"goal": place})}


def any_trouble(random, vehicle, duration):
    at = random.uniform(0, duration)
    lasting = random.choice([None, 0.3, 1.5])
    troubles = [
        {},
        {"wind": {"mean": [*random.uniform(-18, 18, 2), 0], "turbulence": random.uniform(0, 3)}},
        {"wind": {"gusts": [{"at": at, "for": 3, "velocity": random.uniform(-20, 20, 3)}]}},
        {"faults": [fault("rotor_1", "off", at, lasting)]},
        {"faults": [fault("rotor_2", "wrong", at, scale=random.uniform(0.4, 1))]},
        {"faults": [fault(f"rotor_{index}", "off", at) for index in range(4)]},
        {"faults": [fault("position", "wrong", at / 2, lasting, offset=random.uniform(-2, 2, 3))]},
        {"faults": [fault(random.choice(["imu", "odom", "gyro"]), random.choice(["off", "stuck"]), at, lasting)]},
        {
            "vehicle": vehicle
            | {"power_coefficient": 1e-8, "battery_capacity": max(at, 0.1) * 200 * vehicle["mass"] ** 1.5}
        },
    ]
    return troubles[random.integers(len(troubles))]


def any_flight(seed):
    random = np.random.default_rng(seed)
    vehicle, job, duration = any_vehicle(random), JOBS[seed % len(JOBS)], int(random.integers(3, 10))
    scenario = {
        "vehicle": vehicle,
        "bounds": BOUNDS,
        "duration": duration,
        "guidance": random.choice(["route", "field"]),
    }
    scenario |= any_job(random, job, high="ground" not in job and job != "land" and random.random() < 0.5)
    scenario["obstacles"] = [{"center": [0, 3, scenario["start"][2]], "radius": 1}]
    return scenario | any_trouble(random, vehicle, duration)


def plain_judge(scenario, values, run):
    """The outcomes that the rules allow. Only failures are ever left open between each other."""
    time = run["ground_truth/odom"].time
    judged = np.isclose(time * values["position_hz"], np.rint(time * values["position_hz"]))
    time, truth, rotors = time[judged], *(numbers(run, f"ground_truth/{each}")[judged] for each in ("odom", "rotors"))
    place, attitude = truth[:, :3], Rotation.from_quat(truth[:, [4, 5, 6, 3]])
    velocity, tilt = attitude.apply(truth[:, 7:10]), np.degrees(np.arccos(attitude.as_matrix()[:, 2, 2].clip(-1, 1)))
    speed, grounded = np.linalg.norm(velocity, axis=1), place[:, 2] <= 0.01
    hover_speed = np.sqrt(values["mass"] * values["gravity"] / 4 / values["thrust_coefficient"])
    stopped, empty = rotors.max(axis=1) <= 0.05 * hover_speed, run["battery"].value.percentage[judged] <= 0
    falling = ~grounded & (stopped | empty | (velocity[:, 2] < -4))
    tumbling = ~grounded & ((tilt > 60) | (np.degrees(np.linalg.norm(truth[:, 10:], axis=1)) > 360))

    lands = scenario.get("mission") == ["land"] or scenario.get("goal", [1])[-1] == 0
    target = scenario.get("goal") or scenario.get("trajectory", [{"position": scenario["start"]}])[0]["position"]
    off = np.linalg.norm(place - target, axis=1)
    there = (off <= 0.5) & ~falling & ~tumbling
    for row in range(1, len(time)):
        path = np.linspace(place[row - 1], place[row], 50)
        if np.linalg.norm(path - scenario["obstacles"][0]["center"], axis=1).min() <= 1 + values["radius"]:
            return {"collided"}
        impact = max(speed[row - 1], (place[row - 1, 2] - place[row, 2]) * values["position_hz"])
        if grounded[row] and (impact > 2.5 or tilt[row] > 45.6):
            return {"crashed"}
        if grounded[row] and not grounded[row - 1] and not lands and run.outcome == "crashed":
            return {"crashed"}  # Unless it was taking off or blind, which the true state does not tell.
        if (place[row] < BOUNDS[0]).any() or (place[row] > BOUNDS[1]).any():
            return {"out_of_bounds"}
        stayed = time[row] >= 0.3 and there[(time > time[row] - 0.301) & (time <= time[row])].all()
        if "goal" in scenario and not lands and stayed and speed[row] <= 0.5:
            return {"arrived"}

    if falling[-1] or tumbling[-1]:
        return {"fell" if falling[-1] else "out_of_control"}
    if lands and grounded[-1] and stopped[-1] and time[-1] < scenario["duration"]:
        return {"completed" if "goal" not in scenario else "arrived" if there[-1] else "missed"}
    if lands or "goal" in scenario:
        return {"timeout", "missed"} | ({"crashed"} if grounded[-1] else set())
    if "trajectory" in scenario and off[-1] > 1:
        return {"missed"}
    held = off[np.argmax(off <= 1) :]
    return {"completed" if off[-1] <= 1 and held.max() <= 5 and not grounded[-1] else "off_station"}


def disagreements(seeds):
    seen, wrong = Counter(), []
    for seed in seeds:
        scenario = any_flight(seed)
        run = fly(scenario)
        allowed = plain_judge(scenario, load_graph(scenario).values[""], run)
        seen[run.outcome] += 1
        assert run.passed or " s" in run.summary["reason"]
        if run.outcome not in allowed:
            wrong.append((seed, allowed, run.outcome, run.summary.get("reason")))
    return wrong, seen


@pytest.mark.parametrize(
    "seeds", [range(48), range(48, 96), pytest.param(range(1000, 2000), marks=pytest.mark.long)], ids=str
)
def test_a_plain_judge_agrees_with_every_verdict(seeds):
    wrong, seen = disagreements(seeds)
    assert wrong == []
    assert seen.keys() >= {"arrived", "completed", "crashed", "fell", "timeout"}, seen


@pytest.mark.parametrize("rounds", [1, pytest.param(20, marks=pytest.mark.long)])
@pytest.mark.parametrize("vehicle", [*SHIPPED, "any"])
def test_no_healthy_flight_fails_in_the_shipped_winds(vehicle, rounds):
    """That of `forest`, and of `wind_gust` without its gust. The 27 g crazyflie gets half of each."""
    random, share = np.random.default_rng(rounds), 0.5 if vehicle == "crazyflie" else 1.0
    failed = []
    for job in JOBS * rounds:
        for speed, turbulence in ((3, 1.0), (5, 0.5)):
            angle = random.uniform(0, 2 * np.pi)
            wind = {
                "mean": share * speed * np.array([np.cos(angle), np.sin(angle), 0]),
                "turbulence": share * turbulence,
            }
            scenario = {"vehicle": any_vehicle(random) if vehicle == "any" else vehicle, "wind": wind, "duration": 25}
            run = fly(scenario | any_job(random, job), engine="compiled")
            failed += [] if run.passed else [(job, wind, run.summary["reason"])]
    assert failed == []
