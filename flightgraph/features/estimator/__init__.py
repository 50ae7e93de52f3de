"""The keys `sensors`, `estimator` and `tolerance`: navigation sensors, and flying on an estimate."""
