"""Rules, Follow and the boat in one flight."""

import numpy as np
import pytest

from flight_core.errors import InputError
from flight_core.status import MODE
from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.tools.replay.regression import replay


def test_rules_send_a_quadrotor_after_the_boat_and_bring_it_home_when_the_link_fails(tmp_path):
    run = fly("escort", out=tmp_path)
    assert run.passed and run.summary["vehicles"]["chaser"]["follow"]["losses"] == 1
    modes = [MODE._fields[int(mode)] for mode in run["chaser/mode"].value.mode[:-1]]
    assert modes[-5:] == ["takeoff", "follow", "goto", "land", "landed"]
    fired = [dict(event.values)["rule"] for _, event in run.events if event.name == "fired"]
    assert [rule for rule in fired if int(rule) > 10] == ["11", "12", "13", "14"]  # After the default ones.
    assert run.holds("boat/ground_truth/odom:position.z", band=(0.2, 0.4), by=15, until=20)

    place = run["chaser/ground_truth/odom"].value.position
    assert place.x.max() > max(sphere.center.x for sphere in run.scenario.crafts[1].scene.obstacles)
    boat_m, chaser_m = (run.summary["vehicles"][name]["min_clearance"] for name in ("boat", "chaser"))
    assert 0.0 < boat_m < chaser_m == run.summary["min_clearance"] < 1.5  # The boat's is no gap to an obstacle.
    assert np.hypot(place.x[-1], place.y[-1] - 8) < 0.75 and place.z[-1] == 0.0  # The radius of `goal.reached`.
    assert max(rotor[-1] for rotor in run["chaser/ground_truth/rotors"].value) < 1.0
    assert replay(tmp_path).passed


def test_a_parameter_given_to_a_mixed_fleet_goes_to_the_members_that_have_it():
    events = [{"at": 1, "set": {"MC_ROLL_P": 4, "HELM_HEADING": 10}}]
    values = load_graph("escort", {"MC_ROLL_P": 5, "params": {"HELM_HEADING": 90}, "events": events}).values
    assert (values["chaser"]["MC_ROLL_P"], values["boat"]["HELM_HEADING"]) == (5, 90)
    with pytest.raises(InputError, match="unknown parameter 'MC_ROLL_P'"):
        load_graph("escort", {"fleet.boat.params.MC_ROLL_P": 5})
