"""The three shipped vehicles, on real flights that they were not fitted on."""

import gzip
import hashlib
from pathlib import Path

import pytest

from flightgraph import fly
from flightgraph.base import shipped
from flightgraph.tools.identification.identify import identify
from flightgraph.tools.identification.record import record_of
from flightgraph.tools.identification.validate import closing_text, validate
from flightgraph.tools.plant import Plant

LOGS = {
    "cinerat": "indiflight_cinerat/decoded/*.gz",
    "blackbird": "blackbird_clover/decoded/*.gz",
    "crazyflie": "nanobench/*.gz",
}
REGRESSION = {"cinerat": (0.181, 27.0), "blackbird": (0.226, 6.6)}
"""The angular acceleration and attitude errors of a free linear regression on the same split."""


def split(data, vehicle):
    """The flights that it was fitted on, and the others."""
    fitted, logs = record_of(Plant(vehicle)).fitted_on.values(), sorted((data / "flights").glob(LOGS[vehicle]))
    return [each for each in logs if each.name in fitted], [each for each in logs if each.name not in fitted]


@pytest.fixture(scope="module")
def held_out(data, tmp_path_factory):
    return {name: validate(name, split(data, name)[1], tmp_path_factory.mktemp(name)) for name in LOGS}


@pytest.mark.parametrize("vehicle", LOGS)
def test_force_and_position_meet_their_criteria_on_other_flights(held_out, vehicle):
    summary = held_out[vehicle]
    assert not summary["used_for_fitting"] and summary["seconds"] > 25
    assert summary["force_nrmse"] <= 0.10 and summary["position_p95_m"] <= 0.03
    for key in ("force_nrmse", "position_p95_m"):  # On gentle flights the baseline meets these too.
        assert summary[key] < 0.5 * summary["criteria"][key]["baseline"]


@pytest.mark.parametrize("vehicle", REGRESSION)
def test_rotation_beats_a_free_regression(held_out, vehicle):
    assert held_out[vehicle]["angular_acceleration_nrmse"] < REGRESSION[vehicle][0]
    assert held_out[vehicle]["attitude_p95_deg"] < REGRESSION[vehicle][1]


def test_only_crazyflie_is_worse_than_no_model_and_both_its_file_and_its_validation_say_why(held_out):
    worse = {name: summary["worse_than_baseline"] for name, summary in held_out.items()}
    assert worse == {"cinerat": [], "blackbird": [], "crazyflie": ["angular_acceleration_nrmse", "attitude_p95_deg"]}
    for text in (closing_text(held_out["crazyflie"]), shipped.find("vehicle", "crazyflie", Path()).read_text("utf-8")):
        assert "Worse than no model at all" in text and "steady through each flight" in " ".join(text.split())


def test_the_envelope_has_only_cells_that_meet_the_criteria(held_out):
    summary = held_out["blackbird"]
    cells = summary["envelope"]["cells"]
    inside = [x for x in cells if x["angular_acceleration_nrmse"] <= 0.15 and x["attitude_p95_deg"] <= 3.0]
    assert 0 < len(inside) < len(cells)
    assert summary["envelope"]["share_of_flight"] == pytest.approx(
        sum(x["seconds"] for x in inside) / summary["seconds"]
    )


def test_a_flight_that_was_fitted_on_is_pointed_out(data, tmp_path):
    log = split(data, "cinerat")[0][1]
    assert validate("cinerat", [log], tmp_path)["used_for_fitting"] == [str(log)]


def test_cinerat_agrees_with_its_authors_bench():
    values = Plant("cinerat").values
    assert values["thrust_coefficient"] == pytest.approx(2.66e-7, rel=0.03)
    assert 0.020 <= values["motor_time_constant"] <= 0.0266  # From their bench to their estimates in flight.
    assert values["rotor_inertia"] / values["inertia"].z == pytest.approx(1.011e-3, rel=0.1)


@pytest.mark.parametrize("vehicle", LOGS)
def test_it_hovers(vehicle):
    run = fly("hover", engine="direct", vehicle=vehicle, duration=4)
    position = run["ground_truth/odom"].value.position
    assert run.passed and max(abs(position.x).max(), abs(position.y).max(), abs(position.z - 2).max()) < 0.5


def test_the_checksums_are_those_of_the_published_files(data):
    manifests = (shipped.config_directory() / "logs").glob("*.sha256")
    listed = dict(line.split()[::-1] for path in manifests for line in path.read_text().splitlines())
    originals = {path.name: path.read_bytes() for path in data.glob("flights/*/*.BFL")}
    originals |= {path.stem: gzip.decompress(path.read_bytes()) for path in data.glob("flights/nanobench/*.gz")}
    assert originals
    assert {name: hashlib.sha256(each).hexdigest() for name, each in originals.items()}.items() <= listed.items()


@pytest.mark.long
@pytest.mark.parametrize("vehicle", LOGS)
def test_the_shipped_file_is_what_identify_gives(data, tmp_path, vehicle):
    fitted = Plant(Path(identify(split(data, vehicle)[0], tmp_path)["directory"]) / "vehicle.yaml").values
    for key in ("thrust_coefficient", "inertia", "motor_time_constant", "flapping_pitch"):
        assert fitted[key] == pytest.approx(Plant(vehicle).values[key], rel=0.01)
