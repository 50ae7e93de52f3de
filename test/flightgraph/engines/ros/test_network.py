"""Our settings for DDS. Those for Cyclone are tried on Cyclone's own `ddsperf`."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest

from flightgraph.engines.ros import network
from flightgraph.engines.ros.network import confinement

ON_LOCALHOST = (
    "<General><AllowMulticast>false</AllowMulticast>"
    "<Interfaces><NetworkInterface address='127.0.0.1'/></Interfaces></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
    "<Peers><Peer address='localhost'/></Peers></Discovery>"
)
"""The range LOCALHOST as rmw_cyclonedds sets it, ahead of CYCLONEDDS_URI. The test adds the interface."""


@pytest.mark.skipif(not shutil.which("ddsperf"), reason="ddsperf comes with Debian's cyclonedds-tools")
def test_on_cyclone_more_than_33_processes_start_and_a_later_tool_finds_them_all(live):
    ours = confinement({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "ROS_DOMAIN_ID": str(live.domain)})

    def start(settings, *options):
        uri = f"<CycloneDDS><Domain>{ON_LOCALHOST}</Domain></CycloneDDS>,{settings}"
        command = ["ddsperf", "-i", str(live.domain), *options, "pong"]
        process = subprocess.Popen(
            command, env={**os.environ, "CYCLONEDDS_URI": uri}, stdout=subprocess.PIPE, text=True
        )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process

    with ExitStack() as cleanup:
        nodes = [start(ours["CYCLONEDDS_URI"]) for _ in range(39)]
        assert all("new (self)" in node.stdout.readline() for node in nodes)
        tool, unseen = start("", "-D", "90"), {node.pid for node in nodes}
        while unseen:
            line = tool.stdout.readline()
            assert line, f"{len(unseen)} were not found"
            unseen = {pid for pid in unseen if f":{pid}: new" not in line}


def test_the_profile_of_a_composed_flight_is_the_loopback_one_with_one_more_property(monkeypatch):
    loopback = Path(network.__file__).with_name("loopback.xml")
    monkeypatch.delenv("RMW_IMPLEMENTATION", raising=False)
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE", raising=False)
    monkeypatch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", "my_own.xml")
    assert not network.unmatch_own_endpoints()
    monkeypatch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", str(loopback))
    assert network.unmatch_own_endpoints()
    plain, composed = (
        ElementTree.canonicalize(from_file=path, strip_text=True)
        for path in (loopback, os.environ["FASTDDS_DEFAULT_PROFILES_FILE"])
    )
    more = "<property><name>fastdds.ignore_local_endpoints</name><value>true</value></property>"
    assert more in composed and composed.replace(more, "") == plain
