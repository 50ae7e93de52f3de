"""Where a lead comes from: tracks, shipped paths, other vehicles and live senders. See docs/follow.md."""
