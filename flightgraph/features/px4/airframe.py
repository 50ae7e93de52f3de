"""The PX4 parameters that describe one of our vehicles, as lines for PX4's shell or an airframe file."""

from flight_core import airframe, geometry
from flight_core.parameters import Values
from flightgraph.params.px4 import TORQUE_SCALE, torque_scales

_GAINS = (*TORQUE_SCALE, "MC_ROLL_P", "MC_PITCH_P", "MC_YAW_P")
_PX4_THRUST = 6.5
_FIRST_MOTOR = 101
"""The output function of PX4's first motor."""


def px4_parameters(values: Values) -> dict[str, float]:
    """Return PX4's parameters. It places rotors forward, right and down, with a positive KM for an anticlockwise one.

    For a quad X, those that PX4's own quadrotors already have are left out.
    """
    rotors, is_usual = geometry.rotors_of(values), geometry.is_quad_x(values)
    parameters = {"MPC_THR_HOVER": airframe.hover_share(values), "THR_MDL_FAC": values["SIM_THRUST_CURVE"]}
    parameters |= {} if is_usual else {"CA_ROTOR_COUNT": len(rotors)}
    for index, ((x, y, z), spin, axis, thrust_gain, torque_gain) in enumerate(rotors):
        rotor = {"PX": x, "PY": 0.0 - y, "KM": spin * values["torque_coefficient"] * torque_gain / thrust_gain}
        if not is_usual:
            rotor |= {"PZ": 0.0 - z, "AX": axis.x, "AY": 0.0 - axis.y, "AZ": -axis.z, "CT": _PX4_THRUST * thrust_gain}
            parameters[f"PWM_MAIN_FUNC{index + 1}"] = _FIRST_MOTOR + index
        parameters |= {f"CA_ROTOR{index}_{name}": value for name, value in rotor.items()}
    scales = torque_scales(values)
    return parameters | {name: values[name] / scales.get(name, 1.0) for name in _GAINS if name in values}
