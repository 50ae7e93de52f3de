"""Leads to follow: shipped paths, recorded tracks, and the radio link that reports them."""
