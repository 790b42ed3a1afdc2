"""A small dataset that is drawn on demand, so that every example in the manual can be tried."""
