"""Native code from the blocks' traces, and the machine that runs a graph of them on one or more flights at once."""
