# Three spheres beside the straight line, which the bare force field can pass too.
vehicle: x500
start: [0, 0, 4]
goal: [40, 0, 4]
obstacles:
  - {center: [12, 1.5, 4], radius: 1.5}
  - {center: [22, -3.5, 4.5], radius: 1.0}
  - {center: [31, 2.5, 3.5], radius: 1.2}
duration: 40
