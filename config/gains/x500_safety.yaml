# Chosen by sweeps of `forest`. With the calibrated cascade, a brisker last approach is both quicker and clearer.
SAFE_APPROACH_TIME: 0.4
