"""The linear model against the blocks themselves, flown without noise on very small signals."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.optimize import curve_fit

from drone_control.analysis.loops import LOOPS, bode, margins, step_responses
from flight_core import airframe
from flight_core.quaternion import from_small_rotation
from flight_core.signals import go_to, move_at, unset, world_velocity
from flight_core.vector import Vec3, add
from flightgraph.features.catalog import load_graph

SMALL, START = 1e-5, Vec3(0.0, 0.0, 50.0)
CLEAN = {"STATE_NOISY": 0, "IMU_BITS": 0, "ESC_STEPS": 0, "IMU_GYRO_BIAS": 0, "MODE_BLEND_TIME": 0}
AXES = {"roll": 0, "pitch": 1, "yaw": 2, "x": 0, "y": 1, "z": 2, "xy": 0}
INNER = ["plant", "imu", "state_source", "rate_controller", "allocation", "esc"]
OUTER = ["attitude_controller", "velocity_controller", "modes"]
LEVELS = ["rate", "attitude", "velocity", "position"]
VEHICLES = {
    "x500": {"base": "x500"},
    "rp1": {"base": "rp1"},
    "30 g": {"mass": 0.03, "arm_length": 0.046, "max_thrust": 0.15},
    "6 kg": {"mass": 6, "arm_length": 0.45, "max_thrust": 30},
    "25 kg": {"mass": 25, "arm_length": 0.9, "max_thrust": 120},
    "nested": {"base": "x500", "physics_hz": 600, "imu_hz": 600, "rate_hz": 300, "esc_hz": 150, "position_hz": 30},
    "unrelated": {"base": "x500", "physics_hz": 600, "imu_hz": 100, "rate_hz": 300, "esc_hz": 200, "position_hz": 40},
    "odd gains": {
        "base": "x500",
        "params": {
            "SIM_INERTIA_SCALE": 1.2,
            "IMU_LATENCY": 0.02,
            "IMU_FILTER_DELAY": 0.004,
            "ESC_LATENCY": 0.007,
            "MC_ROLLRATE_FF": 0.1,
            "MC_PITCHRATE_K": 0.7,
            "MC_YAWRATE_D": 0.1,
            "MPC_Y_VEL_P_SCALE": 0.6,
            "MPC_Y_VEL_I_SCALE": 2,
            "MPC_Y_VEL_D_SCALE": 3,
            "MPC_Z_VEL_D_ACC": 0.5,
            "MPC_VELD_LP": 12,
        },
    },
}


@cache
def graph_of(vehicle):
    """With the gains that its physics implies, whatever calibrated ones are shipped."""
    entries = dict(VEHICLES[vehicle])
    base = load_graph({"vehicle": entries.pop("base")}).document["vehicle"] if "base" in entries else {}
    return load_graph({"vehicle": base | entries, "start": START, "guidance": "field", "params": CLEAN})


def values_of(vehicle, **changes):
    document = graph_of(vehicle).document
    return {**document["vehicle"], **document["params"], **changes}


def parts(loop):
    first, second = loop.split("_")
    return (first, second) if first in LEVELS else (second, first)


def fly_step(vehicle, values, loop, seconds):
    """The response to a step of this loop's setpoint, with the loops outside it left out."""
    graph, (level, axis) = graph_of(vehicle), parts(loop)
    step = Vec3(*(SMALL * (index == AXES[axis]) for index in range(3)))
    topics = {name: unset(topic.signal) for name, topic in graph.topics.items()}
    hover = airframe.hover_share(values) * values["SIM_MASS_SCALE"]
    topics["setpoint/thrust"] = Vec3(0.0, 0.0, hover)
    topics["setpoint/rates"], topics["setpoint/attitude"] = step, from_small_rotation(step)
    topics["setpoint/selected"], topics["setpoint/pilot"] = move_at(step), go_to(add(START, step))
    nodes = [node for node in graph.nodes if node.name in INNER + OUTER[: LEVELS.index(level)]]
    setups = {node: node.setup._replace(values=values) for node in nodes}
    params = {node: node.block.configure(setups[node]) for node in nodes}
    true = {**values, "mass": values["mass"] * values["SIM_MASS_SCALE"], "SIM_MASS_SCALE": 1.0}
    states = {node: node.block.initial(setups[node]._replace(values=true)) for node in nodes}
    if level in ("velocity", "position"):  # Start with the integral that makes up for a wrong hover thrust.
        lift = values["gravity"] * (hover / values["MPC_THR_HOVER"] - 1.0)
        node = graph.node("velocity_controller")
        states[node] = states[node]._replace(integral=Vec3(0.0, 0.0, lift))

    time, response = [], []
    for tick in range(0, round(seconds * graph.tick_hz) + 1, math.gcd(*(node.period for node in nodes))):
        for node in (node for node in nodes if tick % node.period == 0):
            inputs = {port: unset(signal) for port, signal in node.block.input_ports.items()}
            inputs |= {"noise": (0.0,) * node.block.noise, "wind": Vec3(0.0, 0.0, 0.0)}
            inputs |= {port: topics[read.topic] for port, read in node.reads.items()}
            inputs = node.block.inputs(*(inputs[port] for port in node.block.inputs._fields))
            states[node], outputs = node.block.step(params[node], states[node], inputs)
            topics.update(zip(node.writes, outputs, strict=True))
        if tick % graph.node("plant").period == 0:
            truth = topics["ground_truth/odom"]
            angle, moved = 2.0 * np.array(truth.orientation[1:]), np.subtract(truth.position, START)
            time.append(tick / graph.tick_hz)
            response.append((truth.angular, angle, world_velocity(truth), moved)[LEVELS.index(level)][AXES[axis]])
    return np.array(time), np.array(response) / SMALL


