"""Serves a flight on loopback in Foxglove's WebSocket protocol, as it is recorded. Needs the `foxglove` extra.

Each client has a thread. The flight only appends to its queue, so a slow one loses messages and holds nobody up.
"""

import json
import logging
import os
import re
import socket
import struct
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, Protocol

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from flight_core.errors import InputError
from flightgraph.bags import cdr
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.viewing.paths import PATH
from flightgraph.viewing.shapes import MARKERS, TRANSFORMS

HOST, PORT = "127.0.0.1", 8765
ORIGINS = "FLIGHTGRAPH_VIEWER_ORIGINS"
_VIEWERS = re.compile(
    r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?|file://|https://(app\.foxglove\.dev|lichtblick-suite\.github\.io)"
)
"""The origins of pages on this machine, of desktop apps, and of the two viewers' own sites."""
_SUBPROTOCOLS: Any = ["foxglove.sdk.v1", "foxglove.websocket.v1"]
_MESSAGE, _TIME, _REPLY = struct.Struct("<BIQ"), struct.Struct("<BQ"), struct.Struct("<B8sI3s")
_SINCE_HUMBLE = re.compile(r"\w+ (ARROW_STRIP|(STATUS|SERVICE)_UNKNOWN|POWER_SUPPLY_TECHNOLOGY_(TERNARY|VRLA))=.*\n")
_MOST_WAITING = 2000
_TURN_S, _FAREWELL_S = 0.015, 0.5
REPEAT_S = 1.0
"""How often a client is sent the scene again. A viewer forgets it when its layout changes, and does not tell us."""
_QUIET = logging.Logger("websockets", logging.CRITICAL)


class Controls(Protocol):
    """What clients may do to a flight. Its methods are called on the flight's thread, and may raise InputError."""

    topics: dict[str, str]
    """The type of each topic that a client may publish."""
    services: list[str]
    """The std_srvs/Trigger services. The list only grows."""

    def publish(self, topic: str, message: Any) -> None: ...

    def call(self, service: str, reply: Callable[[bytes], None]) -> None: ...

    def parameters(self) -> dict[str, Any]: ...

    def set_parameters(self, values: dict[str, Any]) -> None: ...


def _channel(number: int, topic: str, message_type: str) -> dict[str, Any]:
    """Lichtblick shows an error for a schema that differs from its own, Humble's, even in a constant or a default."""
    schema = _SINCE_HUMBLE.sub("", cdr.typestore().generate_msgdef(message_type, ros_version=2)[0])
    schema = schema.replace(
        "float64 x\nfloat64 y\nfloat64 z\nfloat64 w\n", "float64 x 0\nfloat64 y 0\nfloat64 z 0\nfloat64 w 1\n"
    )
    return {"id": number, "topic": f"/{topic}", **_schema(message_type, schema)}


def _schema(name: str, schema: str) -> dict[str, str]:
    return {"encoding": "cdr", "schemaName": name, "schemaEncoding": "ros2msg", "schema": schema}


def _service(number: int, name: str) -> dict[str, Any]:
    kind = "std_srvs/srv/Trigger"
    request, response = _schema(f"{kind}_Request", ""), _schema(f"{kind}_Response", "bool success\nstring message")
    return {"id": number, "name": f"/{name}", "type": kind, "request": request, "response": response}


def _parameter(name: str, value: Any) -> dict[str, Any]:
    kind = "float64" if isinstance(value, float) else "float64_array" if isinstance(value, tuple) else None
    return {"name": name, "value": value, **({"type": kind} if kind else {})}


