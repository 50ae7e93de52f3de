from flight_core.quaternion import from_yaw
from flight_core.signals import Odometry, move_at
from flight_core.status import MODE, ModeStatus
from flight_core.vector import ZERO, Vec3, all_finite
from flightgraph.features.catalog import load_graph

NODE = load_graph({"vehicle": "x500", "obstacles": [{"center": [5, 0, 4], "radius": 1}]}).node("safety")


def filtered(acceleration):
    """For a vehicle at rest 5 cm outside the margin, which is asked to stay at rest."""
    block, wanted = NODE.block, move_at(ZERO)._replace(acceleration=acceleration)
    inputs = block.inputs(Odometry(Vec3(3.405, 0.0, 4.0), from_yaw(0.0), ZERO, ZERO), ModeStatus(MODE.follow), wanted)
    return wanted, block.step(block.configure(NODE.setup), block.initial(NODE.setup), inputs)[1].safe


def test_an_acceleration_that_is_fed_forward_cannot_push_into_an_obstacle():
    _, safe = filtered(Vec3(3.0, 0.0, 0.0))
    assert not all_finite(safe.acceleration)
    assert safe.velocity.x < 0.15


def test_one_that_leads_away_passes():
    wanted, safe = filtered(Vec3(-3.0, 0.0, 0.0))
    assert safe is wanted
