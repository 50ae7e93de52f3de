format: 1
name: released
seed: 0
duration: 0.3
events:
- at: 0.05
  vehicle: chaser
  set: {MC_ROLL_P: 5}
- {at: 0.1, vehicle: chaser, console: do conf.store(1)}
fleet:
  boat:
    vehicle:
      name: solar_boat
      kind: boat
      mass: 200.0
      inertia: [25.0, 520.0, 530.0]
      length: 7.9
      beam: 1.1
      keel_depth: 0.194
      waterplane_area: 5.0
      hull_flare: 0.08
      hull_drag: 0.015
      front_arm: 1.15
      rear_arm: 3.44
      front_offset: 0.5
      foil_depth: 0.66
      front_area: 0.032
      rear_area: 0.024
      chord: 0.064
      front_lift_slope: 4.7
      rear_lift_slope: 4.4
      zero_lift_angle: -4.0
      stall_angle: 16.0
      foil_drag: 0.012
      ventilation_depth: 0.1
      strut_chord: 0.1
      rudder_travel: 10.0
      max_thrust: 900.0
      servo_time_constant: 0.05
      front_servo_rate: 120.0
      rear_servo_rate: 33.0
      front_angles: [-7.5, 1.0, 9.5]
      rear_angles: [-3.0, 3.0, 9.0]
      left_pulses: [1435.0, 1582.0, 1730.0]
      right_pulses: [1540.0, 1420.0, 1300.0]
      rear_pulses: [2000.0, 1500.0, 1000.0]
      sonar_place: [3.8, 0.23, 0.175]
      water_density: 1000.0
      gravity: 9.80665
      tick_hz: 600
      physics_hz: 100
      position_hz: 50
      sonar_hz: 8
    start: [0.0, 0.0, 0.0]
    guidance: route
    blocks: {}
    external: {}
    sampled: []
    faults:
    - {target: height_left, kind: stuck, at: 0.1}
    sea: {wave_height: 0.15, period: 1.5, direction_deg: 180.0}
    params: {SIM_SEA_TURN: 0.0, HELM_SPEED: 8.0, HELM_ACCEL: 1.0, HELM_HEADING: 0.0, HELM_TURN_AT: 0.0, HELM_TURN_RATE: 8.0,
      HELM_ENABLE: 1, IMU_GYRO_NOISE: 0.00017, IMU_GYRO_BIAS: 0.001, IMU_GYRO_WALK: 2.0e-05, IMU_GYRO_RANGE: 34.9, IMU_ACCEL_NOISE: 0.002,
      IMU_ACCEL_BIAS: 0.02, IMU_ACCEL_WALK: 0.0003, IMU_ACCEL_RANGE: 156.9, IMU_BITS: 16, IMU_FILTER_DELAY: 0.001, IMU_LATENCY: 0.001,
      AHRS_NOISE: 0.03, AHRS_BIAS: 0.1, SONAR_NOISE: 0.01, SONAR_DROPOUT: 0.02, SONAR_DELAY: 0.125, RNGFND1_MIN_CM: 40.0,
      RNGFND1_MAX_CM: 150.0, RNGFND1_POS_X: 3.8, RNGFND1_POS_Y: -0.23, RNGFND1_POS_Z: -0.175, RNGFND2_MIN_CM: 40.0, RNGFND2_MAX_CM: 150.0,
      RNGFND2_POS_X: 3.8, RNGFND2_POS_Y: 0.23, RNGFND2_POS_Z: -0.175, FOIL_RNG_DELAY: 0.14, FOIL_RNG_STALE: 0.5, FOIL_KF_ACCEL: 0.002,
      FOIL_KF_BIAS: 0.0003, FOIL_KF_RANGE: 0.1, FOIL_HGT_SOURCE: 0, FOIL_HGT_TARGET: 0.3, FOIL_HGT_P: 7.0, FOIL_HGT_I: 2.2,
      FOIL_HGT_D: 2.0, FOIL_PTCH_MAX: 3.0, FOIL_PTCH_MIN: -3.0, FOIL_SEA_START: 0.055, FOIL_SEA_GAIN: 30.0, FOIL_SEA_MAX: 0.2,
      FOIL_SEA_TKOFF: 0.12, FOIL_SEA_CREST: 0.03, FOIL_BANK_MAX: 0.0, FOIL_BANK_START: 0.1, FOIL_BANK_RATE: 5.0, SCALING_SPEED: 8.0,
      PTCH2SRV_TCONST: 0.5, PTCH_RATE_FF: 2.0, PTCH_RATE_P: 6.0, PTCH_RATE_I: 3.0, PTCH_RATE_D: 0.13, PTCH_RATE_IMAX: 0.666,
      RLL2SRV_TCONST: 0.2, RLL_RATE_FF: 1.5, RLL_RATE_P: 1.5, RLL_RATE_I: 2.0, RLL_RATE_D: 0.04, RLL_RATE_IMAX: 0.666, MIXING_GAIN: 0.5,
      FOIL_REAR_GAIN: 0.3, FOIL_FRONT_DAMP: 1.9, FOIL_REAR_DAMP: 1.8, FOIL_DAMP_LEAD: 0.045, FOIL_FRONT_TRIM: 0.45, FOIL_REAR_TRIM: 0.0,
      FOIL_FRONT_SCHED: 1.03, FOIL_REAR_SCHED: 1.38, FOIL_SEA_TRIM: 0.4, FOIL_SEA_SINK: 1.5, FOIL_FADE: 1.0, SERVO1_MIN: 1435,
      SERVO1_TRIM: 1582, SERVO1_MAX: 1730, SERVO1_REVERSED: 0, SERVO2_MIN: 1300, SERVO2_TRIM: 1420, SERVO2_MAX: 1540, SERVO2_REVERSED: 1,
      SERVO3_MIN: 1000, SERVO3_TRIM: 1500, SERVO3_MAX: 2000, SERVO3_REVERSED: 0, CAN_REAR_LITTLE: 0, SIM_REAR_SWAPPED: 0,
      CMD_TIMEOUT: 0.5}
  chaser:
    vehicle:
      name: x500
      kind: quadrotor
      mass: 2.064
      inertia: [0.034, 0.035, 0.062]
      arm_length: 0.24607315985291853
      radius: 0.445
      max_thrust: 6.0
      thrust_coefficient: 8.54858e-06
      torque_coefficient: 0.016
      motor_time_constant: 0.02
      drag_linear: [0.25, 0.25, 0.25]
      drag_quadratic: [0.04, 0.04, 0.04]
      gravity: 9.81
      battery_capacity: 100000.0
      battery_sag: 0.0
      battery_voltage: 16.8
      power_coefficient: 0.0
      tick_hz: 600
      physics_hz: 120
      imu_hz: 60
      esc_hz: 60
      rate_hz: 60
      attitude_hz: 60
      position_hz: 60
      rotor_drag_x: 0.0
      rotor_drag_y: 0.0
      flapping_roll: 0.0
      flapping_pitch: 0.0
      rotor_damping: [0.0, 0.0, 0.0]
      flapping_saturation: 0.0
      advancing_blade: 0.0
      inflow_loss: 0.0
      edgewise_lift: 0.0
      ground_effect_radius: 0.0
      motor_spin_down_ratio: 1.0
      rotor_inertia: 0.0
      inertia_coupling: [0.0, 0.0, 0.0]
      thrust_gain_front_right: 1.0
      thrust_gain_rear_left: 1.0
      thrust_gain_front_left: 1.0
      thrust_gain_rear_right: 1.0
      torque_gain_front_right: [1.0, 1.0, 1.0]
      torque_gain_rear_left: [1.0, 1.0, 1.0]
      torque_gain_front_left: [1.0, 1.0, 1.0]
      torque_gain_rear_right: [1.0, 1.0, 1.0]
    start: [0.0, 8.0, 3.0]
    guidance: route
    blocks: {}
    external: {}
    sampled: []
    faults: []
    rules:
      lines: [behavior add when.lead.found() nav.follow(on)]
      plugins: []
      stored: {}
    follow:
      lead: boat
      sysid: 1
      link:
        rate: 5.0
        latency: 0.1
        stated: true
        jitter: 0.0
        loss: 0.1
        noise: 0.0
        velocity_noise: 0.0
        heading_noise: 0.0
        altitude_bias: 0.0
        velocity: true
        heading: true
        outages: []
        jumps: []
    params: {SIM_MASS_SCALE: 1.0, SIM_INERTIA_SCALE: 1.0, WIND_LENGTH_XY: 44.0, WIND_LENGTH_Z: 6.0, WIND_AIRSPEED: 5.0, IMU_GYRO_NOISE: 0.00017,
      IMU_GYRO_BIAS: 0.001, IMU_GYRO_WALK: 2.0e-05, IMU_GYRO_RANGE: 34.9, IMU_ACCEL_NOISE: 0.002, IMU_ACCEL_BIAS: 0.02, IMU_ACCEL_WALK: 0.0003,
      IMU_ACCEL_RANGE: 156.9, IMU_BITS: 16, IMU_FILTER_DELAY: 0.001, IMU_LATENCY: 0.001, STATE_NOISY: 1, STATE_POS_NOISE: 0.01,
      STATE_POS_BIAS: 0.01, STATE_VEL_NOISE: 0.02, STATE_VEL_BIAS: 0.005, STATE_ATT_NOISE: 0.001, STATE_ATT_BIAS: 0.002, ROUTE_CLEARANCE: 1.4,
      ROUTE_LOOKAHEAD: 4.2, SAFE_MARGIN: 0.1, Q_goal: -2.9955, F_goal_const: 1.6089, F_sat: 0.030261, F_fac_squash: 1.6512,
      Q_vertical_obs: 0.19377, eps_goal: 0.5, eps_obs: 0.3, K_damping: 0.0, v_ideal: 5.0, d_slow: 4.0, ROUTE_REPULSION: 0.05,
      MPC_XY_P: 0.7660064712226687, MPC_Z_P: 1.1904761904761905, MPC_XY_VEL_MAX: 12.0, MPC_Z_VEL_MAX_UP: 3.0, MPC_Z_VEL_MAX_DN: 1.0112233553565726,
      MPC_TKO_SPEED: 1.5, MPC_LAND_SPEED: 0.7, MPC_ACC_HOR: 3.0, MODE_BLEND_TIME: 0.2, SAFE_SPEED_MARGIN: 0.06, SAFE_BRAKE_SHARE: 0.55,
      SAFE_APPROACH_TIME: 0.5, MPC_XY_VEL_P_ACC: 2.8966, MPC_Z_VEL_P_ACC: 5.4844, MC_ROLL_P: 4.7364, MC_PITCH_P: 4.5294, MPC_THR_MAX: 1.0,
      MPC_TILTMAX_AIR: 27.92536191371262, MPC_XY_VEL_I_ACC: 1.4706, MPC_XY_VEL_D_ACC: 0.0, MPC_Y_VEL_P_SCALE: 1.0811, MPC_Y_VEL_I_SCALE: 0.7692307692307692,
      MPC_Y_VEL_D_SCALE: 0.79165, MPC_Z_VEL_I_ACC: 2.5747, MPC_Z_VEL_D_ACC: 0.0053424, MPC_VELD_LP: 5.0, MPC_THR_HOVER: 0.84366,
      MPC_THR_MIN: 0.210915, MPC_THR_XY_MARG: 0.21475113202029927, MPC_ACC_DECOUPLE: 1, MPC_YAWRAUTO_MAX: 28.190154623453164,
      MC_YAW_P: 0.394, MC_YAW_WEIGHT: 0.4, MC_ROLLRATE_MAX: 220.0, MC_PITCHRATE_MAX: 220.0, MC_YAWRATE_MAX: 200.0, MC_ROLLRATE_P: 0.24286,
      MC_ROLLRATE_I: 0.069088, MC_ROLLRATE_D: 0.0012292, MC_ROLLRATE_FF: 0.0081637, MC_ROLLRATE_K: 1.0, MC_RR_INT_LIM: 0.3,
      MC_PITCHRATE_P: 0.26895, MC_PITCHRATE_I: 0.082498, MC_PITCHRATE_D: 0.0064695, MC_PITCHRATE_FF: 0.0, MC_PITCHRATE_K: 1.0,
      MC_PR_INT_LIM: 0.3, MC_YAWRATE_P: 0.65538, MC_YAWRATE_I: 0.030947, MC_YAWRATE_D: 0.0027901, MC_YAWRATE_FF: 0.0056233,
      MC_YAWRATE_K: 1.0, MC_YR_INT_LIM: 0.3, IMU_DGYRO_CUTOFF: 20.0, MC_YAW_TQ_CUTOFF: 2.0, MC_AIRMODE: 0, MC_YAW_MARGIN: 0.0,
      ESC_STEPS: 2000, ESC_LATENCY: 0.001, ESC_TIMEOUT: 0.5, FOLL_ENABLE: 1, FOLL_SYSID: 0, FOLL_OFS_TYPE: 0, FOLL_OFS_X: 0.0,
      FOLL_OFS_Y: 0.0, FOLL_OFS_Z: 0.0, FOLL_ALT_MIN: 2.0, FOLL_DIST_MIN: 2.0, FOLL_DIST_MAX: 100.0, FOLL_YAW_BEHAVE: 1, FOLL_POS_P: 0.1,
      FOLL_ALT_TYPE: 1, FOLL_ACCEL_NE: 0.0, FOLL_JERK_NE: 0.0, FOLL_ACCEL_D: 0.0, FOLL_JERK_D: 0.0, FOLL_ACCEL_H: 0.0, FOLL_JERK_H: 0.0,
      FOLL_TIMEOUT: 3.0, FOLL_LOST_ACTION: 0, FOLL_LOST_DELAY: 5.0, FOLL_LATENCY: 0.0, FOLL_OPTIONS: 0, GIMBAL_RATE_MAX: 180.0,
      CAL.level.roll: 0.0, CAL.level.nick: 0.0, CTRL.use.compass: 1, STATE_AIDING_TIME: 2.0, RC.ch.yaw: -1, RC.ch.throttle: 2,
      RC.ch.roll: -3, RC.ch.nick: 4, RC.ch.pot0: 8, RC.ch.pot1: 7, RC.ch.pot2: 6, RC.ch.pot3: 5, RC.ch.pot4: 9, RC.ch.pot5: 10,
      RC.ch.pot6: 11, RC.ch.pot7: 12, RC.trim.roll: 0.0, RC.trim.nick: 0.0, RC.trim.yaw: 0.0, rc.fact.roll: 100, rc.fact.nick: 100,
      rc.fact.yaw: 100, RC.hover: 0.0, HW.HAL: 0, CTRL.controller: 0, P.z: 200, I.z: 20, CTRL.max.tilt: 25.0, CTRL.max.rate: 120.0,
      CTRL.max.yaw.rate: 60.0, NAV.speed: 4.0, CTRL.spinup.time: 1.0, CTRL.auto.arm: 1, CTRL.idle.timeout: 10.0, use_pt1_comp: 0,
      pt1.speedup: 2.0, bat.minimum: 0.0, GPS.origin.lat: 47.397742, GPS.origin.lon: 8.545594, SIM_GPS_DRIFT: 0.2, SIM_GPS_DRIFT_TIME: 60.0,
      SIM_GPS_VEL_NOISE: 0.05, SIM_BARO_NOISE: 1.0, SIM_MAG_NOISE: 2.0e-07, SIM_THRUST_CURVE: 0.0, CMD_TIMEOUT: 0.5}
  tracker:
    vehicle:
      name: cinerat
      kind: quadrotor
      mass: 0.428
      inertia: [0.0006412, 0.00079602, 0.00094384]
      arm_length: 0.078118
      radius: 0.14139358000000002
      max_thrust: 4.6538
      thrust_coefficient: 2.6254e-07
      torque_coefficient: 0.013398
      motor_time_constant: 0.023316
      drag_linear: [0.022317, 0.0, 0.055963]
      drag_quadratic: [0.00086124, 0.0, 0.020468]
      gravity: 9.80665
      battery_capacity: 100000.0
      battery_sag: 0.0
      battery_voltage: 16.8
      power_coefficient: 0.0
      tick_hz: 600
      physics_hz: 200
      imu_hz: 200
      esc_hz: 200
      rate_hz: 200
      attitude_hz: 100
      position_hz: 50
      rotor_drag_x: 1.0257e-05
      rotor_drag_y: 1.9723e-05
      flapping_roll: 4.7935e-07
      flapping_pitch: 1.1078e-06
      rotor_damping: [1.6331e-07, 0.0, 4.6371e-08]
      flapping_saturation: 0.20985
      advancing_blade: 1.2412e-06
      inflow_loss: 0.0
      edgewise_lift: 0.0036459
      ground_effect_radius: 0.0
      motor_spin_down_ratio: 1.0
      rotor_inertia: 8.8037e-07
      inertia_coupling: [0.0, 0.081252, 0.011069]
      thrust_gain_front_right: 1.0186
      thrust_gain_rear_left: 1.0507
      thrust_gain_front_left: 0.89687
      thrust_gain_rear_right: 1.0338
      torque_gain_front_right: [1.1496, 0.82371, 0.98693]
      torque_gain_rear_left: [1.1496, 0.82371, 0.94444]
      torque_gain_front_left: [1.1496, 0.82371, 1.2206]
      torque_gain_rear_right: [1.1496, 0.82371, 0.84805]
    start: [0.0, -8.0, 3.0]
    guidance: route
    blocks: {}
    external: {}
    sampled: []
    faults: []
    trajectory:
    - attitude_deg: [2, 0, 0]
      for: 0.3
    params: {SIM_MASS_SCALE: 1.0, SIM_INERTIA_SCALE: 1.0, WIND_LENGTH_XY: 44.0, WIND_LENGTH_Z: 6.0, WIND_AIRSPEED: 5.0, IMU_GYRO_NOISE: 0.00017,
      IMU_GYRO_BIAS: 0.001, IMU_GYRO_WALK: 2.0e-05, IMU_GYRO_RANGE: 34.9, IMU_ACCEL_NOISE: 0.002, IMU_ACCEL_BIAS: 0.02, IMU_ACCEL_WALK: 0.0003,
      IMU_ACCEL_RANGE: 156.9, IMU_BITS: 16, IMU_FILTER_DELAY: 0.001, IMU_LATENCY: 0.001, STATE_NOISY: 1, STATE_POS_NOISE: 0.01,
      STATE_POS_BIAS: 0.01, STATE_VEL_NOISE: 0.02, STATE_VEL_BIAS: 0.005, STATE_ATT_NOISE: 0.001, STATE_ATT_BIAS: 0.002, ROUTE_CLEARANCE: 1.4,
      ROUTE_LOOKAHEAD: 4.2, SAFE_MARGIN: 0.1, Q_goal: -1.0, F_goal_const: 1.0, F_sat: 0.1, F_fac_squash: 1.5, Q_vertical_obs: 1.0,
      eps_goal: 0.5, eps_obs: 0.3, K_damping: 0.0, v_ideal: 5.0, d_slow: 4.0, ROUTE_REPULSION: 0.05, MPC_XY_P: 0.832923934561018,
      MPC_Z_P: 1.1705763918153298, MPC_XY_VEL_MAX: 12.0, MPC_Z_VEL_MAX_UP: 3.0, MPC_Z_VEL_MAX_DN: 1.5, MPC_TKO_SPEED: 1.5,
      MPC_LAND_SPEED: 0.7, MPC_ACC_HOR: 3.0, MODE_BLEND_TIME: 0.2, SAFE_SPEED_MARGIN: 0.06, SAFE_BRAKE_SHARE: 0.55, SAFE_APPROACH_TIME: 0.5,
      MPC_XY_VEL_P_ACC: 2.3321870167708503, MPC_Z_VEL_P_ACC: 4.097017371353655, MC_ROLL_P: 5.597248840250041, MC_PITCH_P: 5.597248840250041,
      MPC_THR_MAX: 1.0, MPC_TILTMAX_AIR: 45.0, MPC_XY_VEL_I_ACC: 0.906516046865753, MPC_XY_VEL_D_ACC: 0.2, MPC_Y_VEL_P_SCALE: 1.0,
      MPC_Y_VEL_I_SCALE: 1.0, MPC_Y_VEL_D_SCALE: 1.0, MPC_Z_VEL_I_ACC: 2.098193917646701, MPC_Z_VEL_D_ACC: 0.0, MPC_VELD_LP: 5.0,
      MPC_THR_HOVER: 0.2254741394129528, MPC_THR_MIN: 0.0563685348532382, MPC_THR_XY_MARG: 0.3, MPC_ACC_DECOUPLE: 1, MPC_YAWRAUTO_MAX: 90.0,
      MC_YAW_P: 1.5376079785028118, MC_YAW_WEIGHT: 0.4, MC_ROLLRATE_MAX: 220.0, MC_PITCHRATE_MAX: 220.0, MC_YAWRATE_MAX: 200.0,
      MC_ROLLRATE_P: 0.021639937076441646, MC_ROLLRATE_I: 0.018774237469150513, MC_ROLLRATE_D: 0.00030273406372458803, MC_ROLLRATE_FF: 0.0,
      MC_ROLLRATE_K: 1.0, MC_RR_INT_LIM: 0.3, MC_PITCHRATE_P: 0.02686497615656438, MC_PITCHRATE_I: 0.02330734327852962, MC_PITCHRATE_D: 0.00037583027043987304,
      MC_PITCHRATE_FF: 0.0, MC_PITCHRATE_K: 1.0, MC_PR_INT_LIM: 0.3, MC_YAWRATE_P: 0.034913032524001596, MC_YAWRATE_I: 0.008052383604394952,
      MC_YAWRATE_D: 0.0, MC_YAWRATE_FF: 0.0, MC_YAWRATE_K: 1.0, MC_YR_INT_LIM: 0.3, IMU_DGYRO_CUTOFF: 20.0, MC_YAW_TQ_CUTOFF: 2.0,
      MC_AIRMODE: 0, MC_YAW_MARGIN: 0.15, ESC_STEPS: 2000, ESC_LATENCY: 0.001, ESC_TIMEOUT: 0.5, FOLL_ENABLE: 1, FOLL_SYSID: 0,
      FOLL_OFS_TYPE: 0, FOLL_OFS_X: 0.0, FOLL_OFS_Y: 0.0, FOLL_OFS_Z: 0.0, FOLL_ALT_MIN: 2.0, FOLL_DIST_MIN: 2.0, FOLL_DIST_MAX: 100.0,
      FOLL_YAW_BEHAVE: 1, FOLL_POS_P: 0.1, FOLL_ALT_TYPE: 1, FOLL_ACCEL_NE: 0.0, FOLL_JERK_NE: 0.0, FOLL_ACCEL_D: 0.0, FOLL_JERK_D: 0.0,
      FOLL_ACCEL_H: 0.0, FOLL_JERK_H: 0.0, FOLL_TIMEOUT: 3.0, FOLL_LOST_ACTION: 0, FOLL_LOST_DELAY: 5.0, FOLL_LATENCY: 0.0,
      FOLL_OPTIONS: 0, GIMBAL_RATE_MAX: 180.0, CAL.level.roll: 0.0, CAL.level.nick: 0.0, CTRL.use.compass: 1, STATE_AIDING_TIME: 2.0,
      RC.ch.yaw: -1, RC.ch.throttle: 2, RC.ch.roll: -3, RC.ch.nick: 4, RC.ch.pot0: 8, RC.ch.pot1: 7, RC.ch.pot2: 6, RC.ch.pot3: 5,
      RC.ch.pot4: 9, RC.ch.pot5: 10, RC.ch.pot6: 11, RC.ch.pot7: 12, RC.trim.roll: 0.0, RC.trim.nick: 0.0, RC.trim.yaw: 0.0,
      rc.fact.roll: 100, rc.fact.nick: 100, rc.fact.yaw: 100, RC.hover: 0.0, HW.HAL: 0, CTRL.controller: 0, P.z: 200, I.z: 20,
      CTRL.max.tilt: 25.0, CTRL.max.rate: 120.0, CTRL.max.yaw.rate: 60.0, NAV.speed: 4.0, CTRL.spinup.time: 1.0, CTRL.auto.arm: 1,
      CTRL.idle.timeout: 10.0, use_pt1_comp: 0, pt1.speedup: 2.0, bat.minimum: 0.0, GPS.origin.lat: 47.397742, GPS.origin.lon: 8.545594,
      SIM_GPS_DRIFT: 0.2, SIM_GPS_DRIFT_TIME: 60.0, SIM_GPS_VEL_NOISE: 0.05, SIM_BARO_NOISE: 1.0, SIM_MAG_NOISE: 2.0e-07,
      SIM_THRUST_CURVE: 0.0, CMD_TIMEOUT: 0.5}
obstacles:
- center: [30.0, 4.8, 3.0]
  radius: 1.5
  charge: 1.0
