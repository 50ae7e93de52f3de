"""Scenario, vehicle and parameter files."""
