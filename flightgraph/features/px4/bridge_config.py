"""The scenario key `px4`: where the bridge listens, where on Earth it flies, and at what rate."""

import ipaddress
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import structs

from flight_core import earth
from flight_core.errors import InputError
from flight_core.navigation import Place
from flight_core.parameters import Values
from flight_core.status import ACTION
from flightgraph.base.document import at
from flightgraph.params.resolver import Rank
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import Keys, Text, about, checked_later, read, within
from flightgraph.scenario.model import Craft

KEY = "px4"
FIRST_PORT = 4560
"""PX4's instance i connects to this plus i."""
GPS_HZ, AIR_HZ = 10, 50
"""The barometer and the magnetometer share the second rate."""
_LEAST_PHYSICS_HZ = 500
_CONTROLLING_KEYS = ("follow", "rules", "trajectory", "jitter", "estimator")

_Origin: Any = Annotated[
    tuple[
        Annotated[float, within(-85.0, 85.0, "°", called="the latitude")],
        Annotated[float, within(-180.0, 180.0, "°", called="the longitude")],
        Annotated[float, within(-500.0, 9000.0, "m", called="the height")],
    ],
    about(wrong_shape="origin must be [latitude, longitude, height above sea level], in degrees and metres"),
]


class Bridge(Keys):
    host: Annotated[Text, about("The IPv4 address to listen on")] = "127.0.0.1"
    port: Annotated[int, within(1, 65535, "", f"The TCP port; by default from {FIRST_PORT} up")] | None = None
    origin: Annotated[_Origin, about("The world origin's latitude, longitude and height above sea level")] = (
        earth.ZURICH
    )
    rate: Annotated[int, within(100, 1000, "Hz", "The IMU's rate, as PX4's IMU_INTEG_RATE")] = 250
    timeout: Annotated[float, within(0.1, 1e6, "s", "How long to wait for PX4")] = 30.0


TYPE = Annotated[Bridge | Annotated[bool, checked_later(const=True)], about("PX4 SITL flies the vehicle")]


def build(entry: Bridge | bool, folder: Path) -> Bridge:
    bridge = read(Bridge, {} if entry is True else entry) if isinstance(entry, bool) else entry
    if (rate := bridge.rate) % AIR_HZ or 10**6 % rate:
        raise InputError(f"rate must be 100, 200, 250, 400, 500, 800 or 1000, as PX4's IMU_INTEG_RATE is, not {rate}")
    try:
        host = ipaddress.IPv4Address("127.0.0.1" if bridge.host == "localhost" else bridge.host)
    except ipaddress.AddressValueError:
        raise InputError(f"host {bridge.host!r} is no IPv4 address; give one of this machine's") from None
    return structs.replace(bridge, host=str(host), origin=Place(*bridge.origin))


def _check(craft: Craft, bridge: Bridge) -> None:
    for name, rate in _rates(bridge, craft.values).items():
        if craft.values[name] != rate:
            place = craft.parameters.winners[name].origin
            raise InputError(f"with a `rate` of {bridge.rate}, {name} is {rate}; remove it, or change that ({place})")
    if earth.origin_of(craft.values) != bridge.origin:
        raise InputError("its `origin` places the world; give that, and no WORLD_ parameter")
    for key in _CONTROLLING_KEYS:
        if key in craft.extras:
            raise InputError(f"PX4 does the flying, so `{key}` would have no effect; remove it")
    if any(step.action == ACTION.land for step in craft.scene.mission):
        raise InputError("a mission only judges where PX4 flies, so it cannot land; remove that step")
    if not craft.scene.starts_landed:
        raise InputError("PX4 boots with its motors off, so the vehicle must start on the ground; set start's z to 0")


def _rates(bridge: Bridge, values: Values) -> dict[str, int]:
    """Return the vehicle's rates under PX4. Its physics stay at least as fine as they were."""
    physics_hz = bridge.rate * math.ceil(max(values["physics_hz"], _LEAST_PHYSICS_HZ) / bridge.rate)
    rates = dict.fromkeys(("imu_hz", "esc_hz", "rate_hz", "attitude_hz"), bridge.rate)
    rates |= {"SIM_GPS_RATE": GPS_HZ, "SIM_BARO_RATE": AIR_HZ, "SIM_MAG_RATE": AIR_HZ}
    return rates | {"position_hz": AIR_HZ, "physics_hz": physics_hz, "tick_hz": physics_hz}


def _origin(bridge: Bridge) -> dict[str, float]:
    return {each.name: x for each, x in zip(earth.ORIGIN, bridge.origin, strict=True)}


def sources(bridge: Bridge, values: Values) -> list[Source]:
    return [
        Source(Rank.FEATURE, f"the rate of `{KEY}`", _rates(bridge, values)),
        Source(Rank.FEATURE, f"the origin of `{KEY}`", _origin(bridge)),
    ]


def settle(crafts: list[Craft]) -> list[Craft]:
    settled: list[Craft] = []
    ports: list[int] = []
    for craft in crafts:
        if bridge := craft.extras.get(KEY):
            with at(KEY):
                _check(craft, bridge)
                bridge = structs.replace(bridge, port=bridge.port or FIRST_PORT + len(ports))
                if bridge.port in ports:
                    raise InputError(f"two vehicles listen on port {bridge.port}; give each its own")
                ports.append(bridge.port)
                craft = replace(craft, extras={**craft.extras, KEY: bridge})
        settled.append(craft)
    return settled
