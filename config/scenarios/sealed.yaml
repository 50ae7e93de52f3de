# The goal is inside a closed shell, so the outcome is `unreachable` and the exit status 1.
vehicle: x500
start: [0, 0, 5]
goal: [16, 0, 5]
duration: 60
obstacles:
  - {center: [14.04, -1.96, 3.04], radius: 2}
  - {center: [14.04, -1.96, 6.96], radius: 2}
  - {center: [12.6, 0, 5], radius: 2}
  - {center: [14.04, 1.96, 3.04], radius: 2}
  - {center: [14.04, 1.96, 6.96], radius: 2}
  - {center: [16, -3.4, 5], radius: 2}
  - {center: [16, 0, 1.6], radius: 2}
  - {center: [16, 0, 8.4], radius: 2}
  - {center: [16, 3.4, 5], radius: 2}
  - {center: [17.96, -1.96, 3.04], radius: 2}
  - {center: [17.96, -1.96, 6.96], radius: 2}
  - {center: [19.4, 0, 5], radius: 2}
  - {center: [17.96, 1.96, 3.04], radius: 2}
  - {center: [17.96, 1.96, 6.96], radius: 2}
