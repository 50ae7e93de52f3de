import numpy as np
import pytest

from flight_core.errors import InputError
from flight_core.status import MODE
from flight_core.vector import Vec3
from flightgraph import fly, load
from flightgraph.runs.run import Run, Series
from flightgraph.testing import assert_replays, assert_same

X = np.array([0, 5, 0, 5, 5, 5, 5, np.nan, 5, 5])
RUN = Run(None, {"v": Series(np.arange(10.0), Vec3(X, X, X))}, [], {}, 9.0, True)


@pytest.mark.parametrize(
    ("limits", "held", "words"),
    [
        ({"by": 3, "until": 6}, True, "from 3 s to 6 s"),
        ({"by": 3, "dwell": 3}, True, "from 3 s to 6 s"),
        ({"by": 8}, True, "from 8 s to 9 s"),
        ({"by": 8, "dwell": 3}, True, "from 3 s"),
        ({"by": 0.5, "dwell": 0}, False, "not in (4, 6) by 0.5 s"),
        ({"by": 2.9, "dwell": 2}, False, "is 0 at 2 s"),
        ({"by": 3, "until": 7}, False, "is nan at 7 s"),
        ({"by": 3}, False, "is nan at 7 s"),
        ({"by": 8, "until": 10}, False, "the run ends at 9 s"),
        ({"by": 20}, False, "the run ends at 9 s"),
    ],
)
def test_a_band_a_dwell_and_a_deadline(limits, held, words):
    finding = RUN.holds("v:x", band=(4, 6), **limits)
    assert bool(finding) == held and words in repr(finding)


@pytest.mark.parametrize(("signal", "limits"), [("v:w", {}), ("v", {}), ("v:x", {"by": 3, "until": 2})])
def test_a_meaningless_assertion_is_refused(signal, limits):
    with pytest.raises(InputError):
        RUN.holds(signal, band=(4, 6), **limits)


def test_a_flight_holds_its_height_and_mode(flown):
    assert fly("hover", duration=1).holds("ground_truth/odom:position.z", band=(1.9, 2.1))
    run = load(flown)
    assert run.holds("mode", band=(MODE.goto, MODE.goto), by=0.5, until=2)
    assert not run.holds("ground_truth/odom:position.x", band=(-0.1, 0.1))


def test_the_assertions_fail_with_the_first_difference(flown, tmp_path):
    assert_replays(flown, nodes=["attitude_controller"])
    with pytest.raises(AssertionError, match="topic setpoint/rates, field x"):
        assert_replays(flown, params={"MC_ROLL_P": 5.9}, out=tmp_path)
    assert_same(flown, tmp_path, nodes=["plant"])
    with pytest.raises(AssertionError, match="topic setpoint/rates, field x"):
        assert_same(flown, tmp_path)
