import pytest
from helpers.kernels import NOT_FINITE, Bench

from flight_core.rotors import STOPPED, each
from flight_core.scene import Scene
from flight_core.signals import Rotors
from quad_plant import esc


def parked(**given):
    """Its rotors reach 1000 rad/s."""
    return Bench(esc.BLOCK, 0.01, Scene(), **({"max_thrust": 1, "thrust_coefficient": 1e-6, "ESC_LATENCY": 0} | given))


@pytest.mark.parametrize(("steps", "expected"), [(2000, (0, 400, 400.5, 1000)), (0, (0, 400.24, 400.26, 1000))])
def test_commands_are_clipped_and_rounded_to_a_step(steps, expected):
    assert parked(ESC_STEPS=steps)(command=Rotors(-5.0, 400.24, 400.26, 1e9)).output == pytest.approx(expected)


@pytest.mark.parametrize(
    ("latency_s", "expected"),
    [(0.0, [800] * 4), (0.001, [720, 800, 800, 800]), (0.02, [0, 0, 800, 800]), (0.025, [0, 0, 400, 800])],
)
def test_each_update_is_the_mean_of_the_delayed_command(latency_s, expected):
    drive = parked(ESC_LATENCY=latency_s)
    assert [drive(command=each(800.0)).output[3] for _ in range(4)] == pytest.approx(expected)


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_an_invalid_command_is_bridged_until_the_timeout_each_time(bad):
    drive = parked(ESC_TIMEOUT=0.055)
    for _ in range(2):
        held = drive(command=each(600.0)).output
        assert held == pytest.approx(each(600.0))
        assert [drive(command=Rotors(1.0, 1.0, bad, 1.0)).output for _ in range(7)] == [held] * 5 + [STOPPED] * 2


def test_a_start_in_the_air_has_hover_in_the_delay_line():
    assert Bench(esc.BLOCK, ESC_LATENCY=0.01, ESC_STEPS=0)(command=STOPPED).output == pytest.approx(each(1659.722))
