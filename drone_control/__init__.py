"""The PX4-like cascade, the flight modes and the mission."""
