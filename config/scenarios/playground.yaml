# For steering by hand: send a goal from rviz or Foxglove, or publish cmd_vel. It runs until
# Ctrl-C, and the reset service starts it afresh after a crash. Fly it at speed 1.
vehicle: x500
start: [0, 0, 2]
forest: {count: 40, radius: [0.5, 1.5], region: [[-18, -18, 0], [18, 18, 5]]}
bounds: [[-20, -20, 0], [20, 20, 8]]
wind: {mean: [1, 0, 0], turbulence: 0.3}
open_ended: true
duration: 86400
