import pytest
from golden.traces import FLIGHTS, departures, trace


@pytest.mark.parametrize("name", FLIGHTS)
def test_the_flight_follows_its_golden_trace(name):
    found = departures(name, trace(name))
    assert not found, f"{found[0]}. If that is intended, run `make golden`, and say why in the commit."


def test_a_trace_notices_a_changed_gain():
    assert departures("forest", trace("forest", params={"MC_PITCH_P": 3.0}))


def test_a_trace_tolerates_a_change_in_the_last_bits():
    assert not departures("forest", trace("forest", params={"gravity": 9.81 + 1e-14}))
