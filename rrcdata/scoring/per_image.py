"""The table of per-picture figures."""

import csv
import io
import os
from collections.abc import Sequence
from typing import Any

from rrcdata.files.source import StrPath
from rrcdata.scoring.running import Run


def per_image_rows(run: Run) -> list[dict[str, Any]]:
    columns = {"id": run.paired.truth.pictures.id, **run.per_picture}
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]


def per_image_file(runs: Sequence[Run], path: StrPath) -> str | bytes:
    """Parquet if the name says so, else CSV. With several protocols, each picture has a row for each."""
    rows = [{"id": row["id"], "protocol": run.signature} | row for run in runs for row in per_image_rows(run)]
    names = list(dict.fromkeys(["id", "protocol", *(name for run in runs for name in run.per_picture)]))
    if os.fspath(path).lower().endswith(".parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        buffer = io.BytesIO()
        pq.write_table(pa.table({name: [row.get(name) for row in rows] for name in names}), buffer, compression="zstd")
        return buffer.getvalue()
    text = io.StringIO()
    writer = csv.DictWriter(text, names)
    writer.writeheader()
    writer.writerows(row | {"id": _inert(row["id"])} for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) else cell
