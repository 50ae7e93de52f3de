# A plain rclpy node flies the attitude loop. The flight starts it, and ends it.
vehicle: x500
start: [0, 0, 2]
goal: [6, 2, 3]
duration: 20
external:
  attitude_controller: [python3, attitude_node.py]
