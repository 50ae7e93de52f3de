"""What a release promises: its version, its changelog, its specification, and the consumers' contract."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from helpers.flights import ROOT

import flightgraph
from flight_core import airframe
from quad_plant import model
from quad_plant.invariants import VIOLATIONS

EXAMPLE = (ROOT / "examples/test_plant_contract.py").read_text(encoding="utf-8")
MANUAL = (ROOT / "docs/model.md").read_text(encoding="utf-8")


def test_one_semantic_version_is_everywhere_and_in_the_changelog():
    version = flightgraph.__version__
    assert re.fullmatch(r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)", version)
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == version
    assert f'version="{version}"' in (ROOT / "setup.py").read_text(encoding="utf-8")
    assert re.findall(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[0] == version


@pytest.mark.parametrize(("vehicle", "status"), [('"rp1"', 0), ('{"base": "rp1", "motor_time_constant": 0.021}', 1)])
def test_a_copy_of_the_consumer_contract_passes_and_notices_a_change(tmp_path, vehicle, status):
    (tmp_path / "test_copy.py").write_text(EXAMPLE.replace('VEHICLE = "rp1"', f"VEHICLE = {vehicle}"), "utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "test_copy.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status, done.stdout
    assert ("1 failed, 7 passed" if status else "8 passed") in done.stdout


def test_the_specification_has_the_equations_of_the_source_and_every_invariant():
    def terms(text):
        return re.sub(r"\s", "", text).replace("−", "-")

    for equation in re.split(r",\s{2,}|\n", model.__doc__.strip().partition("\n\n")[2]):
        assert terms(equation) in terms(MANUAL)
    assert all(f"| {name[:2]} |" in MANUAL for name in ("I1", *VIOLATIONS[1:]))


def test_the_specification_gives_the_envelope_and_what_is_left_out():
    section = MANUAL.partition("### Envelope")[2].partition("\n#")[0]
    assert all(words in section for words in ("Airspeed", "Body rates", "Rotor speeds", "Not modelled"))


def test_the_specification_gives_every_constant_with_its_unit():
    rows = [line for line in MANUAL.splitlines() if line.startswith("| ")]
    for each in airframe.AIRFRAME:
        assert any(f"`{each.name}`" in row and f"| {each.unit}" in row for row in rows), each.name


def test_the_manuals_python_example_runs():
    scope = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), scope)
    assert scope["cruise"].Ad.shape == (16, 16)
