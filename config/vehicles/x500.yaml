# A Holybro X500 with 6 N rotors. Thrust to weight is 1.185, so it has little to spare.
mass: 2.064
inertia: [0.034, 0.035, 0.062]
arm_length: 0.24607315985291853   # rotors at ±0.174 m
radius: 0.445                     # around a 0.6 × 0.6 × 0.27 m box
max_thrust: 6.0
thrust_coefficient: 8.54858e-6    # PX4's Gazebo x500
torque_coefficient: 0.016
motor_time_constant: 0.02         # estimate
drag_linear: [0.25, 0.25, 0.25]   # estimate
drag_quadratic: [0.04, 0.04, 0.04]  # estimate
gravity: 9.81

tick_hz: 600
physics_hz: 120
rate_hz: 60
attitude_hz: 60
position_hz: 60

gains: [../gains/x500_cascade.yaml, ../gains/x500_field.yaml]
params: {SAFE_APPROACH_TIME: 0.4}  # in sweeps of `forest`, both quicker and clearer than the default
