"""Drawing, and HTML pages."""
