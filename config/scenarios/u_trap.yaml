# A U that opens towards the vehicle, with the goal behind it.
vehicle: x500
start: [0, 0, 2]
goal: [26, 0, 2]
bounds: [[-5, -12, 0], [31, 12, 4.5]]
duration: 60
obstacles:
  - {center: [16, -4, 1], radius: 1.5}
  - {center: [16, -4, 3.5], radius: 1.5}
  - {center: [16, -2, 1], radius: 1.5}
  - {center: [16, -2, 3.5], radius: 1.5}
  - {center: [16, 0, 1], radius: 1.5}
  - {center: [16, 0, 3.5], radius: 1.5}
  - {center: [16, 2, 1], radius: 1.5}
  - {center: [16, 2, 3.5], radius: 1.5}
  - {center: [16, 4, 1], radius: 1.5}
  - {center: [16, 4, 3.5], radius: 1.5}
  - {center: [10, -4, 1], radius: 1.5}
  - {center: [10, -4, 3.5], radius: 1.5}
  - {center: [10, 4, 1], radius: 1.5}
  - {center: [10, 4, 3.5], radius: 1.5}
  - {center: [12, -4, 1], radius: 1.5}
  - {center: [12, -4, 3.5], radius: 1.5}
  - {center: [12, 4, 1], radius: 1.5}
  - {center: [12, 4, 3.5], radius: 1.5}
  - {center: [14, -4, 1], radius: 1.5}
  - {center: [14, -4, 3.5], radius: 1.5}
  - {center: [14, 4, 1], radius: 1.5}
  - {center: [14, 4, 3.5], radius: 1.5}
