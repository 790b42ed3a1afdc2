"""Outlines for the lines and paragraphs that have only their words."""

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.hierarchy import Hierarchy
from rrcdata.core.labels import Labels
from rrcdata.geometry.polygons import enclosing_rectangles


def with_enclosing_outlines(labels: Labels, holders: Mask) -> Labels:
    """Each of these gets the smallest rotated rectangle round what it holds, which is how HierText outlines a line."""
    index = np.flatnonzero(holders)
    if not len(index):
        return labels
    shapes = labels.regions.shapes
    rectangles = enclosing_rectangles(Hierarchy(labels).points_within(shapes, index))
    return labels.with_regions(shapes=shapes.replaced(index, rectangles))
