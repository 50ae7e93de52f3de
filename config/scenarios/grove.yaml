# Four spheres drawn near the straight line: sparse enough for the bare field, which is calibrated here.
vehicle: x500
start: [0, 0, 4]
goal: [50, 0, 4]
forest: {count: 4, radius: [0.5, 1.5], region: [[8, -4, 2], [42, 4, 6]]}
wind: {mean: [0, 1, 0], turbulence: 0.5}
seed: 1
