"""Commands and faults that cannot take effect."""

from helpers.flights import fault

from flightgraph import fly
from flightgraph.runs.summary import verdict_text

HOP = {"vehicle": "x500", "start": [0, 0, 3], "goal": [3, 0, 3]}


def test_a_vehicle_without_a_lead_refuses_to_follow_and_keeps_its_mission():
    run = fly(HOP, events=[{"at": 0.2, "follow": True}])
    assert run.outcome == "arrived"
    assert run.summary["without_effect"] == ["refused: follow needs the key `follow` in the scenario"]


def test_a_fleets_follow_goes_to_the_members_that_have_a_lead():
    fleet = {"lead": {"goal": [3, 0, 3]}, "chaser": {"start": [0, 9, 3], "follow": "lead"}}
    run = fly({"vehicle": "x500", "start": [0, 0, 3], "fleet": fleet}, duration=4, events=[{"at": 0.2, "follow": True}])
    assert [event.vehicle for _, event in run.events if event.name == "follow"] == ["chaser"]
    assert run.summary["vehicles"]["lead"]["outcome"] == "arrived" and "without_effect" not in run.summary


def test_a_fault_or_event_that_the_flight_ended_before_is_named():
    run = fly(HOP, faults=[fault("rotor_0", "off", at=40)], events=[{"at": 30, "land": True}])
    assert verdict_text(run.summary, run.scenario.schema).splitlines()[1:] == [
        "  the event at 30 s came after the end",
        "  the fault on rotor_0 at 40 s came after the end",
    ]
