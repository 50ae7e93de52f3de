"""The boat and its controller as a linear loop."""
