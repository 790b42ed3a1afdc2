"""Changing the texts of a dataset, and the level at which it labels them."""
