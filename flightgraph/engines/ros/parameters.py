"""A block's parameters as ROS parameters."""

from collections.abc import Callable, Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter as RosParameter

from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flight_core.vector import Vec3


def take_overrides(node: Any) -> dict[str, Any]:
    """What `--params-file` and `-p` gave this node, which is left undeclared."""
    given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    overrides = {
        name: value for name, value in given.items() if name not in ("use_sim_time", "start_type_description_service")
    }
    for name in overrides:
        node.undeclare_parameter(name)
    return {name: value if isinstance(value, str | int | float) else list(value) for name, value in overrides.items()}


def _descriptor(parameter: Parameter) -> Any:
    descriptor = ParameterDescriptor(description=f"{parameter.meaning} [{parameter.unit or '1'}]")
    if isinstance(parameter.default, int):
        descriptor.integer_range = [IntegerRange(from_value=int(parameter.low), to_value=int(parameter.high))]
    elif isinstance(parameter.default, float):
        descriptor.floating_point_range = [FloatingPointRange(from_value=parameter.low, to_value=parameter.high)]
    descriptor.read_only = not parameter.live
    return descriptor


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, Vec3) else value


class BlockParameters:
    """Checks each `ros2 param set`, and hands it to `request`. `show` reports a change that took effect.

    `check` gives the values in their types, or raises InputError.
    """

    def __init__(
        self,
        node: Any,
        parameters: tuple[Parameter, ...],
        values: Mapping[str, Any],
        check: Callable[[dict[str, Any]], dict[str, Any]],
        request: Callable[[dict[str, Any]], None],
    ) -> None:
        self._node, self._checked, self._request = node, check, request
        self._declared = {each.name: each for each in parameters}
        self._showing = False
        shown = [each for each in parameters if each.is_numeric or isinstance(each.default, str)]  # ROS has no tables.
        node.declare_parameters("", [(each.name, _plain(values[each.name]), _descriptor(each)) for each in shown], True)
        node.add_pre_set_parameters_callback(self._widen)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._forward)

    def _widen(self, changes: list[Any]) -> list[Any]:
        """`ros2 param set` sends 6 as an integer, and means 6.0."""
        reals = {name for name, each in self._declared.items() if isinstance(each.default, float)}
        return [
            RosParameter(each.name, value=float(each.value)) if each.name in reals and type(each.value) is int else each
            for each in changes
        ]

    def _values(self, changes: list[Any]) -> dict[str, Any]:
        given = {each.name: each.value for each in changes if each.name in self._declared}
        return self._checked(
            {name: list(value) if hasattr(value, "typecode") else value for name, value in given.items()}
        )

    def _check(self, changes: list[Any]) -> Any:
        try:
            self._values(changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _forward(self, changes: list[Any]) -> None:
        if not self._showing and (values := self._values(changes)):
            self._request(values)

    def show(self, values: dict[str, Any]) -> None:
        self._showing = True
        self._node.set_parameters([RosParameter(name, value=_plain(value)) for name, value in values.items()])
        self._showing = False
