"""Decides whether a flight did its job: the multirotor's referee, collisions in a fleet, and the verdict on a run."""
