"""Dividing a dataset into parts."""
