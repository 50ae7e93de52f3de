"""Finding gains: the linearised loops, and the search."""
