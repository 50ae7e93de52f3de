"""The top-level keys of a scenario and of a vehicle file, without those that features add."""

from typing import Annotated, Any

from flight_core.vector import ZERO
from flight_core.verdict import OUTCOME
from flightgraph.scenario import world
from flightgraph.scenario.declare import Keys, Text, about, checked_later, one_of, within
from flightgraph.scenario.faults import FaultKeys
from flightgraph.scenario.plugins import BlockNames, External, Plugin
from flightgraph.scenario.script import EventKeys, Parameters
from flightgraph.scenario.world import MAX_DURATION_S, MAX_OBSTACLES, MAX_STEPS, Corners, Point

FORMAT = 1
MAX_SEED = 2**63 - 1
MAX_FLEET = 16
MAX_BASES = 8
_Guidance: Any = one_of(("route", "field"))
_Step = world.StepKeys | Annotated[str, checked_later(enum=["land", "kill"])]
_GainsFiles = Annotated[list[Annotated[Text, about(called="a file")]], about(most=MAX_BASES)]
_Member = {"anyOf": [{"$ref": "#/definitions/Member"}, {"type": "null"}]}
_Fleet = Annotated[Any, checked_later(type="object", maxProperties=MAX_FLEET, additionalProperties=_Member)]
_Vehicle = Annotated[Any, checked_later(anyOf=[{"type": "string"}, {"$ref": "#/definitions/Vehicle"}])]


class CraftKeys(Keys):
    """The keys that may differ between the members of a fleet."""

    vehicle: Annotated[_Vehicle, about("A shipped vehicle, a vehicle file, or such a file's keys")] = None
    start: Annotated[Point, about("Where it starts: hovering, or on the ground if z is 0")] = ZERO
    goal: Annotated[Point | None, about("A place to reach. One with z = 0 is landed on")] = None
    goals: Annotated[list[Annotated[Point, about(called="a goal")]], about("Places, in order", most=MAX_STEPS)] = []
    mission: Annotated[list[_Step], about("Steps, in order", most=MAX_STEPS)] = []
    guidance: Annotated[_Guidance, about("`route` plans a way round; `field` is the bare force field")] = "route"
    params: Annotated[Parameters, about("Parameter values by name")] = None
    params_file: Annotated[Text | None, about("A YAML, ROS, PX4 or ArduPilot file of parameter values")] = None
    blocks: Annotated[dict[str, Plugin | str], about("Your own Python blocks by name, which the scenario runs")] = {}
    external: Annotated[External, about("Blocks that your own nodes replace, with their commands if any")] = []
    sampled: Annotated[BlockNames, about("External blocks that the graph does not wait for")] = []
    faults: Annotated[list[FaultKeys], about("Failures of sensors and rotors", most=100)] = []


class SharedKeys(Keys):
    """The keys that all vehicles of a scenario share."""

    format: Annotated[int, within(1, 10**6, "", "The file's format. A later one is refused")] = FORMAT
    name: Annotated[Text | None, about("For the summary and the run's folder; by default the file's")] = None
    obstacles: Annotated[list[world.ObstacleKeys], about("Spheres to keep clear of", most=MAX_OBSTACLES)] = []
    forest: Annotated[world.ForestKeys | None, about("More spheres, drawn from the seed")] = None
    bounds: Annotated[Corners | None, about("The low and the high corner of the box to stay in")] = None
    wind: Annotated[world.WindKeys | None, about("The wind; by default calm")] = None
    duration: Annotated[float, within(0.05, MAX_DURATION_S, "s", "The longest that the flight may last")] = 60.0
    open_ended: Annotated[bool, about("Whether the flight goes on after an outcome")] = False
    expect: Annotated[Any, checked_later("The only outcome that passes", enum=list(OUTCOME._fields[1:]))] = None
    seed: Annotated[int, within(0, MAX_SEED, "", "For the forest and all noise")] = 0
    events: Annotated[list[EventKeys], about("Requests at set times", most=10_000)] = []
    fleet: Annotated[_Fleet, about("Vehicles by name, each with keys of its own")] = None
    namespace: Annotated[Text, about("A prefix for the flight's nodes and topics")] = ""


class VehicleKeys(Keys):
    """The keys of a vehicle file besides its constants."""

    name: Annotated[Text | None, about("By default the file's name")] = None
    kind: Annotated[Any, checked_later("Decides the blocks and the other keys; by default the base's")] = None
    base: Annotated[_Vehicle, about("A shipped vehicle or a file to start from")] = None
    gains: Annotated[Text | _GainsFiles, about("One or more files that `calibrate` wrote")] = []
    params: Annotated[Parameters, about("Gains and other parameters, which always count")] = None
    identified: Annotated[Any, checked_later("What `identify` adds. No flight reads it")] = None
