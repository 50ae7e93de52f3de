"""Flight cards for the modes and the mission."""

import numpy as np
import pytest

from flight_core.quaternion import Quat, yaw_of, z_axis
from flight_core.requests import Steer
from flight_core.signals import Setpoint, world_velocity
from flight_core.status import MODE
from flight_core.vector import NO_VECTOR, Vec3, with_z
from flightgraph import fly
from flightgraph.engines.one_flight import OneFlight
from flightgraph.features.catalog import load_graph

HOVER = {"vehicle": "x500", "start": [0, 0, 3]}


def modes(run):
    return [MODE._fields[int(mode)] for mode in run["mode"].value.mode[:-1]]


@pytest.mark.parametrize("vehicle", ["x500", "rp1"])
def test_it_takes_off_lands_and_does_so_again(vehicle):
    run = fly("takeoff_land", vehicle=vehicle, engine="compiled")
    assert run.outcome == "completed"
    assert modes(run) == ["takeoff", "goto", "land", "landed", "takeoff", "hold", "land", "landed"]
    time_s, truth = run["ground_truth/odom"]
    touch_downs = np.flatnonzero((truth.position.z[1:] == 0.0) & (truth.position.z[:-1] > 0.0))
    peaks_m = np.array([part.max() for part in np.split(truth.position.z, touch_downs + 1)[:-1]])
    assert (peaks_m > 1).sum() == 2 and (peaks_m[peaks_m <= 1] < 1e-5).all()  # Noise in the thrust can lift it a hair.
    assert (world_velocity(truth).z[touch_downs] > -0.9).all()
    assert (truth.position.x[-1], truth.position.y[-1]) == pytest.approx((6, 0), abs=0.2)
    at_rest = np.searchsorted(time_s, run["mode"].time[4]) - 1
    assert max(rotor[at_rest] for rotor in run["ground_truth/rotors"].value) < 1.0


def test_a_vehicle_on_the_ground_with_nothing_to_do_stays_there_with_its_motors_off():
    run = fly({"vehicle": "x500", "duration": 2})
    assert run.outcome == "completed"
    assert not np.any(run["ground_truth/rotors"].value)


def test_a_goal_from_the_ground_starts_with_a_vertical_take_off():
    run = fly({"vehicle": "x500", "goal": [10, 0, 2]})
    assert (run.outcome, modes(run)) == ("arrived", ["takeoff", "goto", "hold"])


def test_position_hold_keeps_a_band_in_a_gust():
    run = fly(HOVER, wind={"gusts": [{"at": 1, "velocity": [0, 5, 0]}]}, duration=12)
    time_s, truth = run["ground_truth/odom"]
    assert 0.05 < np.abs(truth.position.y).max() < 0.5
    assert np.abs(truth.position.y[time_s > 10]).max() < 0.05


def test_it_holds_the_goal_after_arriving():
    run = fly(HOVER, mission=[{"goto": [15, 5, 5]}, {"hold": 5}])
    assert run.outcome == "arrived"
    assert np.transpose(run["ground_truth/odom"].value.position)[-1] == pytest.approx((15, 5, 5), abs=0.1)


def test_the_nose_turns_along_the_velocity_without_costing_height():
    truth = fly(HOVER, goal=[0, 60, 3])["ground_truth/odom"].value
    assert yaw_of(truth.orientation)[-1] == pytest.approx(np.pi / 2, abs=0.2)
    assert np.abs(truth.position.z - 3).max() < 0.3


def test_forward_then_hover_then_right_has_no_lurch_forward():
    events = [{"at": 0, "for": 4, "velocity": [3, 0, 0]}, {"at": 9, "for": 3, "velocity": [0, -2, 0]}]
    run = fly(HOVER, events=events, duration=12)
    time_s, truth = run["ground_truth/odom"]
    assert modes(run) == ["pilot", "hold", "pilot", "hold"][: len(modes(run))]
    assert np.ptp(truth.position.x[time_s > 9]) < 0.15
    assert truth.position.y[-1] < -4


def test_a_change_of_source_has_no_bump_unless_blending_is_off():
    def largest_step(blend_s):
        events = [{"at": 4, "for": 2, "velocity": [-3, 0, 0]}]
        run = fly(HOVER, goal=[60, 0, 3], events=events, duration=8, params={"MODE_BLEND_TIME": blend_s})
        assert modes(run)[:3] == ["goto", "pilot", "goto"]
        return np.abs(np.diff(run["setpoint/selected"].value.velocity.x)).max()

    assert largest_step(0.2) < 0.7 < 7.5 < largest_step(0.0)


