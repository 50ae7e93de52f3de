"""The engines that run a graph without ROS, and what all engines share."""
