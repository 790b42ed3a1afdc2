"""The contract of a format, the registry of formats, and recognition."""
