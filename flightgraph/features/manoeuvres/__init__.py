"""Scripted setpoints, scheduler jitter, and the metrics and criteria of a flight. See docs/manoeuvres.md."""
