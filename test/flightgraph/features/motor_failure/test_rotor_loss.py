import numpy as np
import pytest
from helpers.flights import assert_same_flight, differing_topics, fault, in_python, numbers

from flight_core.errors import InputError
from flightgraph import fly
from flightgraph.features.multirotor.referee.station import AT_THE_END_M

HEAVY = {"base": "hexa", "mass": 3.4}
TYPED = {"mass": 2, "arm_length": 0.3, "max_thrust": 8, "frame": "hexa_plus"}


def losing(vehicle, rotor, **keys):
    return fly("hexa_rotor_loss", vehicle=vehicle, faults=[fault(f"rotor_{rotor}", "off", at=2)], **keys)


def furthest_m(run):
    holding = run["ground_truth/odom"].time < 8.0
    return np.linalg.norm(numbers(run, "ground_truth/odom")[holding, :3] - [0, 0, 4], axis=1).max()


@pytest.mark.parametrize(("vehicle", "rotor"), [*(("hexa", x) for x in range(6)), *(("octo", x) for x in range(8))])
def test_it_holds_its_place_and_lands_without_any_one_rotor(vehicle, rotor):
    run = losing(vehicle, rotor, wind={"mean": [3, 4, 0], "turbulence": 1.0})
    assert run.passed and furthest_m(run) < 0.5
    assert run.summary["motor_failure"]["rotor"] == rotor
    assert 2.1 <= run.summary["motor_failure"]["detected_at"] < 2.15
    assert not numbers(run, "allocation/rotors")[run["allocation/rotors"].time > 2.15, rotor].any()


@pytest.mark.parametrize(
    "vehicle",
    [HEAVY, TYPED, {"base": "hexa", "mass": 1}, {"base": "octo", "mass": 7}]
    + [{"base": "hexa", "frame": frame} for frame in ("y6", "x8", "deca_x", "x12")],
    ids=str,
)
def test_other_frames_and_weights_do_too(vehicle):
    run = losing(vehicle, 0)
    assert run.passed and furthest_m(run) < 1.5
    assert np.degrees(np.abs(run["ground_truth/odom"].value.angular.z)).max() < 45.0


@pytest.mark.parametrize("params", [{"CA_FAILURE_MODE": 0}, {"FD_ACT_EN": 0}], ids=str)
def test_without_the_reallocation_the_hexarotor_crashes(params):
    assert losing("hexa", 0, params=params).outcome == "crashed"


@pytest.mark.parametrize("rotor", range(4))
def test_the_racer_spins_holds_its_place_and_lands_on_three_rotors(rotor):
    run = losing("racer", rotor, wind={"mean": [3, 4, 0], "turbulence": 1.0})
    settled = numbers(run, "ground_truth/odom")[(run["ground_truth/odom"].time > 7.0)][:250]
    assert run.passed and furthest_m(run) < 3.5
    assert np.linalg.norm(settled[:, :3] - [0, 0, 4], axis=1).max() < AT_THE_END_M
    assert (np.abs(settled[:, 12]) > 15.0).all()
    assert losing("racer", rotor, params={"CA_FAILURE_MODE": 0}).outcome == "crashed"


def test_the_detector_waits_for_its_time():
    assert 2.3 <= losing("octo", 7, params={"FD_ACT_MOT_TOUT": 300}).summary["motor_failure"]["detected_at"] < 2.35


@pytest.mark.parametrize(
    "keys",
    [
        {"faults": [fault("rotor_1", "off", at=2, lasting=0.06)]},
        {"faults": [fault("rotor_1", "wrong", at=2, scale=0.85)]},
        {"faults": [], "events": [{"at": 2, "kill": True}]},
        {"faults": [], "params": {"battery_capacity": 900}},
        {"faults": [], "start": [0, 0, 0], "mission": [{"takeoff": 3}, {"goto": [40, 9, 6]}, "land"]},
    ],
    ids=["brief", "weak", "kill", "empty battery", "healthy"],
)
def test_nothing_else_counts_as_a_failure(keys):
    assert "motor_failure" not in fly("hexa_rotor_loss", **keys).summary


def test_a_reset_forgets_the_failure():
    run = fly("hexa_rotor_loss", faults=[fault("rotor_5", "off", at=1, lasting=1)], events=[{"at": 3, "reset": True}])
    assert run.passed and np.isnan(run["motor_failure"].value.failed_rotor[-1])


def test_a_rotor_that_the_vehicle_lacks_is_refused():
    with pytest.raises(InputError, match="there is no rotor_6; this vehicle has rotor_0 to rotor_5"):
        losing("hexa", 6)


@pytest.mark.parametrize("vehicle", ["hexa", "racer"])
def test_until_a_failure_the_mode_changes_no_bit(vehicle):
    flights = (fly("hover", vehicle=vehicle, duration=1, params={"CA_FAILURE_MODE": mode}) for mode in (0, 1))
    assert differing_topics(*flights) == []


@pytest.mark.parametrize("vehicle", ["hexa", "racer"])
def test_python_gives_the_same_bits_and_the_run_replays(vehicle, cli, tmp_path):
    keys = {"vehicle": vehicle, "faults": [fault("rotor_3", "off", at=0.1)], "duration": 0.5}
    run = fly("hexa_rotor_loss", out=tmp_path / "run", **keys)
    assert run.summary["motor_failure"]["rotor"] == 3
    assert_same_flight(run, in_python(fly, "hexa_rotor_loss", **keys))
    assert cli("replay", tmp_path / "run")[0] == 0
