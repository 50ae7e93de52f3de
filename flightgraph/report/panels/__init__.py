"""Each module here registers panels of the flight report; none needs to be listed anywhere."""
