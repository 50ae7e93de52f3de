"""A vehicle's model for use elsewhere: as CasADi functions, and as C."""
