"""The PX4 parameters that describe one of our vehicles, as lines for PX4's shell or an airframe file."""

from flight_core import airframe
from flight_core.parameters import Values
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN
from flightgraph.params.px4 import TORQUE_SCALE

_GAINS = (*TORQUE_SCALE, "MC_ROLL_P", "MC_PITCH_P", "MC_YAW_P")


def px4_parameters(values: Values) -> dict[str, float]:
    """Return PX4's parameters. It places rotors forward and right, with a positive KM for an anticlockwise one."""
    offset = airframe.rotor_offset(values)
    parameters = {"MPC_THR_HOVER": airframe.hover_share(values), "THR_MDL_FAC": values["SIM_THRUST_CURVE"]}
    for index, (roll, pitch, yaw) in enumerate(zip(ROLL_SIGN, PITCH_SIGN, YAW_SIGN, strict=True)):
        rotor = {"PX": -pitch * offset, "PY": -roll * offset, "KM": -yaw * values["torque_coefficient"]}
        parameters |= {f"CA_ROTOR{index}_{name}": value for name, value in rotor.items()}
    return parameters | {name: values[name] / TORQUE_SCALE.get(name, 1.0) for name in _GAINS if name in values}
