"""The boat's controller on a CAN bus or a CAN log. See docs/foil-bus.md."""
