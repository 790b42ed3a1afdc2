"""One module per format or family, and the machinery that they share."""
