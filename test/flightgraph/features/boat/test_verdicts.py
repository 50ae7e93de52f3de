"""The boat's referee: riding on the foils, and obstacles."""

import math
import re

import pytest
from helpers.flights import assert_same_flight, fault, needs_ros
from helpers.kernels import Bench, euler

from flight_core.boat import Foils, Helm, Pin, Water
from flight_core.errors import InputError
from flight_core.scene import Scene, Sphere
from flight_core.signals import Odometry
from flight_core.vector import ZERO, Vec3
from flight_core.verdict import OUTCOME
from flightgraph import fly, load
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph
from foil_control import model, referee
from foil_control.waves import Sea

QUICK = {"HELM_ACCEL": 3}
ROUGH, CHOP = {"wave_height": 0.3, "period": 2.2, "direction_deg": 90}, {"wave_height": 0.15, "period": 1.5}


def both(kind, *when, **options):
    return [fault(f"height_{side}", kind, *when, **options) for side in ("left", "right")]


def boat(duration, **keys):
    return fly({"vehicle": "solar_boat", "duration": duration, "seed": 1, **keys})


@pytest.mark.parametrize(
    ("duration", "keys", "words"),
    [
        (30, {"faults": both("off")}, r"at 15\.0\d s, at 8\.0 m/s, with its foils enabled but in neutral for 15\.0 s"),
        (4, {"faults": both("off")}, r"at 4\.00 s.* in neutral for 4\.0 s"),
        (4, {"faults": both("off"), "open_ended": True}, "in neutral"),
        (14, {"faults": both("off", 10), "params": QUICK}, r"at 14\.00 s.* in neutral"),
        (9, {"faults": both("off", 3), "sea": ROUGH}, "in neutral"),
        (4, {"faults": [fault("enable", "off")]}, "in neutral"),
        (4, {"faults": both("off"), "params": {"HELM_SPEED": 6.5}}, "in neutral"),
        (4, {"faults": [fault("enable", "wrong")]}, "in neutral"),
        (4, {"faults": [fault("attitude", "off")], "params": {"SERVO1_TRIM": 1600}}, "in neutral"),
        (30, {"faults": both("wrong", offset=0.3), "params": QUICK}, r"still on its hull at 17\.\d+ s.* 15\.0 s after"),
        (10, {"params": QUICK | {"FOIL_SEA_START": 0}}, r"still on its hull at 10\.00 s"),
        (10, {"params": QUICK | {"FOIL_HGT_TARGET": 0.1}}, "still on its hull"),
        (10, {"params": QUICK, "vehicle": {"base": "solar_boat", "max_thrust": 150}}, "still on its hull"),
        (35, {"params": QUICK | {"FOIL_SEA_START": 0}, "sea": CHOP}, "still on its hull"),
        (22, {"events": [{"at": 15, "set": {"FOIL_HGT_TARGET": 0.1}}]}, "after it came off its foils"),
    ],
)
def test_a_boat_that_should_be_on_its_foils_and_is_not_fails(duration, keys, words):
    run = boat(duration, **keys)
    assert (run.passed, run.outcome) == (False, "hull_borne") and re.search(words, run.summary["reason"])


@pytest.mark.parametrize(
    ("duration", "keys"),
    [
        (3, {}),
        (7.5, {}),
        (20, {"sea": ROUGH, "params": QUICK}),
        (11, {"params": QUICK | {"HELM_ENABLE": 0}, "faults": both("off")}),
        (11, {"params": QUICK | {"HELM_ENABLE": 0}, "faults": [fault("enable", "off")]}),
        (11, {"params": QUICK | {"HELM_SPEED": 5}}),
        (11, {"params": QUICK, "vehicle": {"base": "solar_boat", "mass": 330}}),
        (14, {"params": QUICK, "events": [{"at": 10, "set": {"HELM_ENABLE": 0}}]}),
        (15, {"params": QUICK, "events": [{"at": 10, "set": {"HELM_SPEED": 3}}]}),
    ],
)
def test_a_boat_that_has_cause_to_be_on_its_hull_passes(duration, keys):
    run = boat(duration, **keys)
    assert run.outcome == "completed" and run["ground_truth/water"].value.hull_depth[-1] > 0.0


def test_the_referee_reads_nothing_of_the_controller():
    graph = load_graph("foil_calm", {"faults": [fault("enable", "off")]})
    assert {graph.topics[each.topic].producer for each in graph.node("referee").reads.values()} == {"plant", "helm"}


