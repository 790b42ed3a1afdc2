"""The competition's own formats."""
