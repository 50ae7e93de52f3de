import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time
import tracemalloc
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

import flightgraph
from flightgraph.base import shipped
from flightgraph.base.arguments import overrides_from
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph
from flightgraph.scenario.inputs import Stored
from flightgraph.tools.batch.command_line import set_options
from flightgraph.tools.batch.orders import Order, Result, portable
from flightgraph.tools.batch.stats import SweepStats, confidence_bounds, median


def table(folder):
    with (folder / "flights.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("vehicle", ["x500", "rp1"])
def test_a_hundred_forests_all_arrive_without_contact(tmp_path, vehicle):
    assert (
        main(
            ["sweep", "forest", "--runs", "100", "--seed", "500", "--set", f"vehicle={vehicle}", "--out", str(tmp_path)]
        )
        == 0
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["runs"], summary["outcomes"], summary["failed_seeds"]) == (100, {"arrived": 100}, [])
    assert summary["min_clearance"] > 0.0
    assert summary["median_sim_time"] == np.median([float(row["sim_time"]) for row in table(tmp_path)]) <= 13.5
    assert [int(row["seed"]) for row in table(tmp_path)] == list(range(500, 600))


def test_the_command_of_a_failure_reruns_it_on_the_ros_graph_with_the_same_bits(tmp_path):
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    vary = {"wind.mean": [[0, 0, 0], [0, 4, 0]], "forest.count": [40, 160], "mass": [1.9, 2.1], "MC_AIRMODE": [0, 2]}
    summary = flightgraph.sweep("forest", 20, vary=vary, params={"guidance": "field"}, out=tmp_path / "my sweep")
    rows = table(tmp_path / "my sweep")
    failures = [row for row in rows if row["outcome"] != "arrived"]
    assert not summary["passed"]
    assert summary["failed_seeds"] == [int(row["seed"]) for row in failures]
    assert len({row["mass"] for row in rows}) == 20
    assert {row["MC_AIRMODE"] for row in rows} == {"0", "1", "2"}

    assert main([*shlex.split(failures[-1]["rerun"])[1:], "--out", str(tmp_path / "again")]) == 1
    again = json.loads((tmp_path / "again" / "summary.json").read_text())
    assert [str(again[key]) for key in ("outcome", "sim_time", "min_clearance")] == [
        failures[-1][key] for key in ("outcome", "sim_time", "min_clearance")
    ]


@pytest.mark.parametrize("vary", [{}, {"MC_ROLL_P": [3, 5], "ESC_LATENCY": [0.0, 0.03]}])
def test_run_i_is_the_flight_of_seed_n_plus_i_whatever_the_number_of_jobs(tmp_path, vary):
    for jobs in (1, 2):
        flightgraph.sweep("forest", 60, seed=40, vary=vary, jobs=jobs, out=tmp_path / str(jobs))
    assert table(tmp_path / "1") == table(tmp_path / "2")
    row = table(tmp_path / "2")[53]
    alone = flightgraph.fly("forest", seed=93, params={name: float(row[name]) for name in vary})
    assert (float(row["sim_time"]), float(row["min_clearance"])) == (alone.sim_time, alone.summary["min_clearance"])


@pytest.mark.long
def test_a_dask_cluster_gives_the_same_results_although_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    import psutil

    flightgraph.sweep("forest", 1000, jobs=1, out=tmp_path / "local")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        command = [
            sys.executable,
            "-m",
            "flightgraph",
            "sweep",
            "forest",
            "--runs",
            "1000",
            "--out",
            tmp_path / "cluster",
        ]
        sweep = subprocess.Popen([*command, "--scheduler", cluster.scheduler_address])
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert sweep.poll() is None
        psutil.Process(next(nanny.pid for nanny in cluster.workers.values() if nanny.worker_address == busy[0])).kill()
        assert sweep.wait(120) == 0
    assert table(tmp_path / "cluster") == table(tmp_path / "local")


@contextmanager
def under_way(folder, *options, rows=True):
    """A sweep in a process group of its own, once it has opened its table, or written rows."""
    command = [sys.executable, "-m", "flightgraph", "sweep", "hover", "--runs", "10000000", "--out", folder, *options]
    with subprocess.Popen(command, start_new_session=True) as sweep:
        try:
            deadline = time.monotonic() + 120
            while not any(path.stat().st_size >= rows for path in folder.glob("flights.csv")):
                assert sweep.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.02)
            yield sweep
        finally:
            sweep.kill()