class _Client:
    def __init__(self, server: "FoxgloveServer", connection: Any) -> None:
        self._server, self._connection = server, connection
        self.subscriptions: dict[str, int] = {}
        self.messages: deque[tuple[str, int, bytes]] = deque(maxlen=_MOST_WAITING)
        self.answers: deque[str | bytes] = deque(maxlen=_MOST_WAITING)
        self.watched: set[str] = set()
        """The parameters whose changes it is told of."""
        self._advertised: dict[int, tuple[str, str]] = {}
        self._sent_at: dict[str, float] = {}
        self._told_time, self._told_services = -1, 0

    def say(self, op: str, **fields: Any) -> None:
        self.answers.append(json.dumps({"op": op, **fields}))

    def warn(self, message: str) -> None:
        self.say("status", level=1, message=message)

    def tell_parameters(self, values: Mapping[str, Any], **fields: Any) -> None:
        self.say("parameterValues", parameters=[_parameter(*each) for each in values.items()], **fields)

    def run(self) -> None:
        server, steering = self._server, ["clientPublish", "services", "parameters", "parametersSubscribe"]
        self.say(
            "serverInfo",
            name="flightgraph",
            capabilities=["time", *(steering if server.controls else ())],
            supportedEncodings=["cdr"],
            metadata={"ROS_DISTRO": "jazzy"},  # Whose schemas we send. Without it a viewer has no goal tool.
            sessionId=server.session,
        )
        self.say("advertise", channels=[_channel(number, *each) for number, each in enumerate(server.types.items())])
        while not server.closing.is_set():
            self._write()
            with suppress(TimeoutError):
                for turn in range(_MOST_WAITING):
                    self._read(self._connection.recv(0 if turn else _TURN_S))
        self._write()

    def _write(self) -> None:
        server, stamp = self._server, self._server.stamp
        if new := (server.controls.services[self._told_services :] if server.controls else []):
            self.say("advertiseServices", services=[_service(*each) for each in enumerate(new, self._told_services)])
            self._told_services += len(new)
        while self.answers:
            self._connection.send(self.answers.popleft())
        for _ in range(len(self.messages)):
            self._send(*self.messages.popleft())
        self._tell_time(stamp)
        for topic in self.subscriptions:
            if server.scene.get(topic) and time.monotonic() - self._sent_at.get(topic, -REPEAT_S) >= REPEAT_S:
                self._send(topic, self._told_time, server.scene[topic])

    def _tell_time(self, stamp: int) -> None:
        if stamp > self._told_time:
            self._told_time = stamp
            self._connection.send(_TIME.pack(2, stamp))

    def _send(self, topic: str, stamp: int, data: bytes) -> None:
        """A viewer dates a message by the time that it was last told."""
        if topic in self.subscriptions:
            self._tell_time(stamp)
            self._connection.send(_MESSAGE.pack(1, self.subscriptions[topic], stamp) + data)
            self._sent_at[topic] = time.monotonic()

    def _read(self, data: str | bytes) -> None:
        try:
            if isinstance(data, str):
                self._on_text(json.loads(data))
            else:
                self._on_binary(data[0], struct.unpack_from("<I", data, 1)[0], data)
        except InputError as error:
            self.warn(f"refused: {error}")
        except Exception:  # The libraries raise whatever the bytes lead them to.
            self.warn("refused a malformed message")

    def _controls(self) -> Controls:
        if self._server.controls is None:
            raise InputError("only a flight on the ros engine can be steered")
        return self._server.controls

    def _on_text(self, request: dict[str, Any]) -> None:
        match request["op"]:
            case "subscribe":
                for each in request["subscriptions"]:
                    topic = dict(enumerate(self._server.types))[each["channelId"]]
                    self.subscriptions[topic] = range(2**32).index(int(each["id"]))
                    self._sent_at.pop(topic, None)
            case "unsubscribe":
                gone = set(request["subscriptionIds"])
                self.subscriptions = {topic: each for topic, each in self.subscriptions.items() if each not in gone}
            case "advertise":
                for each in request["channels"]:
                    kind = each["schemaName"].replace("/msg/", "/").replace("/", "/msg/")
                    self._advertised[each["id"]] = each["topic"].lstrip("/"), kind * (each["encoding"] == "cdr")
            case "unadvertise":
                for number in request["channelIds"]:
                    self._advertised.pop(number, None)
            case "getParameters":
                self._later(self._get, self._controls(), set(request["parameterNames"]), request.get("id"))
            case "setParameters":
                values = {str(each["name"]): each.get("value") for each in request["parameters"]}
                self._later(self._controls().set_parameters, values)
                self._later(self._get, self._controls(), set(values), request.get("id"))
            case "subscribeParameterUpdates":
                self.watched = self.watched | set(request["parameterNames"])
            case "unsubscribeParameterUpdates":
                self.watched = self.watched - set(request["parameterNames"])
            case other:
                raise InputError(f"the operation {other!r:.40} is not offered")

    def _on_binary(self, opcode: int, number: int, data: bytes) -> None:
        controls = self._controls()
        if opcode == 1:
            topic, message_type = self._advertised[number]
            if controls.topics.get(topic) != message_type:
                taken = ", ".join(f"{kind} on /{name}" for name, kind in controls.topics.items())
                raise InputError(f"the flight takes only {taken}, in CDR")
            self._later(controls.publish, topic, cdr.deserialize(message_type, data[5:]))
        elif opcode == 2:
            head = _REPLY.pack(3, struct.unpack_from("8s", data, 1)[0], 3, b"cdr")
            self._later(controls.call, controls.services[number], lambda reply: self.answers.append(head + reply))
        else:
            raise InputError(f"the operation {opcode} is not offered")

    def _get(self, controls: Controls, names: set[str], request: Any) -> None:
        values = {name: value for name, value in controls.parameters().items() if name in names or not names}
        self.tell_parameters(values, **({} if request is None else {"id": request}))

    def _later(self, work: Callable[..., None], *arguments: Any) -> None:
        if len(self._server.requests) >= _MOST_WAITING:
            raise InputError("too many requests wait for the flight")
        self._server.requests.append((self, partial(work, *arguments)))


