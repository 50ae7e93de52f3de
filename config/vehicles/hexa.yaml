# A 550 mm hexarotor with 10-inch propellers. Thrust to weight is 2.55. Every figure is an estimate for its class.
frame: hexa_x
mass: 2.4
inertia: [0.042, 0.042, 0.076]
arm_length: 0.275
radius: 0.42
max_thrust: 10.0
thrust_coefficient: 1.1e-5        # 950 rad/s at full thrust
torque_coefficient: 0.016
motor_time_constant: 0.025
drag_linear: [0.3, 0.3, 0.3]
drag_quadratic: [0.05, 0.05, 0.05]

battery_voltage: 16.8             # four cells
battery_capacity: 320000          # 6 Ah
battery_sag: 0.3                  # 3.5 V a cell when empty
power_coefficient: 2.6e-7         # 330 W in a hover

tick_hz: 1000
physics_hz: 250
rate_hz: 250
attitude_hz: 250
position_hz: 50
