"""The simulated quadrotor, its sensors and the wind."""
