"""What scripts/generate.py writes."""
