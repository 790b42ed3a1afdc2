"""The viewer's page, its server and its single files, and drawing labels on pictures."""
