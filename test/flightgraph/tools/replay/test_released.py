"""Each folder of released/ is a run as that release wrote it. They are never made again."""

import re
import shutil
from pathlib import Path

import pytest

from flightgraph import fly, load
from flightgraph.features.catalog import load_graph

RELEASED = Path(__file__).parent / "released"
RUNS = sorted(RELEASED.iterdir())
REFEREES = {f"{member}/referee" for member in ("boat", "chaser", "tracker")}
MENDED = {
    "0.1.0": {"route", "referee"},
    "0.2.0": {"boat/plant", "boat/height_estimator", "boat/height_controller"} | REFEREES,
    "0.3.0": {"boat/height_estimator", "boat/height_controller"} | REFEREES,
}
"""The nodes that answer otherwise today, as CHANGELOG.md says. Routes are straighter, and verdicts have reasons and
separations. The boat took the sea for flat at first, and in 0.2.0 started at its place in calm water."""


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_a_released_run_opens_replays_and_gets_a_report(run, cli, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    opened = load(copy)
    assert opened.complete and {"set", "end"} <= {event.name for _, event in opened.events}
    assert opened.series.keys() == {
        name for name, topic in load_graph(copy / "scenario.yaml").topics.items() if not topic.carries_events
    }
    status, said = cli("replay", copy, "--tolerance", "1e-9")  # It was flown on another machine.
    mended = MENDED.get(run.name, set())
    assert (status, set(re.findall(r"node (\S+), topic", said))) == (int(bool(mended)), mended)
    assert cli("report", copy)[0] == 0 and (copy / "report.html").stat().st_size


@pytest.mark.parametrize("slot", sorted(RELEASED.glob("*/slots/*/*.rules")), ids=lambda slot: slot.parts[-4])
def test_a_released_config_slot_loses_nothing_when_it_is_loaded_and_stored_again(slot, tmp_path):
    events = [{"at": 0, "console": "do conf.store(2)"}]
    fly("hover", rules=str(slot), follow="figure8", events=events, duration=0.1, out=tmp_path)
    assert set(slot.read_text().splitlines()) <= set((tmp_path / "slots/slot2.rules").read_text().splitlines())
