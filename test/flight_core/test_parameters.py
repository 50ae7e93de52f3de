import numpy as np
import pytest
from helpers.kernels import NOT_FINITE

from flight_core.errors import InputError
from flight_core.parameters import Parameter, fixed
from flight_core.vector import Vec3
from flightgraph.features.catalog import SHIPPED_PARAMETERS

GAIN = Parameter("GAIN", 1.0, "1/s", 0.0, 10.0, "A gain")
STEPS = Parameter("STEPS", 2, "", 0, 1 << 20, "A count")
OFFSET = fixed("OFFSET", Vec3(0.0, 0.0, 0.0), "m", -1.0, 1.0, "A vector")


@pytest.mark.parametrize(
    ("parameter", "given", "expected"),
    [(GAIN, 0, 0.0), (GAIN, np.float64(10), 10.0), (STEPS, 3.0, 3), (OFFSET, [1, 0, -1], Vec3(1.0, 0.0, -1.0))],
)
def test_a_value_takes_the_type_of_the_default(parameter, given, expected):
    assert repr(parameter.check(given)) == repr(expected)


@pytest.mark.parametrize(
    "bad", [*NOT_FINITE, -1e-9, 10.1, 10**400, True, "1", None, [1.0], 1j], ids=lambda x: repr(x)[:9]
)
def test_a_bad_number_is_refused_with_its_name_range_and_unit(bad):
    with pytest.raises(InputError, match="GAIN must be a number from 0 to 10 1/s, not "):
        GAIN.check(bad)


@pytest.mark.parametrize("bad", [*NOT_FINITE, 1.5, 1048577, False])
def test_a_whole_number_must_be_whole_and_its_limit_is_given_in_full(bad):
    with pytest.raises(InputError, match="STEPS must be a whole number from 0 to 1048576, not "):
        STEPS.check(bad)


@pytest.mark.parametrize(
    "bad", [0.5, "abc", [0, 0], [0, 0, 0, 0], [0, 0, 2], [0, np.nan, 0], [0, [0], 0], {0: 0, 1: 0, 2: 0}]
)
def test_a_vector_must_be_three_numbers_in_range(bad):
    with pytest.raises(InputError, match="OFFSET must be"):
        OFFSET.check(bad)


def test_every_shipped_default_passes_its_own_check():
    for parameter in SHIPPED_PARAMETERS.values():
        assert parameter.check(parameter.default) == parameter.default
        assert np.isfinite([parameter.low, parameter.high]).all(), parameter.name
