"""The highest rank wins, however a value is spelled, whoever it is for, and by whichever way the flight is started."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers.flights import built
from hypothesis import given, settings
from hypothesis import strategies as st

from flightgraph import fly
from flightgraph.base.document import dump
from flightgraph.cli import main
from flightgraph.engines.playback.source import Recorded
from flightgraph.engines.ros.launching import ARGUMENTS, LaunchedFlight
from flightgraph.features.catalog import load_graph
from flightgraph.graph.build import build_graph
from flightgraph.runs.folder import create_run
from flightgraph.tools.batch.orders import Dispatcher, Order, portable

RANKS = ["gains", "vehicle", "file", "rules", "scenario", "command line file", "command line"]
FIRST = {"MC_ROLL_P": 3.0, "mass": 1.7, "rotor_drag_x": 1e-6, "FOLL_OFS_Y": -4.0, "MPC_THR_MIN": 0.1}
"""A gain, a constant that others are derived from, one that picks a block, one that moves a start, and a limit."""
SPELLINGS = {
    "gains": ["yaml"],
    "vehicle": ["params", "inline"],
    "file": ["yaml", "ros", "mavproxy", "qgc"],
    "rules": ["line"],
    "scenario": ["params"],
    "command line file": ["yaml", "mavproxy"],
    "command line": ["params.{}", "vehicle.{}", "{}", "mapping"],
}
FILES = {
    "yaml": "{}: {}\n",
    "ros": "/**:\n  ros__parameters:\n    {}: {}\n",
    "mavproxy": "{} {}\n",
    "qgc": "1\t1\t{}\t{}\t9\n",
}


class Given(NamedTuple):
    rank: str
    is_own: bool
    spelling: str
    case: object


@st.composite
def setups(draw):
    name, in_fleet, sources = draw(st.sampled_from(list(FIRST))), draw(st.booleans()), []
    for rank in draw(st.sets(st.sampled_from(RANKS), min_size=1)):
        if rank == "gains" and name != "MC_ROLL_P":
            continue
        # Only `params` add up. A member's other keys take the place of shared ones.
        may_be_both = in_fleet and rank in ("scenario", "command line")
        for is_own in draw(
            st.sets(st.booleans() if in_fleet else st.just(False), min_size=1, max_size=1 + may_be_both)
        ):
            spelling, case = draw(st.sampled_from(SPELLINGS[rank])), draw(st.sampled_from([str, str.lower, str.upper]))
            sources.append(Given(rank, is_own, spelling, case))
    return name, in_fleet, draw(st.permutations(sources))


def written(name, in_fleet, sources):
    """Write the scenario's files. Return the overrides, and the value of each source."""
    shared = {"vehicle": "x500", "duration": 0.05, "follow": "figure8", "params": {"FOLL_OFS_X": -5}}
    own, overrides, values = {}, {}, {}
    for index, source in enumerate(sources):
        value = values[source] = round(FIRST[name] * (1.0 + 0.01 * (index + 1)), 9)
        keys, spelled, prefix = (own if source.is_own else shared), source.case(name), "fleet.a." * source.is_own
        if source.spelling in FILES:
            Path(file := f"file{index}").write_text(FILES[source.spelling].format(spelled, value))
        if source.rank in ("gains", "vehicle"):
            vehicle = keys["vehicle"] = keys["vehicle"] if isinstance(keys.get("vehicle"), dict) else {"base": "x500"}
            is_constant = source.spelling == "inline" and name.islower()
            vehicle |= (
                {"gains": file}
                if source.rank == "gains"
                else {spelled: value}
                if is_constant
                else {"params": {spelled: value}}
            )
        elif source.rank == "file":
            keys["params_file"] = file
        elif source.rank == "rules":
            keys["rules"] = [f"set {spelled} {value:.9f}"]
        elif source.rank == "scenario":
            keys["params"] = {**keys.get("params", {}), spelled: value}
        elif source.rank == "command line file":
            overrides[f"{prefix}params_file"] = file
        elif source.spelling == "mapping":
            overrides[f"{prefix}params"] = {spelled: value, "FOLL_OFS_X": -5}
        else:
            overrides[prefix + source.spelling.format(spelled)] = value
    fleet = {"fleet": {"a": own, "b": {"start": [30, 30, 4]}}} if in_fleet else {}
    Path("flight.yaml").write_text(dump(shared | fleet))
    return overrides, values


def winner(sources, member):
    """By the manual: a member's own `vehicle` takes the place of the shared one."""
    reach = [each for each in sources if member != "b" or not each.is_own]
    if any(each.is_own and each.rank in ("gains", "vehicle") for each in reach):
        reach = [each for each in reach if each.is_own or each.rank not in ("gains", "vehicle")]
    return max(reach, key=lambda each: (RANKS.index(each.rank), each.is_own), default=None)


def launched(words):
    given = {name: default for name, (default, _) in ARGUMENTS.items()}
    flight = LaunchedFlight(given | {"scenario": "flight.yaml", "out": "launched", "set": " ".join(words)})
    flight.plan.release()
    return load_graph("launched/scenario.yaml")


@settings(max_examples=40)
@given(setups())
def test_the_highest_rank_wins_and_every_entry_point_builds_the_same_graph(setup):
    name, in_fleet, sources = setup
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        overrides, values = written(*setup)
        graph, plain = load_graph("flight.yaml", overrides), load_graph("hover").values[""][name]
        for member in ("a", "b") if in_fleet else ("",):
            best = winner(sources, member)
            assert graph.values[member][name] == (values[best] if best else plain)

        words = [f"{key}={json.dumps(value)}" for key, value in overrides.items()]
        command = ["fly", "flight.yaml", "--engine", "direct", "--out", "flown"]
        assert main(command + [word for each in words for word in ("--set", each)]) in (0, 1)
        create_run(load_graph("flight.yaml"), "unchanged")
        graphs = {
            "fly": load_graph("flown/scenario.yaml"),
            "Python": build_graph(fly("flight.yaml", params=overrides).scenario),
            "launch": launched(words),
            "a run, overridden": load_graph("unchanged/scenario.yaml", overrides),
            "a run, overridden again": load_graph("flown/scenario.yaml", overrides),
            "a lock alone": load_graph(shutil.copy("flown/scenario.yaml", "alone.yaml")),
            "replay": Recorded("flown").graph,
        }
        if not any(each.rank == "rules" for each in sources):
            draws = {key: value for key, value in overrides.items() if isinstance(value, float)}
            fixed = {key: value for key, value in overrides.items() if key not in draws}
            if not draws or not any(key.endswith(".params") for key in fixed):  # A draw outranks even a member's own.
                graphs["sweep"] = Dispatcher(portable(load_graph("flight.yaml", fixed))).graph_for(Order(0, draws))
        assert [way for way, other in graphs.items() if built(other) != built(graph)] == []


def test_a_draw_wins_even_over_a_members_own_value_on_the_command_line():
    fleet = {"vehicle": "x500", "fleet": {"a": {"start": [0, 0, 2]}, "b": {"start": [5, 0, 2]}}}
    graph = Dispatcher(portable(load_graph(fleet, {"fleet.a.MC_ROLL_P": 7}))).graph_for(Order(0, {"MC_ROLL_P": 4.5}))
    assert [values["MC_ROLL_P"] for values in graph.values.values()] == [4.5, 4.5]
