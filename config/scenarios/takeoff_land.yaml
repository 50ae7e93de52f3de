# Takes off, lands elsewhere, and does so again.
vehicle: x500
mission:
  - takeoff: 2
  - goto: [6, 0, 2]
  - land
  - hold: 1
  - takeoff: 1.5
  - hold: 1
  - land
