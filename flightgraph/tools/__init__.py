"""What the commands do besides flying one scenario."""
