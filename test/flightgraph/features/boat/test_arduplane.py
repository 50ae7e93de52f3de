"""What ArduPlane's names mean here, and what they meant in the files of earlier releases."""

import math
from pathlib import Path

import numpy as np
import pytest
from helpers.flights import assert_same_flight, numbers
from helpers.kernels import Bench, euler

from flight_core.boat import FLIGHT_MODE, Heights, Helm, Interlock
from flight_core.signals import Imu
from flight_core.vector import ZERO, Vec3
from flightgraph import fly
from flightgraph.base.document import dump, read
from flightgraph.cli import main
from flightgraph.features.boat import autopilot_table
from flightgraph.features.catalog import load_graph
from flightgraph.tools.batch.orders import portable
from foil_control import ahrs, attitude

RELEASED = Path(__file__).parents[2] / "tools/replay/released/0.2.0/scenario.yaml"
AXES = ("PTCH", "RLL")
NO_GAINS = {f"{axis}_RATE_{term}": 0.0 for axis in AXES for term in ("FF", "P", "I", "D")}
STOCK = """
SCALING_SPEED,15\nMIXING_GAIN,0.5\nPTCH2SRV_TCONST,0.5\nRLL2SRV_TCONST,0.5
PTCH_RATE_FF,0.345\nPTCH_RATE_P,0.04\nPTCH_RATE_I,0.15\nPTCH_RATE_D,0\nPTCH_RATE_IMAX,0.666
RLL_RATE_FF,0.345\nRLL_RATE_P,0.08\nRLL_RATE_I,0.15\nRLL_RATE_D,0\nRLL_RATE_IMAX,0.666
"""


def left_share(speed, seconds=1.0, roll_rad=-0.01, **given):
    """Of its travel, that the left foil has more than the right after so long at this roll, halved."""
    ends = {f"SERVO{n}_{end}": us for n in (1, 2) for end, us in (("MIN", 500), ("TRIM", 1500), ("MAX", 2500))}
    bench = Bench(attitude.BLOCK, 0.02, **NO_GAINS | ends | {"SERVO2_REVERSED": 0, "FOIL_FADE": 0.02} | given)
    for _ in range(round(seconds / 0.02)):
        (servos,) = bench(
            attitude=ZERO,
            interlock=Interlock(FLIGHT_MODE.fbwa, 0.0, 1.0, 0.0),
            state=ahrs.attitude_only(euler(roll_rad, 0.0)),
            imu=Imu(ZERO, Vec3(0.0, 0.0, 9.80665)),
            helm=Helm(speed, 0.0),
            heights=Heights(0.3, 0.3, 0.0, 0.0),
        )
    return (servos.left - servos.right) / 2000.0


@pytest.mark.parametrize("scaling", [8.0, 15.0])
@pytest.mark.parametrize("speed", [7.0, 12.0])
@pytest.mark.parametrize(("term", "power"), [("FF", 1), ("P", 2), ("I", 2)])
def test_the_rate_gains_scale_as_arduplanes(scaling, speed, term, power):
    surface_deg = math.degrees(2.0 * (0.01 / 0.2) * (scaling / speed) ** power)
    share = left_share(speed, SCALING_SPEED=scaling, **{f"RLL_RATE_{term}": 2.0})
    assert share == pytest.approx(0.5 * surface_deg / 45.0, abs=1e-3)


def test_the_integral_limit_is_in_radians_of_a_travel_of_45_degrees():
    share = left_share(8.0, RLL_RATE_I=100.0, RLL_RATE_IMAX=0.666)
    assert share == pytest.approx(0.5 * math.degrees(0.666) / 45.0, abs=1e-3)


@pytest.mark.parametrize("scaling", [1.0, 15.0, 50.0])
def test_without_rate_gains_the_scaling_speed_changes_nothing(scaling):
    keys = {"duration": 5, "params": NO_GAINS | {"HELM_ACCEL": 3}}
    assert_same_flight(fly("foil_chop", **keys), fly("foil_chop", SCALING_SPEED=scaling, **keys))


def test_one_tune_written_for_two_scaling_speeds_flies_the_same():
    values = load_graph("foil_calm").values[""]
    halved = {name: values[name] / (2.0 if name.endswith("FF") else 4.0) for name in NO_GAINS}
    assert_same_flight(fly("foil_chop", duration=9), fly("foil_chop", duration=9, SCALING_SPEED=16, params=halved))


@pytest.mark.parametrize("text", ["SCALING_SPEED,15\n", STOCK], ids=["alone", "with the stock gains"])
def test_the_boat_takes_off_with_a_dumps_scaling_speed(text, tmp_path):
    (tmp_path / "boat.param").write_text(text)
    run = fly("foil_takeoff", params_file=str(tmp_path / "boat.param"))
    assert run.passed and run.holds("ground_truth/odom:position.z", band=(0.27, 0.33), by=33)


@pytest.mark.parametrize(("left", "right", "status"), [(77, 78, 0), (78, 77, 0), (78, 78, 1), (77, 77, 1)])
def test_either_order_of_the_elevons_is_accepted_and_none_changes_a_pulse(left, right, status, tmp_path, capsys):
    rows = autopilot_table.settings() | {"SERVO1_FUNCTION": left, "SERVO2_FUNCTION": right}
    (path := tmp_path / "boat.param").write_text("".join(f"{name},{value}\n" for name, value in rows.items()))
    assert main(["foil", "check", str(path)]) == status
    assert ("roll or pitch the wrong way" in capsys.readouterr().out) == ((left, right) == (77, 78))
    own, plain = (fly("foil_turn", duration=2, **keys) for keys in ({"params_file": str(path)}, {}))
    assert np.array_equal(numbers(own, "foil/servos"), numbers(plain, "foil/servos"))


class TestEarlierReleases:
    @pytest.fixture
    def listed(self):
        return read(RELEASED)["fleet"]["boat"]["params"] | {"SCALING_SPEED": 9.0, "RLL_RATE_IMAX": 0.25}

    @pytest.mark.parametrize("source", ["a run", "a file"])
    def test_a_full_list_keeps_its_meaning_and_is_converted_once(self, listed, source, tmp_path):
        (tmp_path / "old.yaml").write_text(dump(listed))
        keys = {"params": listed} if source == "a run" else {"params_file": str(tmp_path / "old.yaml")}
        graph = load_graph({"vehicle": "solar_boat", **keys})
        values = graph.values[""]
        assert values["FOIL_TRIM_SPEED"] == 9.0
        assert [attitude.gains_of(values, axis).most_integral for axis in AXES] == pytest.approx([0.666, 0.25])
        for again in (portable(graph), graph.document):
            assert load_graph(again).values[""] == values

    def test_what_is_set_on_top_of_it_has_the_present_meaning(self, listed):
        graph = load_graph({"vehicle": "solar_boat", "params": listed}, {"SCALING_SPEED": 15, "RLL_RATE_IMAX": 0.5})
        assert [graph.values[""][name] for name in ("FOIL_TRIM_SPEED", "RLL_RATE_IMAX")] == [9.0, 0.5]