def test_the_least_foiling_speed_is_where_the_front_foils_lift_their_share():
    values = load_graph("foil_calm").values[""]
    lift = 500.0 * model.least_foiling_speed(values) ** 2 * 0.064 * 4.7 * math.radians(9.5 + 4.0)
    assert lift == pytest.approx(200.0 * 9.80665 * 3.44 / 4.59)


@pytest.mark.parametrize(
    ("keys", "outcome", "words"),
    [
        (
            {"params": QUICK | {"FOIL_HGT_TARGET": 0.7}},
            "ventilated",
            r"foil at \d\.\d\d s, 0\.10 m deep at 8\.0 m/s",
        ),
        (
            {
                "params": QUICK | {"SERVO1_REVERSED": 1, "SERVO2_REVERSED": 0},
                "vehicle": {"base": "solar_boat", "ventilation_depth": 0, "beam": 0.3},
                "sea": ROUGH,
            },
            "capsized",
            r"tilted 3\d° at",
        ),
        (
            {"params": QUICK, "bounds": [[-9, -9, 0], [9, 9, 9]]},
            "out_of_bounds",
            r"left the bounds at 7\.\d m/s at 2\.",
        ),
    ],
)
def test_other_failures_have_reasons(keys, outcome, words):
    run = boat(30, **keys)
    assert run.outcome == outcome and re.search(words, run.summary["reason"])


class TestObstacles:
    def test_the_bow_hits_first(self):
        run = boat(5, params=QUICK, obstacles=[{"center": [12, 0, 0], "radius": 1}])
        assert run.outcome == "collided" and re.match(r"hit an obstacle at 6\.\d m/s at 2\.", run.summary["reason"])
        assert run["ground_truth/odom"].value.position.x[-2] == pytest.approx(12 - 1 - 7.9 / 2, abs=0.15)

    @pytest.mark.parametrize(
        ("center", "outcome"),
        [
            ([12, 1.5, 0.1], "collided"),
            ([12, 1.6, 0.1], "completed"),
            ([12, 0, 2], "completed"),
            ([-5.1, 0, 0], "completed"),
        ],
    )
    def test_the_hull_has_its_true_size(self, center, outcome):
        assert boat(4, params=QUICK, obstacles=[{"center": center, "radius": 1}]).outcome == outcome

    def test_no_speed_skips_an_obstacle(self):
        scene = Scene(obstacles=(Sphere(Vec3(20.0, 0.5, 0.1), 0.01, 0.0),))
        bench = Bench(referee.block(Sea()), 0.02, scene)
        rest = {"water": Water(0.0, 0.5, 0.1, 0.3, 0.3), "foils": Foils(0.0, 0.0, 0.0), "helm": Helm(0.0, 0.0)}
        truths = [Odometry(Vec3(x, 0.0, 0.1), euler(), ZERO, ZERO) for x in (0.0, 40.0)]
        verdicts = [bench(time_s=0.0, truth=truth, switch=Pin(0.0), **rest).verdict for truth in truths]
        assert [each.outcome for each in verdicts] == [OUTCOME.flying, OUTCOME.collided]

    def test_a_start_inside_one_is_refused_but_such_a_stored_run_opens(self, tmp_path):
        with pytest.raises(InputError, match=r"inside obstacles\[0\].*move one of them"):
            load_graph("foil_calm", {"obstacles": [{"center": [-4.5, 0, 0], "radius": 1}]})
        fly("foil_calm", duration=0.2, obstacles=[{"center": [-45, 0, 0], "radius": 1}], out=tmp_path)
        (path := tmp_path / "scenario.yaml").write_text(path.read_text().replace("-45.0", "-4.5"))
        assert load(tmp_path).complete and main(["replay", str(tmp_path), "--node", "plant"]) == 0


@pytest.mark.parametrize("engine", ["compiled", pytest.param("ros", marks=needs_ros)])
@pytest.mark.parametrize(
    ("keys", "outcome"),
    [({"SONAR_DROPOUT": 1}, "hull_borne"), ({"obstacles": [{"center": [7, 0, 0], "radius": 1}]}, "collided")],
)
def test_every_engine_gives_the_same_verdict(engine, keys, outcome):
    direct, other = (fly("foil_calm", duration=3, engine=each, **keys) for each in ("direct", engine))
    assert_same_flight(direct, other)
    assert other.outcome == outcome and other.summary["reason"] == direct.summary["reason"]
