# A 5-inch racing quadrotor. Thrust to weight is 7. Every figure is an estimate for its class.
mass: 0.65
inertia: [0.002, 0.0022, 0.0037]
arm_length: 0.113
radius: 0.2
max_thrust: 11.16
thrust_coefficient: 1.24e-6       # 3,000 rad/s at full thrust
torque_coefficient: 0.012
motor_time_constant: 0.025
drag_linear: [0.2, 0.2, 0.3]
drag_quadratic: [0.01, 0.01, 0.02]
rotor_damping: [0, 0, 1.0e-6]     # the rotors' drag against a spin

battery_voltage: 25.2             # six cells
battery_capacity: 104000          # 1.3 Ah
battery_sag: 0.3                  # 3.5 V a cell when empty
power_coefficient: 2.4e-8         # 140 W in a hover

tick_hz: 1000
physics_hz: 1000
rate_hz: 1000
attitude_hz: 250
position_hz: 50

# It flies on three rotors. It hovers at 14 % of its thrust, under PX4's threshold for finding a failed motor.
params: {CA_FAILURE_MODE: 1, FD_ACT_MOT_THR: 0.05}