def test_kill_goes_before_the_pilot_and_the_pilot_before_the_mission():
    events = [{"at": 1, "for": 9, "velocity": [0, 1, 0]}, {"at": 2, "kill": True}, {"at": 2.2, "takeoff": 5}]
    run = fly(HOVER, goal=[30, 0, 3], events=events)
    assert (modes(run), run.outcome) == (["goto", "pilot", "killed"], "crashed")


def test_the_failsafe_goes_before_the_pilot():
    faults = [{"target": "odom", "kind": "off", "at": 1, "for": 0.3}]
    run = fly(HOVER, events=[{"at": 0, "for": 9, "velocity": [1, 0, 0]}], faults=faults, duration=2)
    assert modes(run) == ["pilot", "failsafe", "pilot"]


def steered_by(setpoint, seconds):
    """The last true state, after a pilot's setpoint and again after the vehicle has been left to hold."""
    graph = load_graph(HOVER, {"duration": seconds + 5, "start": [0, 0, 10]})
    flight, truth = OneFlight(graph), []
    flight.runners[graph.gateway].instance.outside.append(Steer("", setpoint, seconds))
    for time_s in (seconds, seconds + 5):
        flight.machine.advance(round(time_s * graph.tick_hz) + 1)
        truth.append(flight.machine.sample(0, "ground_truth/odom"))
    assert np.linalg.norm(truth[1].linear) < 0.3
    return truth[0]


def test_a_source_can_enter_at_the_attitude_level():
    rolled = Quat(np.cos(0.1).item(), np.sin(0.1).item(), 0.0, 0.0)
    truth = steered_by(Setpoint(rotation=rolled, acceleration=with_z(NO_VECTOR, 10.0)), 1.5)
    assert z_axis(truth.orientation) == pytest.approx((0, -np.sin(0.2), np.cos(0.2)), abs=0.02)


def test_a_source_can_enter_at_the_rate_level():
    truth = steered_by(Setpoint(rates=Vec3(0.0, 0.5, 0.0), acceleration=with_z(NO_VECTOR, 10.0)), 0.5)
    assert truth.angular == pytest.approx((0, 0.5, 0), abs=0.04)


def test_a_hundred_times_the_gyro_noise_makes_the_flight_worse():
    def wobble(density):
        return np.std(fly("hover", duration=4, params={"IMU_GYRO_NOISE": density})["ground_truth/odom"].value.angular.x)

    assert wobble(1.7e-2) > 3.0 * wobble(1.7e-4)


def test_a_flight_that_runs_out_of_time_fails_at_its_duration():
    run = fly(HOVER, goal=[90, 0, 3], duration=2.5)
    assert (run.outcome, run.passed, run.sim_time) == ("timeout", False, 2.5)


@pytest.mark.parametrize(
    "changes", [{"v_ideal": 10}, {"mass": 2.3}, {"wind.gusts": [{"at": 5.5, "for": 3, "velocity": [0, 8, 0]}]}]
)
def test_a_goal_on_the_ground_is_landed_on_however_fast_it_was_approached(changes):
    run = fly({"vehicle": "x500", "goal": [20, 0, 0]}, params=changes)
    assert run.outcome == "arrived"
    assert run["ground_truth/odom"].value.position.z[-1] < 0.5


def test_a_landing_that_a_wrong_position_leads_astray_has_missed():
    assert fly(HOVER, goal=[3, 0, 0], faults=[{"target": "position", "kind": "wrong"}]).outcome == "missed"


def test_an_unreachable_goal_from_the_ground_leaves_the_motors_off():
    run = fly("sealed", start=[0, 0, 0])
    assert run.outcome == "unreachable"
    assert not np.any(run["ground_truth/rotors"].value)


def test_it_finds_its_way_out_from_under_an_overhang():
    overhang = [{"center": [0, 0, 2.9], "radius": 2}]
    assert fly({"vehicle": "x500", "goal": [15, 0, 4], "obstacles": overhang}).outcome == "arrived"


def test_a_take_off_into_an_obstacle_is_unreachable():
    run = fly(HOVER, start=[0, 0, 0], mission=[{"takeoff": 8}], obstacles=[{"center": [0, 0, 4], "radius": 1.5}])
    assert (run.outcome, modes(run)[-1]) == ("unreachable", "blocked")


def test_a_start_in_steady_wind_is_trimmed():
    truth = fly(HOVER, wind={"mean": [0, 8, 0]}, duration=4)["ground_truth/odom"].value
    assert np.abs(truth.position.y).max() < 0.06


def test_a_datasheet_vehicle_feels_the_wind():
    vehicle = {"mass": 1.4, "arm_length": 0.175, "max_thrust": 8}
    truth = fly(HOVER, vehicle=vehicle, wind={"mean": [8, 0, 0]}, duration=4)["ground_truth/odom"].value
    assert z_axis(truth.orientation).x[-1] < -0.1
