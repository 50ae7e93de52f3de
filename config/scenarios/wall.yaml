# A wall across the straight line, with a way round one end.
vehicle: x500
start: [0, 0, 2]
goal: [24, 0, 2]
bounds: [[-5, -10, 0], [29, 12, 4.5]]
duration: 60
obstacles:
  - {center: [12, -10, 1], radius: 1.5}
  - {center: [12, -10, 3.5], radius: 1.5}
  - {center: [12, -8, 1], radius: 1.5}
  - {center: [12, -8, 3.5], radius: 1.5}
  - {center: [12, -6, 1], radius: 1.5}
  - {center: [12, -6, 3.5], radius: 1.5}
  - {center: [12, -4, 1], radius: 1.5}
  - {center: [12, -4, 3.5], radius: 1.5}
  - {center: [12, -2, 1], radius: 1.5}
  - {center: [12, -2, 3.5], radius: 1.5}
  - {center: [12, 0, 1], radius: 1.5}
  - {center: [12, 0, 3.5], radius: 1.5}
  - {center: [12, 2, 1], radius: 1.5}
  - {center: [12, 2, 3.5], radius: 1.5}
  - {center: [12, 4, 1], radius: 1.5}
  - {center: [12, 4, 3.5], radius: 1.5}
  - {center: [12, 6, 1], radius: 1.5}
  - {center: [12, 6, 3.5], radius: 1.5}
