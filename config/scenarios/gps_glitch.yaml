# A hover on GPS, barometer and compass. The fix jumps 10 m east for 3 s, and the filter keeps it out.
vehicle: x500_v2
estimator: ekf
start: [0, 0, 5]
wind: {mean: [2, 0, 0], turbulence: 0.5}
duration: 15
faults:
  - {target: gps, kind: wrong, offset: [10, 0, 0], at: 5, for: 3}
