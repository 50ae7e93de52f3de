"""Many flights of one scenario on the compiled engine."""
