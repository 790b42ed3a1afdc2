"""Read, apply an operation, fit to the format, write."""
