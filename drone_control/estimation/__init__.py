"""An error-state Kalman filter in the manner of PX4's EKF2, and the block that watches an estimate's health."""
