# A corridor 2.4 m wide with a bend in it.
vehicle: x500
start: [0, 0, 1.5]
goal: [32, 6, 1.5]
bounds: [[-3, -4, 0], [35, 10, 2.5]]
duration: 60
obstacles:
  - {center: [6, -3.2, 1.5], radius: 2}
  - {center: [6, 3.2, 1.5], radius: 2}
  - {center: [8, -3.2, 1.5], radius: 2}
  - {center: [8, 3.2, 1.5], radius: 2}
  - {center: [10, -3.2, 1.5], radius: 2}
  - {center: [10, 3.2, 1.5], radius: 2}
  - {center: [12, -3.2, 1.5], radius: 2}
  - {center: [12, 3.2, 1.5], radius: 2}
  - {center: [14, -3.7, 1.5], radius: 2}
  - {center: [14, 3.7, 1.5], radius: 2}
  - {center: [16, -2.2, 1.5], radius: 2}
  - {center: [16, 5.2, 1.5], radius: 2}
  - {center: [18, -0.7, 1.5], radius: 2}
  - {center: [18, 6.7, 1.5], radius: 2}
  - {center: [20, 0.8, 1.5], radius: 2}
  - {center: [20, 8.2, 1.5], radius: 2}
  - {center: [22, 2.3, 1.5], radius: 2}
  - {center: [22, 9.7, 1.5], radius: 2}
  - {center: [24, 2.8, 1.5], radius: 2}
  - {center: [24, 9.2, 1.5], radius: 2}
  - {center: [26, 2.8, 1.5], radius: 2}
  - {center: [26, 9.2, 1.5], radius: 2}
  - {center: [28, 2.8, 1.5], radius: 2}
  - {center: [28, 9.2, 1.5], radius: 2}
