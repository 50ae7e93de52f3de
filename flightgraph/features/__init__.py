"""Each package here is one feature, with its record in `feature.py`. `catalog.py` lists them."""
