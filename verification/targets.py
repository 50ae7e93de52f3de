"""What is fuzzed: the step, the validators, and every parser of ours. A new parser adds one row.

A target takes bytes and a scratch folder. It may raise InputError, and nothing else. None opens a
socket, imports a user's block, or follows a path out of that folder.
"""

import itertools
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from can import Message

from drone_control.follow.leads import gpx, tlog, track
from flight_core.errors import InputError
from flight_core.quaternion import is_rotation
from flight_core.signals import unset
from flight_core.table import leaves, rebuild
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import MIRRORS
from flightgraph.bags.reader import read_bag
from flightgraph.base import shipped
from flightgraph.base.document import parse
from flightgraph.features.boat import autopilot_table, frames
from flightgraph.features.catalog import SHIPPED_PARAMETERS, load_graph, load_scenario
from flightgraph.features.multirotor import repro
from flightgraph.features.multirotor.derivation import CONSTANTS
from flightgraph.graph.build import build_graph
from flightgraph.params import px4
from flightgraph.params.resolver import checked
from flightgraph.params.sources import read_parameter_file
from flightgraph.tools.logs.log import read_logs
from flightgraph.tools.logs.maps import read_map
from flightgraph.tools.plant import Plant
from foil_control.codec import ATTITUDE
from ng_behaviors import vocabulary
from ng_behaviors.language import Interpreter, typed_command
from ng_behaviors.rules import Table, parse_action
from ng_behaviors.settings import Settings
from quad_plant.invariants import EPSILON, VIOLATIONS, violation
from quad_plant.model import Motion
from verification.cases import CASE_BYTES, case_from
from verification.properties import PROPERTIES

CORPUS = Path(__file__).with_name("corpus")
"""A folder for each target: inputs to start from, and each past finding. The tests replay them all."""


class Target(NamedTuple):
    run: Callable[[bytes, Path], object]
    shipped: str = ""
    """Files of config/ to start from as well."""


def _file(data: bytes, path: Path) -> Path:
    path.write_bytes(data)
    return path


def _words(document: Any) -> Iterable[str]:
    if isinstance(document, dict):
        document = list(document.items())
    if isinstance(document, list | tuple):
        return (word for part in document for word in _words(part))
    return [document] if isinstance(document, str) else []


def _document(data: bytes) -> dict[str, Any]:
    document = parse(data)
    if not isinstance(document, dict) or any(mark in word for word in _words(document) for mark in ("/", "~", "udp")):
        raise InputError("not a mapping, or it names a path or a port")
    return document


def _step(data: bytes, scratch: Path) -> None:
    for holds in PROPERTIES.values():
        holds(data[:CASE_BYTES])


def _validators(data: bytes, scratch: Path) -> None:
    """On any bit patterns."""
    numbers = struct.unpack("<18d", data[:144].ljust(144, b"\0"))
    name = VIOLATIONS[int(violation(case_from(b"").quad, rebuild(unset(Motion), iter(numbers)), EPSILON))]
    assert name != "none" or all(abs(x) < float("inf") for x in numbers)
    numeric = [each for each in CONSTANTS.values() if each.is_numeric]
    declared = numeric[(len(data) - 144) % len(numeric)]
    accepted = declared.check(numbers[:3] if isinstance(declared.default, tuple) else numbers[0])
    assert all(declared.low <= x <= declared.high for x in leaves(accepted))


def _scenario(data: bytes, scratch: Path) -> None:
    scenario = load_scenario(_document(data))
    if not any(craft.plugins for craft in scenario.crafts):
        build_graph(scenario)


def _parameters(data: bytes, scratch: Path) -> None:
    source = read_parameter_file(_file(data, scratch / "any.params"))
    px4.imported(source.dump, SHIPPED_PARAMETERS) if source.dump else checked(source.values, SHIPPED_PARAMETERS)


def _unfinished_bag(data: bytes, scratch: Path) -> None:
    list(read_bag(_file(data, scratch / "bag.mcap").parent))


def _flown(recorded: track.Track) -> None:
    track.unpack(track.pack(track.part(recorded, 0.0, float("inf"))))


