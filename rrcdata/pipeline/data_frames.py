"""The table as a pandas `DataFrame`, with a row for each region."""

from typing import Any

import numpy as np
import pyarrow as pa

from rrcdata.core.arrays import objects, offsets_of, owners
from rrcdata.core.columns import Decimals, Integers
from rrcdata.core.labels import Labels
from rrcdata.core.optional import require
from rrcdata.core.samples import points_of


def data_frame(labels: Labels, *, keep_empty: bool) -> Any:
    """With `keep_empty`, a picture without regions gets one row, in which the region's columns are missing."""
    pandas = require("pandas", "pandas")
    regions = _of_regions(labels, pandas)
    rows = np.maximum(labels.counts, 1) if keep_empty else labels.counts  # of each picture
    owner = owners(offsets_of(rows))
    if keep_empty:
        regions = regions.astype({"ignore": "boolean"}).set_axis(np.flatnonzero(labels.counts[owner]))
        regions = regions.reindex(range(len(owner)))
    pictures = labels.pictures[owner]
    names = ("id", "file_name", "width", "height", "split", "source", "kind")
    columns = {name: getattr(pictures, name) for name in names}
    frame = _frame(columns | {"picture_extra": pictures.extra}, pandas)
    if keep_empty:
        frame["labelled"] = pictures.labelled
    return pandas.concat([frame[["id"]], regions, frame.drop(columns="id")], axis=1)


def _of_regions(labels: Labels, pandas: Any) -> Any:
    regions = labels.regions
    placed = regions.shapes.counts > 0
    position = np.arange(len(regions)) - labels.offsets[labels.owner]
    sides = zip(("xmin", "ymin", "xmax", "ymax"), regions.shapes.bounds().T, strict=True)
    columns = {
        "region": Integers.masked(position, np.ones(len(regions), bool)),
        "text": regions.text,
        **{name: Decimals.masked(side, placed) for name, side in sides},
        **{name: getattr(regions, name) for name in ("confidence", "script", "level", "parent", "extra")},
    }
    frame = _frame(columns, pandas)
    frame.insert(2, "ignore", np.array(regions.ignore))
    frame.insert(3, "points", objects(list(points_of(regions.shapes))))
    return frame


def _frame(columns: dict[str, Any], pandas: Any) -> Any:
    """Whole numbers stay whole where some are missing. It is a copy, so the user may change it."""
    table = pa.table({name: column.to_arrow() for name, column in columns.items()})
    return table.to_pandas(types_mapper={pa.int64(): pandas.Int64Dtype()}.get).copy()