def workers_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda sweep: sweep.send_signal(signal.SIGINT), 1),
        (lambda sweep: os.killpg(sweep.pid, signal.SIGTERM), 1),
        (lambda sweep: os.kill(workers_of(sweep)[0], signal.SIGKILL), 3),
    ],
    ids=["Ctrl-C", "SIGTERM to the group", "a lost worker"],
)
def test_a_sweep_that_is_ended_keeps_what_was_flown_and_does_not_pass(tmp_path, end, status):
    with under_way(tmp_path, "--jobs", "2") as sweep:
        end(sweep)
        assert sweep.wait(60) == status
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["cut_short"]
    assert summary["outcomes"] == {"completed": len(table(tmp_path))}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_does_not_wait_for_long_flights(tmp_path, jobs):
    with under_way(tmp_path, "--jobs", jobs, "--set", "duration=3000", rows=False) as sweep:
        while jobs == "2" and len(workers_of(sweep)) < 2:
            assert sweep.poll() is None
        sweep.send_signal(signal.SIGINT)
        assert sweep.wait(5) == 1
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["runs"], summary["cut_short"]) == (0, True)


def test_refused_draws_give_their_reason_and_have_no_time_or_command(tmp_path, capsys):
    """Each end hovers alone, but a heavy vehicle with weak rotors does not."""
    vary = ["--vary", "vehicle.mass=2:2.6", "--vary", "max_thrust=5.4:7", "--vary", "params.STATE_NOISY=0:1"]
    strong = ["--set", "max_thrust=7", "--set", "duration=1"]
    assert main(["sweep", "hover", "--runs", "30", "--jobs", "1", *strong, *vary, "--out", str(tmp_path)]) == 1
    summary, rows = json.loads((tmp_path / "summary.json").read_text()), table(tmp_path)
    assert "too heavy" in capsys.readouterr().out
    assert "too heavy" in (tmp_path / "report.html").read_text()
    assert summary["outcomes"].keys() == {"refused", "completed"}
    assert (summary["median_sim_time"], summary["rerun"]) == (1.0, [])
    assert {(row["sim_time"], row["rerun"]) for row in rows if row["outcome"] == "refused"} == {("", "")}
    assert {row["STATE_NOISY"] for row in rows} == {"0", "1"}

    assert main(["report", str(tmp_path)]) == 2
    assert "takes a flight's folder" in capsys.readouterr().err


@pytest.mark.parametrize("value", ["x500", "1", "a: b", "two\nlines", 1e-7, [0, 1.5, 2], {"mass": 6.0}])
def test_a_set_option_reads_back_as_its_value(value):
    assert overrides_from(set_options({"key": value})[1:]) == {"key": value}