def _rules(data: bytes, scratch: Path) -> None:
    load_graph({"vehicle": "rp1", "rules": str(_file(data, scratch / "any.rules"))})


@cache
def _firmware() -> tuple[Any, Any, Any]:
    graph = load_graph({"vehicle": "rp1", "rules": []})
    return vocabulary.shipped(), graph.declared[""], graph.values[""]


def _console(data: bytes, scratch: Path) -> None:
    """As at a console, an error ends only its own line."""
    words, declared, values = _firmware()
    interpreter = Interpreter(words, Table(), Settings(declared, values))
    interpreter.do = lambda text: str(parse_action(text, words, declared))
    for line in data.decode(errors="replace").splitlines():
        with suppress(InputError):
            interpreter.run(typed_command(line))


def _can_frames(data: bytes, scratch: Path) -> None:
    """Each is an identifier, a byte of flags and length, and eight bytes."""
    classifier, receiver = frames.FrameClassifier(), frames.Receiver()
    for identifier, flags, payload in struct.iter_unpack("<HB8s", data[: len(data) // 11 * 11]):
        frame = Message(
            0.0, identifier, bool(flags & 16), bool(flags & 32), bool(flags & 64), data=payload[: flags & 15]
        )
        receiver.put(name := classifier.name_of(frame) or "", bytes(frame.data), 0.0)
        assert name != ATTITUDE or is_rotation(frames.attitude_in(bytes(frame.data)))
        *ranges, helm = receiver.take(0.0)
        assert not any(each.range <= 0.0 for each in ranges) and not (abs(helm.steering) > 1.0 or helm.speed < 0.0)


def _messages(data: bytes, scratch: Path) -> None:
    """The bytes are XORed onto a sample of each numeric signal. What rosbags can read, our quick decoder must too."""
    for signal in MIRRORS:
        coding, blank = codec(signal), unset(signal)
        sample = coding.encode(0, rebuild(blank, itertools.count(1.0)))
        changed = bytes(a ^ b for a, b in zip(sample, data.ljust(len(sample), b"\0"), strict=False))
        try:
            cdr.deserialize(coding.message_type, changed)
        except Exception:  # It is not such a message at all.
            continue
        assert len(leaves(coding.decode(changed))) == len(leaves(blank))


TARGETS = {
    "step": Target(_step),
    "validators": Target(_validators),
    "scenario": Target(_scenario, "scenarios/*.yaml"),
    "vehicle": Target(lambda data, scratch: Plant(_document(data)).linearize(), "vehicles/*.yaml"),
    "parameters": Target(_parameters, "gains/*.yaml"),
    "repro": Target(lambda data, scratch: repro.execute(_file(data, scratch / "repro.json"))),
    "unfinished_bag": Target(_unfinished_bag),
    "gpx": Target(lambda data, scratch: _flown(gpx.read_gpx(_file(data, scratch / "any.gpx")))),
    "tlog": Target(lambda data, scratch: _flown(tlog.read_tlog(_file(data, scratch / "any.tlog"), 0)[1])),
    "rules": Target(_rules, "rules/*.rules"),
    "console": Target(_console, "rules/*.rules"),
    "can_frames": Target(_can_frames),
    "boat_settings": Target(
        lambda data, scratch: autopilot_table.check(_file(data, scratch / "any.param")), "boat/*.param"
    ),
    "log_csv": Target(lambda data, scratch: read_logs([_file(data, scratch / "any.csv")], "nanobench")),
    "column_map": Target(lambda data, scratch: read_map(str(_file(data, scratch / "any.yaml"))), "logs/*.yaml"),
    "messages": Target(_messages),
    "packed_track": Target(lambda data, scratch: track.unpack(data.decode("latin-1"))),
}


def inputs(name: str) -> list[Path]:
    pattern = TARGETS[name].shipped
    return sorted([*(CORPUS / name).iterdir(), *(shipped.config_directory().glob(pattern) if pattern else ())])


def accepts(name: str, data: bytes, scratch: Path) -> bool:
    try:
        TARGETS[name].run(data, scratch)
    except InputError:
        return False
    return True