def with_gain(values, loop, change_db):
    level, axis = parts(loop)
    names = {
        "rate": [f"MC_{axis.upper()}RATE_K"],
        "attitude": [f"MC_{axis.upper()}_P"],
        "velocity": [f"MPC_{'Z' if axis == 'z' else 'XY'}_VEL_{term}_ACC" for term in "PID"],
        "position": [f"MPC_{axis.upper()}_P"],
    }[level]
    if loop == "velocity_y":
        names = [f"MPC_Y_VEL_{term}_SCALE" for term in "PID"]
    return {**values, **{name: values[name] * 10.0 ** (change_db / 20.0) for name in names}}


def grows(vehicle, values, loop, hz):
    """Whether an oscillation of about this frequency is larger in its last three periods than in the three before."""
    time, response = fly_step(vehicle, values, loop, 10.0 / hz)
    swing, periods = np.diff(response, 2) ** 2, time[2:] * hz
    return swing[periods > 7.0].mean() > swing[(periods > 4.0) & (periods <= 7.0)].mean()


def critical_hz(values, loop, change_db):
    return margins(with_gain(values, loop, change_db))[loop].crossover_hz


@pytest.mark.parametrize(
    ("vehicle", "loop"),
    [
        *(("x500", loop) for loop in LOOPS),
        *(("odd gains", loop) for loop in ("pitch_rate", "yaw_rate", "roll_attitude", "velocity_y", "velocity_z")),
        *(("rp1", loop) for loop in ("roll_rate", "yaw_rate", "pitch_attitude", "velocity_x", "velocity_z")),
        *(("nested", loop) for loop in ("roll_rate", "pitch_attitude", "velocity_z")),
    ],
)
def test_the_blocks_turn_unstable_at_the_gain_margin(vehicle, loop):
    values = values_of(vehicle)
    margin_db = margins(values)[loop].gain_db
    hz = critical_hz(values, loop, margin_db)
    for excess_db in (-0.2, 0.2):
        changed = with_gain(values, loop, margin_db + excess_db)
        assert grows(vehicle, changed, loop, hz) == (excess_db > 0.0)
        assert margins(changed)[loop].gain_db == pytest.approx(-excess_db, abs=1e-6)
        assert (margins(changed)[loop].phase_deg < 0.0) == (excess_db > 0.0)


@pytest.mark.parametrize("loop", ["roll_rate", "velocity_z"])
def test_rates_that_do_not_divide_each_other_cost_under_a_decibel(loop):
    values = values_of("unrelated")
    margin_db = margins(values)[loop].gain_db
    hz = critical_hz(values, loop, margin_db)
    assert [grows("unrelated", with_gain(values, loop, margin_db + db), loop, hz) for db in (-1, 1)] == [False, True]


def test_a_conditionally_stable_loop_has_its_margin_downwards():
    values = values_of("x500", MC_ROLLRATE_P=0.075, MC_ROLLRATE_I=4.0, MC_ROLLRATE_D=0.02)
    margin_db = margins(values)["roll_rate"].gain_db
    hz = critical_hz(values, "roll_rate", -margin_db)
    assert margin_db > 1.0
    assert not grows("x500", with_gain(values, "roll_rate", margin_db + 0.5), "roll_rate", hz)
    assert not grows("x500", with_gain(values, "roll_rate", 0.5 - margin_db), "roll_rate", hz)
    assert grows("x500", with_gain(values, "roll_rate", -0.5 - margin_db), "roll_rate", hz)


def test_a_delay_that_uses_up_the_phase_margin_makes_the_blocks_unstable():
    values = values_of("30 g")
    _, phase_deg, hz = margins(values)["roll_rate"]
    for share in (0.97, 1.03):
        later = {**values, "ESC_LATENCY": values["ESC_LATENCY"] + share * phase_deg / 360.0 / hz}
        assert grows("30 g", later, "roll_rate", hz) == (share > 1.0)


