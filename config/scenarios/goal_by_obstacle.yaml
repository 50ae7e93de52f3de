# The goal is 0.6 m behind a large sphere, which repels the bare field from it.
vehicle: x500
start: [0, 0, 3]
goal: [22.6, 0, 3]
duration: 60
obstacles:
  - {center: [20, 0, 3], radius: 2}
  - {center: [22.5, 3, 3], radius: 1.5}
  - {center: [22.5, -3, 3], radius: 1.5}
