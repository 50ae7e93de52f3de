"""Guidance among spherical obstacles whose positions are given."""
