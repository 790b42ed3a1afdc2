"""The formats of labelling programs."""
