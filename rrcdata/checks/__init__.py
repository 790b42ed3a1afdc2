"""Rules for labels, and their repair."""
