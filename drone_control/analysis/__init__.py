"""The cascade as linear loops, and their stability margins."""
