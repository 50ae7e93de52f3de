"""Leads outside the simulation. Every socket here is on the loopback interface."""

import math
import socket

import numpy as np
import pytest
from helpers.follow import HOME, HOME_HEIGHT_M, follow_target, free_port, global_position, places

from flight_core.errors import InputError
from flight_core.follow import NO_FIX
from flight_core.vector import ZERO
from flightgraph import fly
from flightgraph.engines.one_flight import OneFlight
from flightgraph.features.catalog import load, load_graph
from flightgraph.features.follow.live import MavlinkInlet
from flightgraph.features.follow.sources import Udp
from flightgraph.testing import assert_replays


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def send(port):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        yield lambda *datagrams: [sender.sendto(each, ("127.0.0.1", port)) for each in datagrams]


@pytest.fixture
def hear(port, send):
    """Sends datagrams, and gives the next fix. The world's origin is HOME."""
    inlet = MavlinkInlet(Udp("127.0.0.1", port, (*HOME, HOME_HEIGHT_M - 20)), ZERO, 0)
    yield lambda *datagrams: (send(*datagrams), inlet.take(0))[1]
    inlet.close()


@pytest.mark.parametrize("version", [1, 2])
def test_a_global_position_comes_out_east_north_up(hear, version):
    fix = hear(global_position(1500, 30, -40, 5, ned=(1, 2, 3), heading_deg=30, sysid=9, version=version))
    assert fix[:10] == pytest.approx((9, 1.5, 0, 30, -40, 25, 5, 2, 1, -3), abs=0.01)
    assert math.degrees(fix.yaw) == pytest.approx(60)
    assert math.isnan(hear(global_position(1700, 0, 0, sysid=9)).yaw)


def test_a_follow_target_gives_only_the_parts_that_it_claims(hear):
    east = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))
    parts = {"ned": (1, 2, 3), "acc": (4, 5, 6), "q": east, "rates": (0, 0, 0.5)}
    whole = hear(follow_target(1000, 3, 4, 5, 15, **parts))
    assert (*whole[3:6], *whole[7:]) == pytest.approx((3, 4, 25, 2, 1, -3, 5, 4, -6, 0, -0.5), abs=0.01)
    assert np.isnan(hear(follow_target(1200, 3, 4, 5, 1, **parts))[6:]).all()
    assert hear(follow_target(1400, 3, 4, 5, 14, **parts)) is NO_FIX
    assert hear(global_position(1600, 3, 4)) is NO_FIX


def test_noise_half_messages_and_empty_fixes_are_passed_over(hear):
    noise, good = np.random.default_rng(0).bytes(2000), global_position(1000, 7, 0)
    assert hear(noise, b"", good[:15], good[:-1] + b"\0", global_position(900, 0, 0, has_fix=False)) is NO_FIX
    assert hear(good[:15], global_position(800, 1, 0) + good, global_position(900, 2, 0)).x == pytest.approx(
        7, abs=0.01
    )


def test_a_busy_sender_does_not_shut_out_another(hear):
    heard = [hear(global_position(ms, 0, 0, sysid=1), global_position(ms, 9, 0, sysid=2)).sysid for ms in range(1, 7)]
    assert heard == [1, 2] * 3


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(hear, port):
    assert load_graph({"vehicle": "x500", "follow": "udp"}).document["follow"]["lead"] == "udp:127.0.0.1:14550"
    with pytest.raises(InputError, match=f"cannot listen on 127.0.0.1:{port}"):
        fly({"vehicle": "x500", "follow": f"udp:{port}"})


def test_it_follows_the_chosen_sender_whose_first_fix_is_the_origin(port, send):
    params = {"FOLL_SYSID": 2, "FOLL_OFS_TYPE": 1, "FOLL_OFS_X": -5}
    graph = load_graph({"vehicle": "x500", "follow": f"udp:{port}", "params": params, "duration": 12})
    flight = OneFlight(graph)
    while flight.machine.flying:
        tick = flight.machine.tick
        flight.machine.advance(tick + 1)
        if tick % 120 == 0:
            at, ms = tick / 600, 5000 + tick * 1000 // 600
            send(global_position(ms, 900, 900), global_position(ms, 50, 50 + 2 * at, ned=(2, 0, 0), sysid=2))
    truth = flight.machine.sample(0, "ground_truth/odom")
    assert truth.position == pytest.approx((0, 24 - 5, 5), abs=0.5)
    MavlinkInlet(Udp("127.0.0.1", port, ()), ZERO, 0).close()  # The flight has let go of its port.


def test_a_flight_with_a_live_lead_is_paced_and_says_if_it_heard_nothing(port):
    summary = fly({"vehicle": "x500", "follow": f"udp:{port}", "duration": 0.1}).summary
    assert "pacing" in summary
    assert summary["follow"]["lead"] == "unseen"


@pytest.mark.parametrize("source", [pytest.param("udp", marks=pytest.mark.long), "ros"])
def test_on_the_graph_a_live_lead_is_followed_and_replays(live, port, send, source):
    from diagnostic_msgs.msg import DiagnosticArray
    from nav_msgs.msg import Odometry

    lead = {"lead": f"udp:{port}", "origin": [*HOME, HOME_HEIGHT_M]} if source == "udp" else "ros:/boat/odom"
    scenario = {"vehicle": "x500", "follow": lead, "params": {"FOLL_OFS_Y": -4}, "start": [0, 0, 5], "duration": 600}
    truth, status = live.listen(Odometry, "/ground_truth/odom"), live.listen(DiagnosticArray, "/follow/status")
    message = Odometry()
    message.pose.pose.position.x, message.pose.pose.position.z = 7.0, 5.0
    live.keep_publishing("/boat/odom", message)
    live.node.create_timer(0.05, lambda: send(global_position(0, 7, 0)))
    flight = live.fly(scenario)
    live.until(lambda: truth and truth[-1].pose.pose.position.x > 1)
    for service, state in (("/hold", "off"), ("/follow", "following")):
        live.trigger(service)
        live.until(lambda state=state: status[-1].status[0].message == state)
    live.trigger("/stop")
    flight.wait()
    assert places(load(flight.out), topic="follow/lead")[-1] == pytest.approx([7, 0, 5], abs=0.02)
    assert_replays(flight.out)


def test_a_ros_topic_needs_the_ros_engine():
    with pytest.raises(InputError, match="needs the ros engine"):
        fly({"vehicle": "x500", "follow": "ros:/odom"})
