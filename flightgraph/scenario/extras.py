"""Scenario keys that belong to one feature. What each reads is in `Craft.extras`, for its blocks' wiring."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.scene import Step
from flight_core.status import ACTION
from flightgraph.features.boat.sea import BOAT, read_sea
from flightgraph.features.follow import lead_config as follow
from flightgraph.features.manoeuvres import manoeuvre_config as manoeuvres
from flightgraph.features.px4 import bridge_config as px4
from flightgraph.features.rules import rule_config as rules


class Extra(NamedTuple):
    kind: str
    """Of the vehicles that take it."""
    read: Callable[[Any, Path], Any]
    """From the entry, and the folder that its paths are relative to."""
    describe: Callable[[Any], Any]
    """The entry that reads as the same, and needs no other file."""
    mission: tuple[Step, ...] = ()
    """What a vehicle with this key does if the scenario gives it no mission."""
    settle: Callable[[list[Any]], list[Any]] = lambda crafts: crafts
    """All the crafts again, for what depends on their parameters or on each other. The forest is drawn afterwards."""


EXTRAS: dict[str, Extra] = {
    "sea": Extra(BOAT, read_sea, lambda sea: sea._asdict()),
    # Before `follow`, whose start depends on what a rules file sets.
    rules.KEY: Extra("quadrotor", rules.read, rules.describe, settle=rules.settle),
    follow.KEY: Extra("quadrotor", follow.read, follow.describe, (Step(ACTION.follow),), follow.settle),
    "trajectory": Extra("quadrotor", manoeuvres.read_trajectory, lambda read: read.entry, (Step(ACTION.track),)),
    "jitter": Extra("quadrotor", manoeuvres.read_jitter, float),
    "criteria": Extra("quadrotor", manoeuvres.read_criteria, dict),
    px4.KEY: Extra("quadrotor", px4.read, px4.Bridge._asdict, settle=px4.settle),
}
