"""What a ROS user does to a flight while it runs."""

import math

import numpy as np
import pytest
from helpers.commanded import OPEN
from helpers.live import seconds, stopped

import flightgraph
from flight_core.quaternion import yaw_of
from flight_core.status import MODE
from flightgraph.cli import main

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, Vector3Stamped, WrenchStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu


def set_parameter(live, node, name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    return live.call(SetParameters, f"{node}/set_parameters", request).results[0]


def get_parameter(live, node, name):
    return (
        live.call(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=[name])).values[0].double_value
    )


def test_a_default_subscriber_gets_ground_truth_clock_and_health(live):
    odometry, clock = live.listen(Odometry, "/ground_truth/odom"), live.listen(Clock, "/clock")
    health = live.listen(DiagnosticArray, "/diagnostics", 100)
    flight = live.fly(OPEN, "--speed", 1)
    live.until(lambda: odometry and clock and {"plant", "safety"} <= {s.name for each in health for s in each.status})
    assert (odometry[0].header.frame_id, odometry[0].child_frame_id) == ("map", "base_link")
    assert odometry[0].pose.pose.position.z == pytest.approx(2, abs=0.1)
    assert seconds(clock[0].clock) < 3600
    summary = stopped(live, flight).summary
    assert summary["pacing"]["paced_ticks"] == round(60 * summary["sim_time"]) + 1
    assert 0 < summary["block_share"]["plant"] < 1


def test_a_parameter_changes_in_flight_at_a_recorded_tick_and_a_bad_one_is_refused(live):
    clock = live.listen(Clock, "/clock")
    flight = live.fly(OPEN, "--speed", 1)
    live.until(lambda: clock and seconds(clock[-1].clock) > 0.2)
    for name, value, reason in [
        ("MC_ROLL_P", -1.0, "from 0 to 30"),
        ("MC_ROLL_P", math.nan, "not nan"),
        ("MC_ROLL_P", "high", ""),
    ]:
        result = set_parameter(live, "/attitude_controller", name, value)
        assert not result.successful
        assert result.reason
        assert reason in result.reason or "range" in result.reason
    assert "read-only" in set_parameter(live, "/plant", "mass", 1.0).reason

    assert set_parameter(live, "/attitude_controller", "MC_ROLL_P", 3).successful
    live.until(lambda: get_parameter(live, "/safety", "MC_ROLL_P") == 3.0)
    request = DescribeParameters.Request(names=["MC_ROLL_P"])
    assert (
        "[1/s]"
        in live.call(DescribeParameters, "/attitude_controller/describe_parameters", request).descriptors[0].description
    )

    run = stopped(live, flight)
    [(time_s, change)] = [(time_s, event) for time_s, event in run.events if event.name == "set"]
    assert change.values == (("MC_ROLL_P", "3.0"),)
    scripted = flightgraph.fly(OPEN, duration=run.sim_time, events=[{"at": time_s - 1e-6, "set": {"MC_ROLL_P": 3}}])
    assert np.array_equal(run["setpoint/rates"].value, scripted["setpoint/rates"].value)


def test_a_goal_from_rviz_redirects_the_flight_at_its_present_height(live):
    odometry = live.listen(Odometry, "/ground_truth/odom")
    flight = live.fly(OPEN, "--speed", 5)
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.y = "map", 4.0, -3.0
    events = live.listen(DiagnosticArray, "/gateway/events", 1000)
    sending = live.keep_publishing("/goal_pose", goal)
    live.until(lambda: any(each.status for each in events))
    sending.cancel()

    def there():
        place = odometry[-1].pose.pose.position
        return math.dist((place.x, place.y, place.z), (4, -3, 2)) < 0.2

    live.until(lambda: odometry and there())
    stopped(live, flight)
    assert main(["replay", str(flight.out)]) == 0


def test_cmd_vel_flies_along_the_heading_and_lapses_and_nan_is_refused(live):
    modes, odometry = live.listen(DiagnosticArray, "/mode"), live.listen(Odometry, "/ground_truth/odom")
    events = live.listen(DiagnosticArray, "/gateway/events", 1000)
    flight = live.fly(OPEN, "--speed", 3, "--set", "CMD_TIMEOUT=2")
    twist = Twist()
    twist.linear.x = math.nan
    sending = live.keep_publishing("/cmd_vel", twist)
    live.until(lambda: any(status.name == "refused" for each in events for status in each.status))
    twist.linear.x, twist.angular.z = 1.0, 0.3
    live.until(lambda: odometry and odometry[-1].pose.pose.position.y > 1.5)
    sending.cancel()
    live.until(lambda: modes[-1].status[0].message == "hold")

    run = stopped(live, flight)
    assert list(run["mode"].value.mode[:2]) == [MODE.hold, MODE.pilot]
    steering, heading = run["setpoint/pilot"].value.velocity, yaw_of(run["odom"].value.orientation)
    steered = np.isfinite(steering.x[1:])
    assert np.allclose(steering.y[1:][steered], np.sin(heading[:-1][steered]))
    assert main(["replay", str(flight.out)]) == 0


