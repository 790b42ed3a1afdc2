"""Building, auditing and applying lexicons."""
