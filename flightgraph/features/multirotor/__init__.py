"""The multirotor: its plant, sensors, cascade, guidance and referee."""