def test_a_paused_flight_takes_one_sample_for_each_step(live):
    clock = live.listen(Clock, "/clock")
    flight = live.fly(OPEN, "--paused")
    live.until(lambda: len(clock) >= 4)
    # At 0, `ros2 bag record --use-sim-time` would not subscribe until the flight had left its first tick behind.
    assert seconds(clock[0].clock) <= 1e-9 and {seconds(each.clock) for each in clock[1:]} == {1e-9}
    replies = [live.trigger("/step").message for _ in range(3)]
    assert replies[-1] == "paused at 0.050000 s"
    live.until(lambda: [seconds(each.clock) for each in clock[-3:]] == [0.05] * 3)

    live.trigger("/resume")
    live.until(lambda: seconds(clock[-1].clock) > 1.0)
    paused_s = float(live.trigger("/pause").message.split()[2])
    live.until(lambda: [seconds(each.clock) for each in clock[-3:]] == pytest.approx([paused_s] * 3, abs=1e-6))
    assert stopped(live, flight).sim_time < paused_s + 1.0


def test_one_call_resets_vehicle_and_controllers_after_a_crash(live):
    verdicts = live.listen(DiagnosticArray, "/verdict")
    flight = live.fly(OPEN, "--speed", 3)
    live.trigger("/kill")
    live.until(lambda: verdicts and verdicts[-1].status[0].message == "crashed")
    live.trigger("/reset")
    live.until(lambda: verdicts[-1].status[0].message == "flying")
    reset_s = seconds(verdicts[-1].header.stamp)
    live.until(lambda: seconds(verdicts[-1].header.stamp) > reset_s + 1.0)

    time_s, truth = stopped(live, flight)["ground_truth/odom"]
    assert (np.diff(time_s) > 0).all()
    assert truth.position.z.min() == 0.0
    assert np.allclose(truth.position.z[time_s >= reset_s], 2.0, atol=0.05)


def test_a_node_runs_alone_with_a_parameter_file_and_remappings(live):
    parameters = live.folder / "gains.yaml"
    parameters.write_text(
        "/rate_controller:\n  ros__parameters:\n    MC_ROLLRATE_P: 0.25\n    MC_ROLLRATE_I: 0\n    MC_ROLLRATE_D: 0.0\n"
        "    MC_ROLLRATE_FF: 0.0\n"
    )
    node = live.start(
        "node",
        "rate_controller",
        "--ros-args",
        "--params-file",
        parameters,
        "-r",
        "imu:=/gyro",
        "-r",
        "setpoint/wrench:=/out",
    )
    wrenches, wanted = live.listen(WrenchStamped, "/out"), Vector3Stamped()
    wanted.header.frame_id, wanted.vector.x = "another_frame", 2.0
    gyro = live.keep_publishing("/gyro", Imu())
    live.keep_publishing("/setpoint/rates", wanted)

    def gives(torque):
        return wrenches and wrenches[-1].wrench.torque.x == pytest.approx(torque)

    live.until(lambda: gives(0.25 * 2.0 * 2.088))
    assert set_parameter(live, "/rate_controller", "MC_ROLLRATE_K", 2.0).successful
    live.until(lambda: gives(0.5 * 2.0 * 2.088))
    gyro.cancel()
    live.until(lambda: gives(0.0))
    node.process.terminate()
    assert node.wait() == 0


def test_a_misspelt_name_in_a_ros_parameter_file_is_refused(live):
    node = live.start("node", "attitude_controller", "--ros-args", "-p", "MC_ROL_P:=5.0")
    assert node.wait() == 2
    assert "did you mean 'MC_ROLL_P'" in node.output


def test_ros_parameters_of_a_lockstep_node_take_effect_from_the_first_tick(live):
    expected = flightgraph.fly("hover", duration=0.5, params={"MC_PITCH_P": 3.5})
    run = live.folder / "by_hand"
    run.mkdir()
    (run / "scenario.yaml").write_text("{vehicle: x500, start: [0, 0, 2], duration: 0.5}")
    graph = live.start("node", "graph", "--run", run, "--speed", 0, "--ros-args", "-p", "MC_PITCH_P:=3.5")
    assert graph.wait() == 0, graph.output
    assert np.array_equal(flightgraph.load(run)["setpoint/rates"].value, expected["setpoint/rates"].value)


def test_a_sampled_sensor_never_holds_the_flight_goes_unset_when_stale_and_replays(live):
    used, reading = live.listen(Imu, "/imu"), Imu()
    flight = live.fly({**OPEN, "start": [0, 0, 0], "sampled": ["imu"]}, "--speed", 1)
    live.until(lambda: used and math.isnan(used[-1].angular_velocity.x))
    reading.angular_velocity.x, reading.header.stamp.sec = 0.25, 1_700_000_000
    sensor = live.keep_publishing("/imu/raw", reading)
    live.until(lambda: used[-1].angular_velocity.x == 0.25)
    live.trigger("/takeoff")
    wrenches = live.listen(WrenchStamped, "/setpoint/wrench")
    live.until(lambda: wrenches and wrenches[-1].wrench.torque.x < 0.0)
    sensor.cancel()
    live.until(lambda: math.isnan(used[-1].angular_velocity.x))
    live.trigger("/reset")
    time_s, _ = stopped(live, flight)["imu"]
    assert np.allclose(np.diff(time_s), 1 / 60)
    assert main(["replay", str(flight.out)]) == 0
    assert main(["replay", str(flight.out), "--set", "MC_ROLLRATE_P=0.1"]) == 1


def test_a_value_that_could_not_fly_is_refused_in_flight_too(live):
    live.fly(OPEN, "--speed", 1)
    assert "raise MPC_THR_MAX" in set_parameter(live, "/velocity_controller", "MPC_THR_MAX", 0.3).reason


def test_bad_ros_arguments_are_bad_input(live):
    node = live.start("node", "rate_controller", "--ros-args", "--params-file", live.folder / "absent.yaml")
    assert node.wait() == 2
    assert "Traceback" not in node.output
