# The forest, flown on the Kalman filter with motion capture. `--set sensors=[gps,barometer,magnetometer]` is outdoors.
vehicle: x500_v2
estimator: ekf
sensors: [mocap]
start: [0, 0, 4]
goal: [50, 0, 4]
forest: {count: 120, radius: [0.5, 1.5], region: [[5, -12, 0], [45, 12, 9]]}
bounds: [[-5, -12, 0], [55, 12, 9]]
wind: {mean: [0, 3, 0], turbulence: 1.0}
duration: 60
seed: 1
