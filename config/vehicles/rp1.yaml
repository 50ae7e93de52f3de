# RP-1, a racing quadrotor, with the figures of branes-ai/racing-drone. Its mass follows the
# A2RL 2025 drone; inertia, arm, rotor and drag values are that project's estimates.
mass: 0.966
inertia: [0.003, 0.003, 0.005]
arm_length: 0.11
radius: 0.18                      # estimate: the arm and a 5-inch propeller
max_thrust: 12.0
thrust_coefficient: 8.9e-7
torque_coefficient: 0.016
motor_time_constant: 0.02
drag_linear: [0.30, 0.30, 0.50]
drag_quadratic: [0.030, 0.030, 0.050]
battery_voltage: 25.2             # estimate: six cells

tick_hz: 2000
physics_hz: 2000
rate_hz: 1000
attitude_hz: 250
position_hz: 50

gains: [../gains/rp1_cascade.yaml, ../gains/rp1_field.yaml]