def test_numpys_values_are_spelled_as_numbers():
    assert set_options({"a": np.array([1, 0]), "b": np.float32(5)})[1::2] == ["a=[1, 0]", "b=5.0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--runs", "0"], "--runs must be"),
        (["--runs", "5", "--jobs", "0"], "--jobs must be"),
        (["--runs", "5", "--vary", "MC_ROL_P=1:2"], "did you mean 'MC_ROLL_P'"),
        (["--runs", "5", "--vary", "FOLL_OFS_X=1:2"], "no block of this flight has it"),
        (["--runs", "5", "--vary", "MC_ROLL_P=5"], "KEY=LOW:HIGH"),
        (["--runs", "5", "--vary", "MC_ROLL_P=5:2"], "low end first"),
        (["--runs", "5", "--vary", "MC_ROLL_P=4:5", "--vary", "MC_ROLL_P=5:6"], "twice for MC_ROLL_P"),
        (["--runs", "5", "--vary", "MC_ROLL_P=4:5", "--vary", "params.mc_roll_p=5:6"], "twice for MC_ROLL_P"),
        (["--runs", "5", "--vary", "wind.turbulence=0:1", "--vary", "Wind.Turbulence=0:1"], "given twice"),
        (["--runs", "5", "--vary", "mass=2:9"], "too heavy"),
        (["--runs", "5", "--vary", "wind.turbulance=0:1"], "did you mean 'turbulence'"),
        (["--runs", "5", "--set", "external=[rate_controller]"], "cannot run rate_controller"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(tmp_path, capsys, arguments, message):
    assert main(["sweep", "forest", *arguments, "--out", str(tmp_path / "sweep")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "sweep").exists()


def test_a_key_that_a_fleet_shares_is_varied_for_all_as_its_rerun_would(tmp_path):
    fleet = {"a": {"start": [0, 0, 3]}, "b": {"start": [0, 2, 3]}, "c": {"start": [0, 4, 3], "goal": [1, 4, 3]}}
    scenario = {"vehicle": "x500", "goal": [3, 0, 3], "fleet": fleet}
    flightgraph.sweep(scenario, 2, vary={"goal": np.array([[5, 0, 3], [15, 0, 3]])}, out=tmp_path)
    for row in table(tmp_path):
        keys = {"seed": int(row["seed"]), "goal": json.loads(row["goal"])}
        assert flightgraph.fly(scenario, **keys).sim_time == float(row["sim_time"])


@pytest.mark.parametrize(("key", "value"), [("FOLL_OFS_Y", 4.0), ("follow.at", [200.0, 0, 4]), ("FOLL_SYSID", 3)])
def test_a_follower_starts_and_listens_as_it_would_with_set(tmp_path, key, value):
    def flight(name, **options):
        flightgraph.sweep("follow", 1, jobs=1, out=tmp_path / name, **options)
        return table(tmp_path / name)[0]

    usual = {"vehicle": "x500", "duration": 2}
    varied = flight("varied", params=usual, vary={key: (value, value)})
    assert flight("set", params={**usual, key: value}).items() <= varied.items()


@pytest.mark.parametrize("name", shipped.names("scenario"))
def test_what_the_workers_get_is_the_same_flight(name):
    graph = load_graph(name)
    assert load_graph(Stored(*json.loads(portable(graph).to_json()))).document == graph.document


def test_an_optional_term_can_be_varied_from_off(tmp_path):
    flightgraph.sweep("hover", 2, vary={"rotor_drag_x": (0, 1e-5)}, params={"duration": 0.1}, out=tmp_path)
    assert len({row["rotor_drag_x"] for row in table(tmp_path)}) == 2


def test_a_name_holding_html_stays_text_in_the_report(tmp_path):
    flightgraph.sweep("hover", 3, params={"name": "<img src=x>"}, out=tmp_path)
    assert "Sweep of &lt;img src=x&gt;" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(("count", "runs"), [(0, 100), (3, 40), (10_000, 10_000)])
def test_confidence_bounds_are_the_exact_binomial_ones(count, runs):
    assert confidence_bounds(count, runs) == pytest.approx(tuple(binomtest(count, runs).proportion_ci()), abs=1e-9)


@pytest.mark.parametrize("size", [1, 2, 7, 50])
def test_the_median_of_counts_is_the_median(size):
    values = np.random.default_rng(size).integers(0, 9, size).tolist()
    assert median(Counter(values)) == np.median(values)


def test_a_tally_does_not_grow_with_the_flights_that_pass():
    stats = SweepStats()

    def add(seeds):
        for seed in seeds:
            stats.add(Order(seed, {}), Result("arrived", seed % 300 / 60, seed % 100 / 100, passed=True))

    add(range(5000))
    tracemalloc.start()
    add(range(5000, 55_000))
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert grown < 20_000


@pytest.mark.long
def test_ten_thousand_unseen_forests(tmp_path):
    summary = flightgraph.sweep("forest", 10_000, seed=5_000_000, out=tmp_path)
    assert not summary["outcomes"].keys() & {"collided", "crashed", "out_of_bounds"}
    assert summary["outcomes"]["arrived"] >= 9990
    assert summary["median_sim_time"] <= 13.5
