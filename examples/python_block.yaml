# Flies through the rising air of a block in one Python file.
vehicle: x500
start: [0, 0, 3]
goal: [10, 0, 3]
duration: 20
blocks:
  thermal:
    file: thermal.py
    topics: {truth: ground_truth/odom}   # a port that is not listed takes the topic of its own name
params: {THERMAL_SPEED: 3.0}
