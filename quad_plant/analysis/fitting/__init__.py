"""The maths that fits a vehicle to logged flights, and scores its predictions of them."""
