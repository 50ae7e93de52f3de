"""The sensors that an estimator navigates by. An invalid truth gives an invalid sample."""
