"""What scripts/fuzz.py damages, and what it does with the damaged files."""
