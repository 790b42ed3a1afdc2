"""What the standard datasets and their lexicons look like: counts and digests, and no labels."""
