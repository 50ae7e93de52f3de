# Ten seconds of position hold on noisy sensors.
vehicle: x500
start: [0, 0, 2]
duration: 10
