# A block of your own that is a kernel, and so runs as native code.
vehicle: x500
start: [0, 0, 4]
goal: [15, 0, 4]
blocks:
  tracker:
    file: tracker.py
    topics: {truth: ground_truth/odom}
