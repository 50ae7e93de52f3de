# An 800 mm octorotor with 12-inch propellers. Thrust to weight is 2.54. Every figure is an estimate for its class.
frame: octo_x
mass: 4.5
inertia: [0.16, 0.16, 0.3]
arm_length: 0.4
radius: 0.56
max_thrust: 14.0
thrust_coefficient: 2.2e-5        # 800 rad/s at full thrust
torque_coefficient: 0.02
motor_time_constant: 0.03
drag_linear: [0.55, 0.55, 0.55]
drag_quadratic: [0.1, 0.1, 0.1]

battery_voltage: 25.2             # six cells
battery_capacity: 800000          # 10 Ah
battery_sag: 0.3                  # 3.5 V a cell when empty
power_coefficient: 6.3e-7         # 630 W in a hover

tick_hz: 1000
physics_hz: 250
rate_hz: 250
attitude_hz: 250
position_hz: 50
