"""Cutting words out of their pictures."""
