"""Each version that setup.py allows at the least is one that the tests are run on."""

import runpy
import sys
from types import SimpleNamespace

from helpers.flights import ROOT
from packaging.requirements import Requirement
from packaging.version import Version


def pins(name):
    lines = (line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#"))
    return {package: Version(version) for package, _, version in (line.partition("==") for line in lines)}


def test_every_dependency_has_a_floor_that_is_pinned(monkeypatch):
    declared = {}
    monkeypatch.setitem(sys.modules, "setuptools", SimpleNamespace(setup=declared.update, find_packages=dict))
    runpy.run_path(str(ROOT / "setup.py"))
    oldest, usual = pins("constraints-oldest.txt"), pins("constraints.txt")
    for extra, requirements in {"": declared["install_requires"], **declared["extras_require"]}.items():
        pinned = usual if extra in ("lint", "evidence", "standalone") else oldest
        for each in map(Requirement, requirements):
            floors = [Version(limit.version) for limit in each.specifier if limit.operator in (">=", "==")]
            assert floors == [pinned[each.name]], each