@pytest.mark.parametrize(
    ("vehicle", "changes", "loops", "tolerance"),
    [
        ("odd gains", {}, LOOPS, 1e-3),
        ("x500", {"MPC_THR_HOVER": 0.6}, ["velocity_x", "velocity_z"], 1e-3),
        ("x500", {"SIM_MASS_SCALE": 0.8}, ["velocity_x", "velocity_z"], 1e-3),
        ("x500", {"MPC_THR_HOVER": 0.97}, ["velocity_x", "position_xy"], 1e-3),
        ("x500", {"MPC_THR_HOVER": 0.6, "MPC_ACC_DECOUPLE": 0}, ["velocity_y"], 1e-3),
        ("x500", {"MC_ROLL_P": 40.0}, ["roll_attitude"], 1e-3),
        ("rp1", {}, ["roll_rate", "yaw_attitude", "velocity_y", "position_z"], 1e-3),
        ("nested", {}, ["pitch_attitude", "velocity_x"], 1e-2),
    ],
)
def test_step_responses_are_those_of_the_blocks(vehicle, changes, loops, tolerance):
    values = values_of(vehicle, **changes)
    predicted = step_responses(values)
    for loop in loops:
        time, response = (each[predicted[loop].time_s <= 3.0] for each in predicted[loop])
        flown = np.interp(time, *fly_step(vehicle, values, loop, time[-1]))
        assert flown.max() > 0.5
        assert np.abs(response - flown).max() < tolerance * flown.max(), loop


@pytest.mark.parametrize(("lag_s", "damping"), [(1e-3, 0.004), (0.02, -0.010)])
def test_unconverted_px4_yaw_gains_are_on_the_edge_on_the_x500(lag_s, damping):
    """The damping ratios are from a separate eigenvalue analysis, without sensor or ESC delays."""
    px4 = {"MC_YAWRATE_P": 0.2, "MC_YAWRATE_I": 0.1, "MC_YAW_P": 2.8, "motor_time_constant": lag_s}
    values = values_of("x500", **px4, IMU_LATENCY=0.0, IMU_FILTER_DELAY=0.0, ESC_LATENCY=0.0)
    margin = margins(values)["yaw_attitude"]

    def ringing(t, size, ratio, w, phase):
        return 1.0 + size * np.exp(-ratio * w * t) * np.cos(w * t + phase)

    time, response = step_responses(values)["yaw_attitude"]
    fit, _ = curve_fit(ringing, time[time > 5], response[time > 5], (-1.0, 0.0, math.tau * margin.crossover_hz, 0.0))
    assert fit[1] == pytest.approx(damping, abs=0.0015)
    assert margin.gain_db * damping > 0.0


@pytest.mark.parametrize("vehicle", ["x500", "rp1", "30 g", "6 kg", "25 kg"])
def test_derived_gains_keep_6_db_and_45_degrees(vehicle):
    assert {name: margin for name, margin in margins(values_of(vehicle)).items() if not margin.sufficient} == {}


@pytest.mark.parametrize("vehicle", ["x500", "rp1"])
@pytest.mark.parametrize("loop", LOOPS)
def test_margins_keep_falling_as_instability_deepens(vehicle, loop):
    values = values_of(vehicle)
    edge_db = margins(values)[loop].gain_db
    found = np.array([margins(with_gain(values, loop, edge_db + db))[loop][:2] for db in range(1, 40, 3)])
    assert (found < 0.0).all()
    assert (np.diff(found[:, 0]) < 0.0).all() and (np.diff(found[:, 1]) < 1e-9).all()  # The phase has a floor.


def test_margins_keep_falling_where_no_gain_would_be_stable():
    values = values_of("x500", MC_YAWRATE_P=0.1)
    found = np.array([margins({**values, "MC_YAWRATE_I": i})["yaw_rate"][:2] for i in (1.0, 2.0, 5.0, 20.0, 50.0)])
    assert (found < 0.0).all() and (np.diff(found, axis=0) < 0.0).all()


@pytest.mark.parametrize("gain", [0.0, 10.0])
def test_no_loop_round_an_open_or_unstable_one_has_margin(gain):
    found = margins(values_of("x500", MC_ROLLRATE_K=gain))
    lacking = [name for name, margin in found.items() if margin.gain_db <= 0.0 and margin.phase_deg <= 0.0]
    assert lacking == ["roll_rate", "roll_attitude", "velocity_y", "position_xy"]


def test_bode_plots_show_the_margins():
    values = values_of("rp1")
    found = margins(values)
    for name, (hz, magnitude_db, phase_deg) in bode(values).items():
        assert np.interp(found[name].crossover_hz, hz, magnitude_db) == pytest.approx(0.0, abs=0.05)
        assert np.interp(found[name].crossover_hz, hz, phase_deg) == pytest.approx(found[name].phase_deg - 180, abs=0.1)
