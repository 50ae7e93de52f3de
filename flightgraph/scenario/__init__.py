"""The model of a scenario, and its loading. It is handed the keys and the kinds of vehicle that features add."""
