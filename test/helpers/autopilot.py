"""A scripted client of the bridge's protocol, on a real socket. It is no PX4: it sends what a test tells it to."""

import socket
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from pymavlink.dialects.v20 import common

from flightgraph import fly

PATIENCE_S = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Autopilot:
    def __init__(self, port, running=lambda: True):
        """As PX4 does, it tries to connect until the simulator listens."""
        while True:
            self.socket = socket.socket()
            if self.socket.connect_ex(("127.0.0.1", port)) == 0:
                break
            self.socket.close()
            if not running():
                raise ConnectionRefusedError
            time.sleep(0.01)
        self.socket.settimeout(PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.mav = common.MAVLink(None, 1, 1)
        self.heard = defaultdict(list)
        self.socket.sendall(self.mav.heartbeat_encode(0, 12, 0, 0, 0).pack(self.mav))

    def samples(self):
        """The newest HIL_SENSOR, whenever there is one, until the simulator hangs up."""
        try:
            while data := self.socket.recv(65536):
                before = len(self.heard["HIL_SENSOR"])
                for message in self.mav.parse_buffer(data) or ():
                    self.heard[message.get_type()].append(message)
                if len(self.heard["HIL_SENSOR"]) > before:
                    yield self.heard["HIL_SENSOR"][-1]
        except ConnectionResetError:
            return

    def packed(self, time_us, motors=None, lockstep=True):
        """Disarmed, without motors."""
        controls = [*(motors or ()), *[0.0] * 16][:16]
        return self.mav.hil_actuator_controls_encode(time_us, controls, 129 if motors else 1, lockstep).pack(self.mav)

    def answer(self, sample, motors=None, lockstep=True):
        self.socket.sendall(self.packed(sample.time_usec, motors, lockstep))

    def follow(self, law):
        """`law` gives the motors from the bag's time."""
        for sample in self.samples():
            self.answer(sample, law(seconds(sample)))


def seconds(message):
    return message.time_usec / 1e6 - 1.0


def bridged(script, px4=None, **keys):
    """Flies flat out against `script(autopilot)`, and gives the run and that autopilot."""
    port, over = free_port(), []

    def play():
        autopilot = Autopilot(port, lambda: not over)
        with autopilot.socket:
            script(autopilot)
        return autopilot

    with ThreadPoolExecutor(1) as pool:
        played = pool.submit(play)
        try:
            settings = {"port": port, "timeout": 30 * PATIENCE_S, **(px4 or {})}
            run = fly({"vehicle": "rp1", "px4": settings, "duration": 1.0}, **keys)
        finally:
            over.append(True)
        return run, played.result()
