"""Flies a square and lands, in plain rclpy. Start a flight beside it:

flightgraph fly hover --speed 1 --set open_ended=true --set duration=600
"""

import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import Path
from std_srvs.srv import Trigger

CORNERS = [(4.0, 0.0), (4.0, 4.0), (0.0, 4.0), (0.0, 0.0)]

rclpy.init()
node, heard = rclpy.create_node("offboard"), []
node.create_subscription(GoalStatusArray, "goal_status", lambda x: heard.append(x.status_list[-1].status), 10)
paths, land = node.create_publisher(Path, "cmd_path", 10), node.create_client(Trigger, "land")
land.wait_for_service()
path = Path(poses=[PoseStamped(pose=Pose(position=Point(x=x, y=y, z=2.0))) for x, y in CORNERS])
path.header.frame_id = "map"
while not heard:  # DDS drops what is sent before both sides have found each other.
    paths.publish(path)
    rclpy.spin_once(node, timeout_sec=2.0)
while heard[-1] < GoalStatus.STATUS_SUCCEEDED:
    rclpy.spin_once(node)
if heard[-1] != GoalStatus.STATUS_SUCCEEDED:
    raise SystemExit("the path was not flown; goal_feedback says why")
rclpy.spin_until_future_complete(node, reply := land.call_async(Trigger.Request()))
print(reply.result().message)
raise SystemExit(not reply.result().success)
