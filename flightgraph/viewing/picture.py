"""Turns a flight's newest samples into viewer messages, for the bag and for the live graph alike."""

from functools import lru_cache

from flight_core.errors import InputError
from flight_core.scene import Scene
from flight_core.vector import ZERO, Vec3
from flightgraph.bags import cdr
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import WORLD
from flightgraph.viewing import shapes
from flightgraph.viewing.paths import PATH, plan_topic
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.shapes import MARKERS, TEXT, TRANSFORMS
from flightgraph.viewing.template import PointLists, Template
from flightgraph.viewing.urdf import urdf
from flightgraph.viewing.vehicle import LEVEL, Pose, Vehicle, transform, transform_blanks

FRAME_HZ = 20
"""How often a host asks for a frame, on its own clock. Each frame has the transforms."""
_FRAMES_PER_MARKERS, _FRAMES_PER_PATH = 2, 10
TF, TF_STATIC = "tf", "tf_static"
FLEET = "fleet"
"""The frame in the middle of a fleet, for a camera to follow."""


@lru_cache(1)
def _world(scene: Scene) -> bytes:
    """Serialise the scene, cached since a forest takes a while and the recorder and the viewer may share a process."""
    return cdr.serialize(MARKERS, {"markers": shapes.world(scene)})


class Picture:
    """Makes viewer messages. A fleet shares topics, so one layout fits all; a marker's id is its vehicle's index."""

    def __init__(self, graph: Graph, samples: Samples) -> None:
        self.vehicles = vehicles = [
            graph.catalog.kinds[craft.kind].viewer(graph, craft.name, samples) for craft in graph.scenario.crafts
        ]
        self.sources = [topic for vehicle in vehicles for topic, _ in vehicle.sources.values()]
        """The topics that it needs samples of, besides the gateway's events."""
        self._frames = 0
        self._markers_topic, self._path_topic = graph.path("viewer/markers"), graph.path("viewer/path")
        self.fleet_frame = graph.path(FLEET) if vehicles[1:] else None
        moving = [blank for each in vehicles for blank in each.transform_blanks()]
        moving += [transform_blanks(WORLD, self.fleet_frame)] if self.fleet_frame else []
        self._transforms = Template(TRANSFORMS, {"transforms": moving})
        self._markers = Template(MARKERS, {"markers": [blank for each in vehicles for blank in each.marker_blanks()]})
        self._paths = PointLists(MARKERS, {"markers": [each.path_blanks() for each in vehicles]})

        fixed = [frame for each in vehicles for frame in each.fixed_frames()]
        described = {
            graph.path(name, "robot_description"): urdf(
                {(each.odom_frame, each.body_frame): each.describe for each in group}
            )
            for name, group in {"": vehicles, **{each.name: [each] for each in vehicles}}.items()
        }
        self.latched = {
            TF_STATIC: cdr.serialize(TRANSFORMS, {"transforms": fixed}),
            graph.path("viewer/world"): _world(graph.gateway.setup.scene),
            **{topic: cdr.serialize(TEXT, {"data": text}) for topic, text in described.items()},
        }
        """The messages that never change, by topic."""
        self.types = {
            **dict.fromkeys((TF, TF_STATIC), TRANSFORMS),
            **dict.fromkeys((graph.path("viewer/world"), self._markers_topic, self._path_topic), MARKERS),
            **dict.fromkeys(described, TEXT),
            **dict.fromkeys((each.flown_topic for each in vehicles), PATH),
        }
        """The message type of each of its topics."""
        self.plans = {topic: node for node in graph.nodes if (topic := plan_topic(node))}
        """The nodes that publish their own plans, by topic."""
        for topic in {*self.types, *self.plans} & graph.topics.keys():
            raise InputError(f"{graph.topics[topic].producer} publishes {topic}, which is the viewer's; choose another")

    def _middle(self) -> Pose:
        places = [each.pose[0] for each in self.vehicles]
        return Vec3(*(sum(axis) / len(places) for axis in zip(*places, strict=True))), LEVEL

    def frames(self) -> dict[str, Pose]:
        """Return where each frame that a camera may follow was last shown in the world."""
        frames = {WORLD: (ZERO, LEVEL)} | {each.body_frame: each.pose for each in self.vehicles}
        frames |= {each.odom_frame: each.odom_in_world for each in self.vehicles}
        return frames | ({self.fleet_frame: self._middle()} if self.fleet_frame else {})

    def frame(self, whole: bool = False) -> list[tuple[str, bytes]]:
        """Return the messages that are due, by topic, or if `whole` all that change."""
        vehicles, count = self.vehicles, 0 if whole else self._frames
        self._frames += 1
        for vehicle in vehicles:
            vehicle.look()
        transforms = sum(map(Vehicle.transforms, vehicles), ())
        if self.fleet_frame:
            transforms += transform(max((each.stamp for each in vehicles), key=cdr.STAMP.unpack), self._middle())
        messages = [(TF, self._transforms.fill(transforms))]
        if count % _FRAMES_PER_MARKERS == 0:
            messages.append((self._markers_topic, self._markers.fill(sum((each.markers() for each in vehicles), ()))))
        if count % _FRAMES_PER_PATH == 0:
            messages.append((self._path_topic, self._paths.fill([vehicle.path() for vehicle in vehicles])))
        # Each has its path once a second, and they take turns, so that no tick of a large fleet is long.
        messages += [
            (each.flown_topic, each.flown()) for each in (vehicles if whole else vehicles[count % FRAME_HZ :: FRAME_HZ])
        ]
        return messages
