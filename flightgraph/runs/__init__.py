"""A finished flight: its samples, its verdict and its summary."""
