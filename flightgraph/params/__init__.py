"""The one resolver of parameter values, and the readers that feed it. See docs/parameters.md."""
