"""Feeds a recording to blocks, in place of a flight."""
