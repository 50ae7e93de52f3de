# A Holybro X500 v2, with the figures of PX4's Gazebo model (PX4-gazebo-models). Thrust to weight is 1.69.
mass: 2.064
inertia: [0.0239, 0.0239, 0.044]  # the body with its four rotors
arm_length: 0.24607315985291853   # rotors at ±0.174 m
radius: 0.445                     # around a 0.6 × 0.6 × 0.27 m box
max_thrust: 8.54858               # at 1,000 rad/s
thrust_coefficient: 8.54858e-6
torque_coefficient: 0.016
motor_time_constant: 0.0125
motor_spin_down_ratio: 2          # 25 ms
rotor_drag_x: 8.06428e-5
rotor_drag_y: 8.06428e-5
drag_linear: [0, 0, 0.25]         # estimate; Gazebo's has only the rotors' drag
drag_quadratic: [0.04, 0.04, 0.04]  # estimate

battery_voltage: 16.8             # estimate: four cells
battery_capacity: 266400          # estimate: 5 Ah
battery_sag: 0.3                  # estimate: 3.5 V a cell when empty
power_coefficient: 1.6e-7         # estimate: 290 W in a hover

# The rates of PX4 in Gazebo.
tick_hz: 1000
physics_hz: 250
rate_hz: 250
attitude_hz: 250
position_hz: 50
