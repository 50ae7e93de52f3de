"""`flightgraph estimate`: our estimator over a real PX4 log, beside the estimate that flew."""
