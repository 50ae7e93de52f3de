# The only way through a wall is 1.4 m wide, off the straight line. The x500 is 0.89 m across.
vehicle: x500
start: [0, 0, 2]
goal: [24, 0, 2]
bounds: [[-5, -6, 0], [29, 6, 4]]
duration: 60
obstacles:
  - {center: [12, -0.2, 0.5], radius: 1.5}
  - {center: [12, -0.2, 2], radius: 1.5}
  - {center: [12, -0.2, 3.5], radius: 1.5}
  - {center: [12, -2.2, 0.5], radius: 1.5}
  - {center: [12, -2.2, 2], radius: 1.5}
  - {center: [12, -2.2, 3.5], radius: 1.5}
  - {center: [12, -4.2, 0.5], radius: 1.5}
  - {center: [12, -4.2, 2], radius: 1.5}
  - {center: [12, -4.2, 3.5], radius: 1.5}
  - {center: [12, -6.2, 0.5], radius: 1.5}
  - {center: [12, -6.2, 2], radius: 1.5}
  - {center: [12, -6.2, 3.5], radius: 1.5}
  - {center: [12, 4.2, 0.5], radius: 1.5}
  - {center: [12, 4.2, 2], radius: 1.5}
  - {center: [12, 4.2, 3.5], radius: 1.5}
  - {center: [12, 6.2, 0.5], radius: 1.5}
  - {center: [12, 6.2, 2], radius: 1.5}
  - {center: [12, 6.2, 3.5], radius: 1.5}
