"""Behavior rules in a flight: the scenario key, the wiring, config slots on disk, and the console."""
