"""PX4 and ArduPilot parameter files. See docs/parameter-files.md."""
