"""One module for each family of protocols."""
