"""Outlines, overlaps, clipping, untangling and reading order: arrays in, arrays out."""
