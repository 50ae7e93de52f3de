"""What rviz and Foxglove are shown. Nothing here needs ROS, and nothing here changes a flight."""
