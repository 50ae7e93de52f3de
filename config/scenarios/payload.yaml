# Picks up 300 g off centre in a hover, carries it and drops it. The controllers are told nothing.
vehicle: x500_v2
start: [0, 0, 3]
params: {SIM_PAYLOAD_POS: [0.05, 0.03, -0.1]}
mission:
  - hold: 4
  - goto: [8, 0, 3]
  - hold: 6
events:
  - {at: 1, set: {SIM_PAYLOAD_MASS: 0.3}}
  - {at: 10, set: {SIM_PAYLOAD_MASS: 0}}
