# Flies on the estimator in my_estimator.py, in place of the Kalman filter.
vehicle: x500_v2
estimator: ekf
sensors: [mocap]
blocks: {estimator: my_estimator.py}
start: [0, 0, 2]
goal: [8, 3, 3]
