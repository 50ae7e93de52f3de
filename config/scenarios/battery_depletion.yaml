# A hover that all but empties a tiny battery. With 30 % of the thrust gone, the rotors must turn 1/√0.7 as fast.
vehicle: rp1
jitter: 0.0005
params: {power_coefficient: 8.0e-9, battery_capacity: 1775, battery_sag: 0.3}
start: [0, 0, 3]
duration: 10
criteria:
  battery_used: {min: 0.98}
  rotor_speed_ratio: {min: 1.16, max: 1.2}
  tracking_max_m: {max: 0.25}
