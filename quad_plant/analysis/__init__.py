"""Studies of the model: the maths of the datasheet, and of fitting a vehicle to flights."""
