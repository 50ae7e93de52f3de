"""Parameters that blocks of more than one package read: the safety filter brakes as the cascade will."""

from flight_core.parameters import Parameter, fixed

VELOCITY_GAIN = Parameter("MPC_XY_VEL_P_ACC", 1.8, "1/s", 0.05, 30.0, "Horizontal velocity P gain")
CLIMB_GAIN = Parameter("MPC_Z_VEL_P_ACC", 4.0, "1/s", 0.05, 30.0, "Vertical velocity P gain")
THRUST_MAX = Parameter("MPC_THR_MAX", 1.0, "", 0.05, 1.0, "Highest thrust commanded, as a share of full thrust")
USABLE_THRUST = fixed(
    "SAFE_USABLE_THRUST", 1.0, "", 0.01, 100.0, "Thrust that braking counts on, over the nominal; weak rotors lower it"
)
TILT_MAX = Parameter("MPC_TILTMAX_AIR", 45.0, "deg", 5.0, 89.0, "Largest tilt commanded in flight")
USUAL_TOP_SPEED_M_S = 12.0
XY_SPEED_MAX = Parameter("MPC_XY_VEL_MAX", USUAL_TOP_SPEED_M_S, "m/s", 0.1, 50.0, "Highest horizontal speed")
ATTITUDE_GAINS = (
    Parameter("MC_ROLL_P", 6.5, "1/s", 0.0, 30.0, "Roll attitude gain"),
    Parameter("MC_PITCH_P", 6.5, "1/s", 0.0, 30.0, "Pitch attitude gain"),
)
SAFE_MARGIN = Parameter("SAFE_MARGIN", 0.1, "m", 0.02, 10.0, "Gap kept from obstacles and bounds at rest")
TAKEOFF_HEIGHT = Parameter("MIS_TAKEOFF_ALT", 2.0, "m", 0.5, 500.0, "Height that the `takeoff` service climbs to")
TOLERANCE = fixed("JOB_TOLERANCE", 0.5, "m", 0.05, 100.0, "How far from its goal the vehicle may truly be on arriving")
