# A hexarotor loses a rotor in a hover. It finds that out, holds its place on the other five, and lands.
vehicle: hexa
start: [0, 0, 4]
mission:
  - hold: 8
  - land
faults:
  - {target: rotor_0, kind: off, at: 2}
