"""Gains and limits from a vehicle's physics, for whatever its file does not set.

Each loop's bandwidth is a fixed share of the one inside it. The innermost is set by the motor
lag and the delays, and the attitude loop is slowed further if torque is scarce.
"""

import math

from flight_core import airframe
from flight_core.parameters import Values


def _rate_gains(axis: str, bandwidth: float, damping: float, authority: float) -> dict[str, float]:
    """`authority` is the angular acceleration at a torque command of 1."""
    p = bandwidth / authority
    return {f"MC_{axis}RATE_P": p, f"MC_{axis}RATE_I": p * bandwidth / 20.0, f"MC_{axis}RATE_D": damping / authority}


def derive(values: Values) -> dict[str, float]:
    hover = airframe.hover_share(values)
    roll, pitch, yaw = (
        torque / moment for torque, moment in zip(airframe.max_torque(values), values["inertia"], strict=True)
    )
    spare = 2.0 * min(hover, 1.0 - hover)  # The torque command that leaves the thrust as it is.

    sampling_s = 0.5 / min(values["rate_hz"], values["imu_hz"], values["esc_hz"])
    delay_s = sampling_s + values["IMU_FILTER_DELAY"] + values["IMU_LATENCY"] + values["ESC_LATENCY"]
    lag_s = values["motor_time_constant"] + delay_s
    rate = 0.5 / lag_s
    damping = 0.3 * values["motor_time_constant"] / lag_s
    attitude = min(rate / 3.1, 1.6 * math.sqrt(spare * min(roll, pitch)), 0.3 * values["attitude_hz"], 12.0)
    velocity = min(attitude / 2.4, 4.0)
    climb = min(0.2 / (lag_s + 1.0 / values["position_hz"]), 6.0)

    yaw_rate = min(
        0.5 / (lag_s + 1.0 / (math.tau * (values["MC_YAW_TQ_CUTOFF"] or math.inf))), 2.0 * math.sqrt(spare * yaw)
    )
    level_tilt_deg = math.degrees(math.acos(hover))
    return {
        **_rate_gains("ROLL", rate, damping, roll),
        **_rate_gains("PITCH", rate, damping, pitch),
        **_rate_gains("YAW", yaw_rate, 0.0, yaw),
        "IMU_DGYRO_CUTOFF": min(max(values["rate_hz"] / 12.0, 20.0), 100.0),
        "MC_ROLL_P": attitude,
        "MC_PITCH_P": attitude,
        "MC_YAW_P": yaw_rate / 3.0,
        # Yaw takes thrust only from a vehicle that has more than half of it to spare.
        "MC_YAW_MARGIN": 0.15 if hover < 0.5 else 0.0,
        "MPC_YAWRAUTO_MAX": min(math.degrees(0.5 * math.sqrt(spare * yaw)), 90.0),
        "MPC_XY_VEL_P_ACC": velocity,
        "MPC_XY_VEL_I_ACC": velocity * velocity / 6.0,
        "MPC_Z_VEL_P_ACC": climb,
        "MPC_Z_VEL_I_ACC": climb * climb / 8.0,
        "MPC_XY_P": velocity / 2.8,
        "MPC_Z_P": min(climb / 3.5, 1.5),
        "MPC_Z_VEL_MAX_DN": min(1.5, 0.75 * math.sqrt(values["gravity"] * (1.0 / hover - 1.0))),
        "MPC_THR_HOVER": hover,
        "MPC_THR_MIN": 0.25 * hover,
        "MPC_THR_XY_MARG": min(0.3, 0.4 * math.sqrt(1.0 - hover * hover)),
        "MPC_TILTMAX_AIR": min(45.0, 0.86 * level_tilt_deg),
    }
