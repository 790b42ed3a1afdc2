"""Choosing the one-to-one pairs that are best together, with scipy's assignment solver."""

from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.optional import require
from rrcdata.geometry.components import joined_nodes


def solver() -> Any:
    return require("scipy.optimize", "video").linear_sum_assignment


def most_and_cheapest(rows: Ints, columns: Ints, costs: Floats, shape: tuple[int, int]) -> Ints:
    """The positions of as many pairs as can be had, at the least cost. Each is a cell of a matrix of this shape."""
    prohibitive = 2 * min(shape) * (np.abs(costs).max() + 1) + 1
    matrix = np.full(shape, prohibitive)
    matrix[rows, columns] = costs
    return _cheapest(matrix, rows, columns)


def heaviest(left: Ints, right: Ints, weights: Floats) -> Ints:
    """The positions of the chosen pairs. Weights are positive, and no pair is offered twice."""
    _, rows = np.unique(left, return_inverse=True)
    _, columns = np.unique(right, return_inverse=True)
    matrix = np.zeros((rows.max() + 1, columns.max() + 1))
    matrix[rows, columns] = -weights
    return _cheapest(matrix, rows, columns)


def _cheapest(matrix: Floats, rows: Ints, columns: Ints) -> Ints:
    """The positions of those of these cells that the solver chooses."""
    chosen_rows, chosen_columns = solver()(matrix)
    column_of = np.full(len(matrix), -1)
    column_of[chosen_rows] = chosen_columns
    return np.flatnonzero(column_of[rows] == columns)


def heaviest_sum(left: Ints, right: Ints, weights: Floats) -> float:
    """What the chosen pairs weigh. Each knot of rivals is solved by itself, since one matrix of all would be vast."""
    if not len(weights):
        return 0.0
    knots = _knots(left, right)
    order = np.argsort(knots, kind="stable")
    total = 0.0
    for rivals in np.split(order, np.flatnonzero(np.diff(knots[order])) + 1):
        chosen = rivals if len(rivals) == 1 else rivals[heaviest(left[rivals], right[rivals], weights[rivals])]
        total += weights[chosen].sum()
    return total


def _knots(left: Ints, right: Ints) -> Ints:
    """For each pair, a number that it shares with all those that a chain of common members leads to."""
    right = right + left.max() + 1
    return joined_nodes(left, right, int(right.max()) + 1, extra="video")[left].astype(np.int64)
