"""The hydrofoil boat. See docs/foil.md."""
