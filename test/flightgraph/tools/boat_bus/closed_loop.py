"""Runs `foil run` against `foil boat`, and watches the bus. test_bus.py starts it in a private network namespace."""

import json
import os
import re
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import can
import rclpy
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from flightgraph.engines.ros.network import confinement

GROUP = "239.74.163.2"
BUS = ["--interface", "udp_multicast", "--channel", GROUP]
PATIENT = ["--set", "FOIL_RNG_STALE=5"]
"""A busy machine may stall the stand-in, which would count as losing the boat."""
FOIL = [sys.executable, "-m", "flightgraph", "foil"]


def await_streak(bus, ids, identifier, count, holds):
    deadline, streak = time.monotonic() + 90, 0
    while streak < count:
        frame = bus.recv(60)
        assert frame and time.monotonic() < deadline, f"no {count} frames {identifier:#x} in a row as expected"
        ids.add(frame.arbitration_id)
        if frame.arbitration_id == identifier:
            streak = streak + 1 if holds(bytes(frame.data)) else 0


def is_foiling(data):
    height_mm, _, _, mode, _ = struct.unpack("<HHHBB", data)
    return mode == 5 and 260 <= height_mm <= 340


def accepts(*changes):
    """As `ros2 param set /foil` asks, one after another."""
    os.environ.update(confinement(os.environ))
    rclpy.init()
    node = rclpy.create_node("tuner")
    client = AsyncParameterClient(node, "/foil")
    assert client.wait_for_services(60)
    for name, value in changes:
        reply = client.set_parameters([Parameter(name, value=value)])
        rclpy.spin_until_future_complete(node, reply, timeout_sec=60)
        yield reply.result().results[0].successful
    rclpy.shutdown()


def main(folder, ending):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this must run in a private network namespace"
    ids, accepted = set(), []
    with can.Bus(GROUP, "udp_multicast", ignore_config=True) as bus, (folder / "said").open("w") as said:
        run = subprocess.Popen([*FOIL, "run", *BUS, *PATIENT, "--out", folder / "run"], stderr=said)
        boat = subprocess.Popen([*FOIL, "boat", *BUS, "--set", "HELM_ACCEL=4", "--duration", "150"])
        try:
            await_streak(bus, ids, 0x251, 30, is_foiling)
            if ending == "kill":
                os.kill(int(re.search(r"controller (\d+)", (folder / "said").read_text())[1]), signal.SIGKILL)
                await_streak(bus, ids, 0x010, 150, lambda data: data == b"\x05\xdc")
            else:  # The second is wrong only together with the first, and the third cannot change under way.
                accepted += accepts(("FOIL_PTCH_MIN", 0), ("FOIL_PTCH_MAX", 0), ("SERVO3_TRIM", 1400))
            run.send_signal(signal.SIGINT)
            await_streak(bus, ids, 0x010, 2, lambda data: data == b"\x05\xdc")
            status = run.wait(60)
        finally:
            for process in (run, boat):
                process.kill()
                process.wait()
    print(json.dumps({"ids": sorted(ids), "status": status, "accepted": accepted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
