# A rotor stops in a high hover. The vehicle must spin and fall, and the plant must stay valid.
vehicle: rp1
jitter: 0.0005
params: {power_coefficient: 8.0e-9}
start: [0, 0, 100]
duration: 3
expect: fell
faults:
  - {target: rotor_0, kind: off, at: 1}
criteria:
  max_yaw_rate_deg_s: {min: 200}
  height_lost_m: {min: 1}
