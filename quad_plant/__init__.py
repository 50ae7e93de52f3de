"""The simulated quadrotor and its surroundings."""
