"""What can be done with a recording: replay it, compare it, export it. See docs/replay.md."""
