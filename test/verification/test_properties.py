"""The seven properties, on bytes from Hypothesis. An example holds many cases, as drawing costs more than a step."""

import itertools
import math
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from quad_plant import invariants, model
from verification.cases import CASE_BYTES, case_from
from verification.properties import PROPERTIES

IN_AN_EXAMPLE = 7700 // CASE_BYTES
"""Hypothesis draws at most 8 kB for an example."""


def check(properties, cases):
    """Returns how many different cases were tried. They run as lanes of arrays, and some again alone as floats."""
    tried = set()

    # Some more than the quotient, as Hypothesis repeats itself on purpose.
    @settings(max_examples=cases * 21 // (20 * IN_AN_EXAMPLE), suppress_health_check=list(HealthCheck))
    @given(st.binary(min_size=IN_AN_EXAMPLE * CASE_BYTES, max_size=IN_AN_EXAMPLE * CASE_BYTES))
    def each_example(data):
        tried.update(hash(data[first : first + CASE_BYTES]) for first in range(0, len(data), CASE_BYTES))
        for given_bytes in (data, data[:CASE_BYTES]):
            for holds in properties:
                holds(given_bytes)

    each_example()
    return len(tried)


@pytest.mark.parametrize("name", PROPERTIES)
def test_the_property_holds_in_ten_thousand_cases(name):
    assert check([PROPERTIES[name]], 10**4) >= 10**4


@pytest.mark.long
def test_all_seven_hold_in_a_million_cases():
    assert len(PROPERTIES) == 7
    assert check(PROPERTIES.values(), 10**6) >= 10**6


CALLS = itertools.count()
BREAKAGES = {
    "invariants_are_kept": (model, "normalised", lambda q: q),
    "the_step_is_pure": (model, "sag_factor", lambda quad, energy: 1.0 - 1e-9 * next(CALLS)),
    "energy_never_falls": (model, "maximum", lambda a, b: b - 1.0),
    "rotors_approach_without_overshoot": (model, "clip_n", lambda speeds, high: speeds),
    "too_little_thrust_stays_grounded": (model, "when", lambda condition, work, otherwise: otherwise),
    "the_derivative_is_finite": (model, "battery_used", lambda quad, energy: energy * math.nan),
    "validators_draw_the_line_exactly": (invariants, "within_n", lambda speeds, high: True),
}


@pytest.mark.parametrize("name", PROPERTIES)
def test_the_property_fails_on_a_broken_model(name, monkeypatch):
    monkeypatch.setattr(*BREAKAGES[name])
    with pytest.raises(AssertionError):
        PROPERTIES[name](random.Random(name).randbytes(IN_AN_EXAMPLE * CASE_BYTES))


def test_the_cases_reach_the_clamps_and_the_ground():
    cases = [case_from(random.Random(seed).randbytes(CASE_BYTES)) for seed in range(500)]
    assert {(case.state.on_ground, model.step(*case).on_ground) for case in cases} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert {0.0, 1.0} < {case.state.motion.rotor_speeds[0] / case.quad.max_speed for case in cases}
    shares = [case.command[0] / case.quad.max_speed for case in cases]
    assert (min(shares), max(shares)) == pytest.approx((-0.2, 1.2))
    assert {case.state.motion.energy > case.quad.capacity for case in cases} == {False, True}
