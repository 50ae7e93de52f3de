"""Finding a failed motor, and flying on without it."""
