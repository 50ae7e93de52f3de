"""Flight logs of any origin, in our frames and rotor order, on one clock. See docs/logs.md."""
