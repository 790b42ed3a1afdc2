"""How high a text is, however it is turned or bent."""

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.core.shapes import Shapes

HEIGHTS = [0, 12, 16, 24, 32, 48, 96]  # in pixels, where each range of the report and of the slices starts


def text_heights(shapes: Shapes) -> Floats:
    """The short side of the rectangle with each outline's area and perimeter, which holds for curved text too."""
    x, y = (shapes.xy.take(shapes.following(), axis=0) - shapes.xy).T
    edges = np.sqrt(x * x + y * y)  # much quicker than np.linalg.norm
    sum_of_sides = shapes.reduce(np.add, edges, 0.0) / 2
    difference_of_sides = np.sqrt(np.maximum(sum_of_sides**2 - 4 * np.abs(shapes.signed_areas()), 0))
    heights: Floats = (sum_of_sides - difference_of_sides) / 2
    return heights
