"""Real flights in real processes, and a real rclpy node to watch and steer them.

Use the `live` fixture. Every wait is for a condition, with a deadline that only a hang reaches.
"""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import yaml

import flightgraph
from flightgraph.engines.ros.network import confinement

DEADLINE_S = 90.0


def _reserve_domain():
    """One that no other test on this machine uses, for as long as the socket is open."""
    lock = socket.socket(socket.AF_UNIX)
    for domain in range(20, 60, 2):
        with suppress(OSError):
            lock.bind(f"\0flightgraph-test/{domain}")
            return domain, lock
    raise RuntimeError("no free test domain")


class Command:
    """A running `flightgraph` command."""

    def __init__(self, arguments, environment, log, out=None, **options):
        self.out, self._log = out, log
        with log.open("w") as file:
            command = [sys.executable, "-m", "flightgraph", *map(str, arguments)]
            self.process = subprocess.Popen(command, env=environment, stdout=file, stderr=file, **options)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def wait(self):
        return self.process.wait(DEADLINE_S)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def node_process(self, name):
        """Under --processes."""
        return next(child for child in self.children() if child.cmdline()[-1] == name)


class Live:
    def __init__(self, folder):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        self.folder = folder
        self.domain, self._lock = _reserve_domain()
        os.environ.update(confinement(os.environ))
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(self.domain)}
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=self.domain, signal_handler_options=SignalHandlerOptions.NO
        )
        self.node = rclpy.create_node("observer", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._commands = []

    def start(self, *arguments, out=None, **options):
        log = self.folder / f"command{len(self._commands)}.log"
        self._commands.append(Command(arguments, self.environment, log, out, **options))
        return self._commands[-1]

    def fly(self, scenario, *arguments, **options):
        """`scenario` is a shipped name, a path or a dict."""
        out = self.folder / f"run{len(self._commands)}"
        if isinstance(scenario, dict):
            out.with_suffix(".yaml").write_text(yaml.safe_dump(scenario))
            scenario = out.with_suffix(".yaml")
        return self.start("fly", scenario, "--out", out, *arguments, out=out, **options)

    def until(self, condition):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + DEADLINE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, "\n".join(["hung", *(command.output for command in self._commands)])
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def listen(self, message_class, topic, qos=10):
        """A list that fills with the topic's messages while `until` spins."""
        messages = []
        self.node.create_subscription(message_class, topic, messages.append, qos)
        return messages

    def keep_publishing(self, topic, message):
        """Twenty times a second while `until` spins. Returns the timer, to cancel."""
        publisher = self.node.create_publisher(type(message), topic, 10)
        return self.node.create_timer(0.05, lambda: publisher.publish(message))

    def publisher(self, message_class, topic):
        """One that has found a subscriber."""
        publisher = self.node.create_publisher(message_class, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, service_class, name, request=None):
        client = self.node.create_client(service_class, name)
        self.until(client.service_is_ready)
        future = client.call_async(request or service_class.Request())
        self.until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def trigger(self, name):
        from std_srvs.srv import Trigger

        return self.call(Trigger, name)

    def close(self):
        for command in self._commands:
            if command.process.poll() is None:
                command.process.terminate()
                command.wait()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self._lock.close()


def foxglove_url(live, flight):
    return live.until(lambda: re.search(r"ws://127\.0\.0\.1:\d+(?=\s)", flight.output))[0]


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stopped(live, flight):
    """End a flight in order, and return its run."""
    live.trigger("/stop")
    assert flight.wait() == 0, flight.output
    return flightgraph.load(flight.out)
