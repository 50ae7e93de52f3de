"""Keeps a flight on this machine, and apart from other flights."""

import os
import socket
import sys
import zlib
from collections.abc import Mapping
from pathlib import Path

from flight_core.errors import InputError

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILE = {"libfastdds": "FASTDDS_DEFAULT_PROFILES_FILE", "libfastrtps": "FASTRTPS_DEFAULT_PROFILES_FILE"}
"""The variable that each major version of Fast DDS reads."""
_LOOPBACK = Path(__file__).with_name("loopback.xml")
_OWN_SETTINGS = (
    *_PROFILE.values(),
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "CYCLONEDDS_URI",
    "FLIGHTGRAPH_NETWORK",
)
_DOMAINS = 102
"""Higher ones have ports in Linux's ephemeral range."""
_CYCLONE_SLOTS = 33
"""How many processes rmw_cyclonedds allows in a domain on one machine."""


def _domain_of(environment: Mapping[str, str]) -> int:
    given = environment.get("ROS_DOMAIN_ID") or "0"
    if not given.isdecimal() or int(given) > 232:
        raise InputError(f"ROS_DOMAIN_ID is {given!r}; set it to a number from 0 to 232")
    return int(given)


def _cyclone_settings(domain: int) -> str:
    """Return settings that put our processes on the domain's other ports, which leaves ROS's 33 pairs to tools.

    A tool does not look there, so ours announce themselves to its ports. The numbers are RTPS's default ports.
    """
    first = 7410 + 250 * domain
    peers = "".join(f'<Peer address="localhost:{first + 2 * index}"/>' for index in range(_CYCLONE_SLOTS))
    offset = 10 + 2 * _CYCLONE_SLOTS
    return (
        f"<CycloneDDS><Domain><Discovery><MaxAutoParticipantIndex>{119 - _CYCLONE_SLOTS}</MaxAutoParticipantIndex>"
        f"<Ports><UnicastMetaOffset>{offset}</UnicastMetaOffset><UnicastDataOffset>{offset + 1}</UnicastDataOffset>"
        f"</Ports><SPDPInterval>400ms</SPDPInterval><Peers>{peers}</Peers></Discovery></Domain></CycloneDDS>"
    )


def _uses_fast_dds(environment: Mapping[str, str]) -> bool:
    return "fastrtps" in (environment.get("RMW_IMPLEMENTATION") or "fastrtps")


def confinement(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep DDS on loopback; none if the user has made a choice of their own."""
    # Sourcing ROS sets the range to SUBNET by itself, so there it is no sign of a choice.
    unchosen = ("", "LOCALHOST", "SUBNET") if "ROS_DISTRO" in environment else ("", "LOCALHOST")
    if environment.get(_RANGE, "") not in unchosen or any(environment.get(name) for name in _OWN_SETTINGS):
        return {}
    if _uses_fast_dds(environment):
        for folder in environment.get("LD_LIBRARY_PATH", "").split(os.pathsep):
            for library, variable in _PROFILE.items():
                if any(Path(folder).glob(f"{library}.so*")):
                    # LOCALHOST would add shared memory, and sockets on every interface, to the profile.
                    return {_RANGE: "SYSTEM_DEFAULT", variable: str(_LOOPBACK)}
    return {_RANGE: "LOCALHOST", "CYCLONEDDS_URI": _cyclone_settings(_domain_of(environment))}


def unmatch_own_endpoints() -> bool:
    """Have DDS connect this process's nodes only to other processes. Return whether it can, which takes our profile.

    Fast DDS compares each new endpoint with every local one, which takes half a minute for sixteen vehicles.
    """
    for name in _PROFILE.values():
        if _uses_fast_dds(os.environ) and os.environ.get(name) == str(_LOOPBACK):
            os.environ[name] = str(_LOOPBACK.with_name("composed.xml"))
            return True
    return False


class Claim:
    """The right to some namespaces in a ROS domain: the user's own, or else the next free one.

    A claim is a set of abstract Unix sockets, so it is atomic and ends with its process.
    """

    def __init__(self, namespaces: list[str]) -> None:
        self._sockets: list[socket.socket] = []
        given = _domain_of(os.environ)
        for self.domain in (given, *((given + step) % _DOMAINS for step in range(1, _DOMAINS))):
            if all(self._take(f"/{namespace}") for namespace in namespaces):
                break
            self.release()
        else:
            raise InputError("every ROS domain has a flight in it; wait for one to end")
        self.has_clock = self._take("clock")
        """Whether it may publish /clock."""
        if self.domain != given:
            print(
                f"Another flight is in ROS domain {given}, so this one uses domain {self.domain}. "
                f"To watch it: export ROS_DOMAIN_ID={self.domain}",
                file=sys.stderr,
            )

    def _take(self, name: str) -> bool:
        self._sockets.append(socket.socket(socket.AF_UNIX))
        try:
            self._sockets[-1].bind(f"\0flightgraph/{self.domain}/{zlib.crc32(name.encode())}")
        except OSError:
            return False
        return True

    def release(self) -> None:
        while self._sockets:
            self._sockets.pop().close()
