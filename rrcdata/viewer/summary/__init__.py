"""What the Summary view says: of a score, and of a dataset."""
