"""PX4 SITL in place of our controllers: the plant and the sensors are its simulator."""
