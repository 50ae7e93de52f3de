"""Signals as ROS messages, and rosbag2 files of them. Nothing here needs ROS."""
