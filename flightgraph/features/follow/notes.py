"""What a user should know of a Follow scenario before it flies."""

from collections.abc import Iterable, Iterator

from drone_control.follow.parameters import ENABLE, SYSID, offset_of, range_warnings
from flight_core.parameters import Values
from flight_core.vector import norm
from flightgraph.features.follow.lead_config import KEY, Following
from flightgraph.features.follow.sources import Recorded, Topic, Udp
from flightgraph.graph.model import Graph
from flightgraph.scenario.model import Craft


def _obstacles_to_following(following: Following, values: Values) -> Iterator[str]:
    """Return settings with which the vehicle would only hold."""
    wanted, timeout_s, farthest_m = values[SYSID.name], values["FOLL_TIMEOUT"], values["FOLL_DIST_MAX"]
    if not values[ENABLE.name]:
        yield f"{ENABLE.name} is 0, so the vehicle holds and does not follow. Set it to 1 under `params`."
    if not isinstance(following.source, Udp) and wanted not in (0, following.sysid):
        yield f"{SYSID.name} is {wanted} and the lead's `sysid` is {following.sysid}, so its fixes are ignored."
    if following.link and 0.0 < following.link.rate * timeout_s < 1.0:
        yield (
            f"fixes come {1.0 / following.link.rate:g} s apart, and Follow starts on two within FOLL_TIMEOUT, "
            f"{timeout_s:g} s. Raise that, or the link's `rate`."
        )
    if 0.0 < farthest_m < (offset_m := norm(offset_of(values))):
        yield f"the offset is {offset_m:.1f} m, and Follow ends beyond FOLL_DIST_MAX, {farthest_m:g} m. Raise that."


def _warnings(craft: Craft) -> Iterator[str]:
    source, duration_s, values = craft.extras[KEY].source, craft.scene.duration_s, craft.parameters.values
    yield from range_warnings(values)
    yield from (f"Warning: {each}" for each in _obstacles_to_following(craft.extras[KEY], values))
    if isinstance(source, Recorded) and source.left_out:
        yield f"Left out of {source.name}: {'; '.join(f'{what}: {count:,}' for what, count in source.left_out)}."
    if isinstance(source, Recorded) and source.track.length_s > duration_s + 1.0:
        yield (
            f"{source.name} lasts {source.track.length_s:.0f} s, and the flight takes its first {duration_s:g}. "
            "Raise `duration` for more, or start later with `follow.from`."
        )
    if isinstance(source, Udp | Topic):
        yield f"Listening for the lead on {source.entries['lead']}, in real time."


def warnings(graph: Graph, craft: Craft) -> Iterable[str]:
    """Return Follow's warnings. A run's scenario gets none, as it was warned about when it was flown."""
    return _warnings(craft) if KEY in craft.extras and not graph.scenario.is_stored else ()
