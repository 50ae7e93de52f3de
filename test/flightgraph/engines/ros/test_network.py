"""Our settings for Cyclone DDS, on Cyclone's own `ddsperf`."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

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
