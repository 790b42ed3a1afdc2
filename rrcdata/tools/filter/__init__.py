"""What `filter` is made of."""
