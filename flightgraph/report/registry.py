"""Panels register themselves here, when the modules of `panels/` and those that the features name are imported."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from flightgraph.report.page import Section
from flightgraph.report.view import View

RunPanel = TypeVar("RunPanel", bound=Callable[[Sequence[View]], Section | None])
VehiclePanel = TypeVar("VehiclePanel", bound=Callable[[View], Section | None])

_PANELS: list[tuple[int, Callable[[Sequence[View]], list[Any]]]] = []


def panel(order: int, needs: Sequence[str] = ()) -> Callable[[VehiclePanel], VehiclePanel]:
    """Register a panel for each vehicle with all the topics in `needs`. Lower orders come first; None is left out."""

    def register(draw: VehiclePanel) -> VehiclePanel:
        def for_each(views: Sequence[View]) -> list[Section]:
            drawn = [(view, draw(view)) for view in views if all(topic in view for topic in needs)]
            return [section._replace(tab=view.craft.name) for view, section in drawn if section]

        _PANELS.append((order, for_each))
        return draw

    return register


def run_panel(order: int) -> Callable[[RunPanel], RunPanel]:
    """Register a panel that is drawn once, from the views of all vehicles."""

    def register(draw: RunPanel) -> RunPanel:
        _PANELS.append((order, lambda views: [draw(views)]))
        return draw

    return register


def sections(views: Sequence[View]) -> Iterator[Section]:
    for _, draw in sorted(_PANELS, key=lambda entry: entry[0]):
        yield from filter(None, draw(views))
