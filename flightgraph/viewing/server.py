"""Serves a flight to Foxglove on loopback, as it is recorded. Needs the `foxglove` extra."""

import sys
import threading
from collections import deque
from collections.abc import Collection, Mapping

import foxglove
from foxglove.websocket import Capability, ChannelView, Client, ClientChannel, ServerListener, StatusLevel

from flightgraph.bags import cdr

HOST, PORT = "127.0.0.1", 8765
_MOST_WAITING = 1000
_FAREWELL_S = 0.5


class FoxgloveServer(ServerListener):
    """The SDK calls the `on_*` methods from its own threads, so they only queue. A slow client loses messages."""

    def __init__(
        self, types: Mapping[str, str], kept: Collection[str], accepted: Mapping[str, str], port: int = PORT
    ) -> None:
        """Start serving. `types` and `accepted` give the type of each topic that is sent, and that a client may send.

        A new subscriber to a topic in `kept` is sent its last message.
        """
        self._kept, self._accepted = dict.fromkeys(kept, b""), accepted
        self._stamp = 0
        self._subscribed: deque[str] = deque(maxlen=_MOST_WAITING)
        self._advertised: dict[tuple[int, int], str] = {}
        self.received: deque[tuple[str, bytes]] = deque(maxlen=_MOST_WAITING)
        """Well-formed messages from clients, by topic, for the host to take."""
        self._context = foxglove.Context()
        self._channels = {topic: self._channel(topic, message_type) for topic, message_type in types.items()}
        try:
            self._server, note = self._start(port), ""
        except RuntimeError:
            self._server, note = self._start(0), f" (port {port} is busy)"
        self.url = f"ws://{HOST}:{self._server.port}"
        print(f"Foxglove: open a connection to {self.url}{note}", file=sys.stderr, flush=True)

    def _channel(self, topic: str, message_type: str) -> foxglove.Channel:
        definition, _ = cdr.typestore().generate_msgdef(message_type, ros_version=2)
        schema = foxglove.Schema(name=message_type, encoding="ros2msg", data=definition.encode())
        return foxglove.Channel(f"/{topic}", schema=schema, message_encoding="cdr", context=self._context)

    def _start(self, port: int) -> foxglove.websocket.WebSocketServer:
        return foxglove.start_server(
            name="flightgraph",
            host=HOST,
            port=port,
            capabilities=[Capability.Time, *([Capability.ClientPublish] if self._accepted else [])],
            server_listener=self,
            supported_encodings=["cdr"],
            context=self._context,
        )

    def send(self, topic: str, message_type: str, stamp: int, data: bytes) -> None:
        self._channels[topic].log(data, log_time=stamp)
        if topic in self._kept:
            self._kept[topic] = data

    def keep_up(self, stamp: int) -> None:
        """Tell the time, and catch new subscribers up. Also to be called during a pause."""
        if stamp != self._stamp or self._subscribed:
            self._stamp = stamp
            self._server.broadcast_time(stamp)
        while self._subscribed:
            topic = self._subscribed.popleft()
            if self._kept.get(topic):
                self._channels[topic].log(self._kept[topic], log_time=stamp)

    def close(self) -> None:
        """Stop the server, but wait only a moment: the SDK waits for ever for a client that has stopped reading."""
        stopping = threading.Thread(target=self._server.stop, daemon=True)
        stopping.start()
        stopping.join(_FAREWELL_S)

    def on_subscribe(self, client: Client, channel: ChannelView) -> None:
        self._subscribed.append(channel.topic[1:])

    def on_client_advertise(self, client: Client, channel: ClientChannel) -> None:
        topic = channel.topic.lstrip("/")
        if self._accepted.get(topic) in (channel.schema_name, channel.schema_name.replace("/", "/msg/")):
            self._advertised[client.id, channel.id] = topic

    def on_client_unadvertise(self, client: Client, client_channel_id: int) -> None:
        self._advertised.pop((client.id, client_channel_id), None)

    def on_message_data(self, client: Client, client_channel_id: int, data: bytes) -> None:
        try:
            topic = self._advertised[client.id, client_channel_id]
            message = cdr.deserialize(self._accepted[topic], data)
            self.received.append((topic, bytes(cdr.typestore().serialize_cdr(message, self._accepted[topic]))))
        except Exception:  # The library raises whatever the bytes lead it to.
            taken = ", ".join(f"{message_type} on /{name}" for name, message_type in self._accepted.items())
            self._server.publish_status(f"refused a message; the flight takes {taken}", StatusLevel.Warning, "refused")
