"""Formats that belong to no one program."""
