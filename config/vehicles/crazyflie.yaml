# Made by `flightgraph identify`. docs/identification.md explains `identified`, which no flight reads.
name: crazyflie
mass: 0.027
inertia: [2.5722e-05, 2.3333e-05, 4.1549e-05]
arm_length: 0.046
max_thrust: 0.092716
thrust_coefficient: 2.2992e-08
torque_coefficient: 0.0078326
motor_time_constant: 0.037075
drag_linear: [0.0097342, 0.011145, 0.0026965]
drag_quadratic: [0.001155, 0.0, 0.0]
flapping_roll: 5.7569e-08
flapping_pitch: 6.4501e-08
flapping_saturation: 0.10478
thrust_gain_front_right: 1.0216
thrust_gain_rear_left: 1.0141
thrust_gain_front_left: 0.93853
thrust_gain_rear_right: 1.0257
identified:
  credit: 'S. I. Ullah and J. Baca, "NanoBench: A Multi-Task Benchmark Dataset for Nano-Quadrotor System Identification, Control,
    and State Estimation", arXiv:2603.09908, 2026'
  fitted_on:
    f0bce3c58b0ca: B10_lissajous_fast_rep1.csv.gz
    f6ba738cb9394: B2_circle_fast_rep1.csv.gz
    fe7bf73aa50f2: B2_circle_fast_rep3.csv.gz
    f7c272c16d2d6: B3_figure8_medium_rep1.csv.gz
    f9322b836b6c3: B5_helix_fast_mell_rep1.csv.gz
    f8bdf3a493534: B5_helix_fast_rep1.csv.gz
    f6f29e040af04: B7_oval_fast_rep2.csv.gz
    f17fa86d439ea: B8_star_fast_rep1.csv.gz
    f12e12335efbc: B9_trefoil_fast_rep14.csv.gz
    f039e752d5ea8: B9_trefoil_fast_rep4.csv.gz
  not_identified:
    mass, arm_length: given; forces scale with the mass, and inertia with both
    torque_coefficient, inertia.z: only their ratio; inertia.z is near 0.85 of the other two together
    drag_linear.z, drag_quadratic.y, drag_quadratic.z: within 2 σ of zero, or of another drag term taking its place
    thrust_coefficient: no rotor speeds, so only its product with the squared command_curve
    optional terms other than flapping and thrust gains: they need rotor speeds, as does any prediction of attitude
    max_thrust: from the command curve at full throttle
    ground_effect_radius, the battery, wind: never fitted; flight near the ground is left out
    a model that predicts its own flights: 'Worse than no model at all in: angular acceleration, attitude after 250 ms. 91%
      of the squared angular error is steady through each flight: the vehicle''s balance in them is not the file''s, as when
      a battery moves or a motor is changed.'
  rig:
    imu_position: [-0.0012303, 0.004509, -0.0022823]
    accel_bias: [0.021788, 0.024553, 0.0]
    accel_delay: 0.011594
    command_delay: 0.011992
    command_curve: [0.0, 2008.1, 0.0]
    command_voltage: 3.4631
  sigma:
    thrust_coefficient: 4.83e-11
    torque_coefficient: 0.00134
    inertia.x: 9.02e-07
    inertia.y: 8.44e-07
    inertia.z: 7.0e-06
    drag_linear.x: 0.000349
    drag_linear.y: 0.000477
    drag_linear.z: 0.00275
    drag_quadratic.x: 0.00037
    drag_quadratic.y: 0.000558
    drag_quadratic.z: 0.00448
    motor_time_constant: 0.00222
    flapping_roll: 2.9e-09
    flapping_pitch: 4.87e-09
    flapping_saturation: 0.184
    thrust_gain_front_right: 0.00533
    thrust_gain_rear_left: 0.00255
    thrust_gain_front_left: 0.00513
    thrust_gain_rear_right: 0.00531
  correlation:
  - []
  - [-0.056]
  - [0.282, -0.188]
  - [0.093, -0.095, 0.559]
  - [-0.044, 0.946, -0.137, -0.022]
  - [-0.043, 0.007, 0.134, 0.058, 0.002]
  - [0.017, -0.009, 0.084, -0.009, -0.031, 0.158]
  - [0.286, -0.031, 0.016, 0.015, -0.021, -0.066, 0.079]
  - [0.076, 0.007, -0.116, -0.075, 0.021, -0.923, -0.188, 0.044]
  - [0.012, 0.001, -0.079, -0.024, 0.025, -0.13, -0.925, -0.06, 0.149]
  - [-0.281, 0.025, -0.064, -0.02, 0.002, 0.067, -0.053, -0.861, -0.049, 0.037]
  - [-0.142, 0.099, -0.713, -0.573, 0.027, -0.109, -0.058, 0.11, 0.088, 0.084, -0.013]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.094]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.306, 0.13]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.01, 0.05, -0.047]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.035, -0.03, 0.005, 0.145]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.005, -0.009, 0.104, -0.236, -0.92]
  - [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.011, -0.026, -0.056, -0.845, 0.263, -0.288]
