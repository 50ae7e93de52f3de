import numpy as np
import pytest
from helpers.plants import KNOWN_VEHICLE

from flight_core.signals import Rotors
from flight_core.table import leaves
from flight_core.vector import ZERO, Vec3
from flightgraph.tools.plant import Plant
from quad_plant.analysis.fitting.replay import Replay
from quad_plant.analysis.fitting.rig import rig
from quad_plant.analysis.fitting.track import Track
from quad_plant.rollout import flown, hovering


@pytest.mark.parametrize("terms", [{}, {"flapping_pitch": 2e-6, "rotor_inertia": 4e-6}])
def test_measured_state_replay_is_the_step_when_the_speeds_are_constant(terms):
    quad, speeds = Plant(KNOWN_VEHICLE | terms).quad, Rotors(1200.0, 1250.0, 1230.0, 1260.0)
    x = hovering(quad)._replace(v_world=Vec3(3.0, -1.0, 0.5), w_body=Vec3(1.0, 2.0, -1.0), rotor_speeds=speeds)
    columns = x.w_body, ZERO, x.p_world, x.v_world, x.q_world_body, x.q_world_body, speeds, (), ()
    track = Track(*(np.tile(each, (200, 1)) for each in columns), np.ones(200, bool), np.zeros(200))
    *_, (_, end) = Replay(track).from_speeds(quad, rig({}), np.array([50]))
    assert np.ravel(leaves(end[:4])) == pytest.approx(leaves(flown(quad, x, [speeds] * 50, 0.01)[:4]), abs=1e-9)
