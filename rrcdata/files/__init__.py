"""Sources, staged outputs and pictures."""
