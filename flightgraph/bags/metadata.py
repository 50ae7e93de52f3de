"""The metadata of the bags that we write: rosbag2's version 8, in which QoS is YAML inside a string."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml

from flightgraph.bags.cdr import typestore
from flightgraph.bags.storage import QOS_KEY, Contents

_FOREVER = {"sec": 9223372036, "nsec": 854775807}


def as_yaml(document: Any) -> str:
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False)


@cache
def offered_qos(depth: int) -> str:
    """Return our QoS as YAML: keep last, reliable, transient local and automatic liveliness, each of which is 1."""
    profile = {
        "depth": depth,
        **dict.fromkeys(("history", "reliability", "durability", "liveliness"), 1),
        **{key: dict(_FOREVER) for key in ("deadline", "lifespan", "liveliness_lease_duration")},
        "avoid_ros_namespace_conventions": False,
    }
    return as_yaml([profile]).strip()


def information(
    file_name: str, topics: Mapping[str, Contents], times: tuple[int, int], marks: Mapping[str, str]
) -> dict[str, Any]:
    """Return what metadata.yaml has under its one key. `times` are the first and the last log time."""

    def extent() -> dict[str, Any]:
        return {
            "starting_time": {"nanoseconds_since_epoch": times[0]},
            "duration": {"nanoseconds": times[1] - times[0]},
            "message_count": sum(topic.count for topic in topics.values()),
        }

    def entry(name: str, topic: Contents) -> dict[str, Any]:
        described = {
            "name": f"/{name}",
            "type": topic.message_type,
            "serialization_format": "cdr",
            QOS_KEY: offered_qos(topic.depth),
            "type_description_hash": typestore().hash_rihs01(topic.message_type),
        }
        return {"topic_metadata": described, "message_count": topic.count}

    return {
        "version": 8,
        "storage_identifier": "mcap",
        **extent(),
        "topics_with_message_count": [entry(*each) for each in topics.items()],
        "compression_format": "",  # The chunks are compressed, which is MCAP's own affair.
        "compression_mode": "",
        "relative_file_paths": [file_name],
        "files": [{"path": file_name, **extent()}],
        "custom_data": dict(marks) or None,
        "ros_distro": "rosbags",
    }