class FoxgloveServer:
    def __init__(self, types: Mapping[str, str], controls: Controls | None = None, port: int = PORT) -> None:
        """Start serving topics of these types. Without `controls`, clients can only watch."""
        self.types, self.controls = types, controls
        self.scene = {
            topic: b""
            for topic, kind in types.items()
            if kind in (MARKERS, TRANSFORMS, PATH) or topic.rpartition("/")[2] in ("robot_description", HEALTH_TOPIC)
        }
        """The last message of each topic that a viewer needs to draw the flight."""
        self.stamp, self.session, self.closing = 0, uuid.uuid4().hex, threading.Event()
        """Its host keeps `stamp` at the simulated time."""
        self.requests: deque[tuple[_Client, Callable[[], None]]] = deque()
        self.clients: dict[_Client, threading.Thread] = {}
        self._refused: set[str] = set()
        try:
            listener, note = socket.create_server((HOST, port)), ""
        except OSError:
            listener, note = socket.create_server((HOST, 0)), f" (port {port} is busy)"
        self.url = f"ws://{HOST}:{listener.getsockname()[1]}"
        self._server = serve(
            self._attend,
            sock=listener,
            subprotocols=_SUBPROTOCOLS,
            process_request=self._check_origin,
            compression=None,
            ping_interval=None,
            logger=_QUIET,
        )
        threading.Thread(target=self._server.serve_forever, name="foxglove", daemon=True).start()
        print(f"Foxglove: open a connection to {self.url}{note}", file=sys.stderr, flush=True)

    def _check_origin(self, connection: Any, request: Any) -> Any:
        """Any web page may open a socket to loopback, but its browser then says where the page is from."""
        origin = " ".join(request.headers.get_all("Origin"))
        if not origin or _VIEWERS.fullmatch(origin) or origin in os.environ.get(ORIGINS, "").split():
            return None
        if origin not in self._refused and len(self._refused) < 10:
            self._refused.add(origin)
            print(
                f"Foxglove: refused a page from {origin!r:.100}; if it is yours, list it in {ORIGINS}", file=sys.stderr
            )
        return connection.respond(HTTPStatus.FORBIDDEN, "This origin may not connect.\n")

    def _attend(self, connection: Any) -> None:
        self.clients[client := _Client(self, connection)] = threading.current_thread()
        try:
            with suppress(ConnectionClosed):
                client.run()
        finally:
            del self.clients[client]

    def send(self, topic: str, message_type: str, stamp: int, data: bytes) -> None:
        if topic in self.scene:
            self.scene[topic] = data
        for client in list(self.clients):
            if topic in client.subscriptions:
                client.messages.append((topic, stamp, data))

    def warn(self, message: str) -> None:
        for client in list(self.clients):
            client.warn(message)

    def tell_parameters(self, changed: Mapping[str, Any]) -> None:
        for client in list(self.clients):
            if watched := {name: value for name, value in changed.items() if name in client.watched}:
                client.tell_parameters(watched)

    def serve_requests(self) -> None:
        """Do what clients have asked for, on the caller's thread."""
        for _ in range(len(self.requests)):
            client, work = self.requests.popleft()
            try:
                work()
            except InputError as error:
                client.warn(f"refused: {error}")

    def close(self) -> None:
        """Give clients a moment to take the last messages. One that has stopped reading is not waited for."""
        self.closing.set()
        deadline = time.monotonic() + _FAREWELL_S
        (stopping := threading.Thread(target=self._server.shutdown, daemon=True)).start()
        for thread in [*self.clients.values(), stopping]:
            thread.join(max(deadline - time.monotonic(), 0.0))
