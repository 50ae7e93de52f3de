"""A plain rclpy node that takes the attitude controller's place. It imports nothing of flightgraph.

    flightgraph fly examples/external_node.yaml

To keep lockstep it answers each state exactly once, with the state's own stamp, as soon as the
setpoint of that stamp is there too. The x500 publishes both at the same rate.
"""

import math
from collections import deque
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Quaternion, QuaternionStamped, Vector3, Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

# Kept messages reach a reader that matches late, so the order of starting does not matter.
QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TILT_GAIN, YAW_GAIN = 4.0, 1.0  # 1/s


def body_rates(q: Quaternion, wanted: Quaternion) -> Vector3:
    """ω = 2 K vec(q⁻¹ ⊗ wanted), the short way round. Zero if either is unset, which is NaN."""
    w = q.w * wanted.w + q.x * wanted.x + q.y * wanted.y + q.z * wanted.z
    x = q.w * wanted.x - q.x * wanted.w - q.y * wanted.z + q.z * wanted.y
    y = q.w * wanted.y + q.x * wanted.z - q.y * wanted.w - q.z * wanted.x
    z = q.w * wanted.z - q.x * wanted.y + q.y * wanted.x - q.z * wanted.w
    if not math.isfinite(w):
        return Vector3()
    twice = math.copysign(2.0, w)
    return Vector3(x=twice * TILT_GAIN * x, y=twice * TILT_GAIN * y, z=twice * YAW_GAIN * z)


class AttitudeController(Node):
    def __init__(self) -> None:
        super().__init__("attitude_controller")
        self.states: deque[Odometry] = deque()
        self.setpoints: deque[QuaternionStamped] = deque()
        self.create_subscription(Odometry, "odom", self.on_state, QOS)
        self.create_subscription(QuaternionStamped, "setpoint/attitude", self.on_setpoint, QOS)
        self.rates = self.create_publisher(Vector3Stamped, "setpoint/rates", QOS)

    def on_state(self, state: Odometry) -> None:
        self.states.append(state)
        self.answer()

    def on_setpoint(self, setpoint: QuaternionStamped) -> None:
        self.setpoints.append(setpoint)
        self.answer()

    def answer(self) -> None:
        if self.states and self.setpoints:
            state, setpoint = self.states.popleft(), self.setpoints.popleft()
            message = Vector3Stamped(vector=body_rates(state.pose.pose.orientation, setpoint.quaternion))
            message.header.stamp, message.header.frame_id = state.header.stamp, state.child_frame_id
            self.rates.publish(message)


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(AttitudeController())


if __name__ == "__main__":
    main()
