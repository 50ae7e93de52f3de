"""The graph of a scenario: wires, the Feature record, the gateway and users' blocks."""
