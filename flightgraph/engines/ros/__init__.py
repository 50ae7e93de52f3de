"""Everything that touches ROS. The modules that start processes import none of it."""
