"""From logs to a vehicle file, and back. See docs/identification.md."""
