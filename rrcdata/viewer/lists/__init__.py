"""What the viewer lists: pictures, and the regions in them, each with what became of it."""
