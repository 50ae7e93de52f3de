"""Scalar maths, signals, blocks and parameters: what every other package builds on."""
