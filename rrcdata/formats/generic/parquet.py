"""The table itself, as Parquet: one file, or a folder of shards."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Mask
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import KINDS, LEVELS, Labels
from rrcdata.core.places import PictureFile, Store
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, FormatOptions, Holds, any_file
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.preview import FilePreview

ROW_GROUP_REGIONS = 1 << 17
ROW_GROUP_PICTURES = 256  # where the rows carry pictures
_NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
# With this, Hugging Face `datasets` decodes the column to pictures.
IMAGE_METADATA = {b"huggingface": b'{"info": {"features": {"image": {"_type": "Image"}}}}'}


class ParquetOptions(FormatOptions):
    shard_size: int | None = Field(None, ge=1, description="Write a folder of files with this many pictures each.")

    @property
    def needs_folder(self) -> bool:
        return self.shard_size is not None


def is_parquet(preview: FilePreview) -> bool:
    return preview.name.lower().endswith(".parquet") or preview.head.startswith("PAR1")


@contextmanager
def opened(preview: FilePreview) -> Iterator[Any]:
    """A ParquetFile. Damage that shows while it is read becomes a finding."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = preview.source.local_path(preview.name)
    with open(path, "rb") if path else pa.BufferReader(preview.source.read(preview.name)) as stream:
        try:
            yield pq.ParquetFile(stream)
        except (pa.ArrowException, OSError, ValueError) as error:
            cause, cure = "the file is not Parquet, or it is damaged or cut short", "Download or write it again."
            raise refusal("bad-file", Place(preview.where, detail=str(error).strip()), cause=cause, cure=cure) from None


def embedded(cells: list[dict[str, Any] | None], where: str) -> list[PictureFile | None]:
    """Handles for a column of `{bytes, path}`."""
    contents = [cell.get("bytes") if isinstance(cell, dict) else None for cell in cells]
    return [PictureFile(Store(where), content=data) if isinstance(data, bytes) else None for data in contents]


def _read(source: Source, options: ParquetOptions, log: Log) -> Labels:
    from rrcdata.core.schema import from_arrow, notes_role, role_of

    parts, noted = [], False
    for name in sorted(label_files(source, (".parquet",)), key=natural_key):
        preview = FilePreview(source, name)
        partition = partition_of(preview)
        with opened(preview) as file:
            role = role_of(file.schema_arrow, preview.where)
            noted = noted or notes_role(file.schema_arrow)
            parts.append(Builder().build(role))
            for batch in file.iter_batches(8192):
                parts.append(from_arrow(batch, role, preview.where, partition))
    if len({part.role for part in parts}) > 1:
        raise refusal("bad-file", Place(str(source.path)), cause="the files mix truth and results", cure="Name one.")
    labels = Labels.concat(parts or [Builder().build()])
    # pandas and DuckDB drop the note of the role, and only a model gives every region a confidence.
    predicted = not noted and len(labels.regions) > 0 and labels.regions.scored.all()
    return replace(labels, role="results") if predicted else labels


def partition_of(preview: FilePreview) -> dict[str, str]:
    """The columns that pandas, DuckDB and Spark move into the names of folders, as in `split=train`."""
    above = [folder for folder in Path(preview.where).parts[:-1] if folder.startswith(("split=", "kind="))]
    folders = (folder.partition("=") for folder in [*above, *preview.name.split("/")[:-1]])
    return {unquote(key): unquote(value) for key, equals, value in folders if equals and value not in _NULL_PARTITIONS}


def write_with_pictures(table: Any, labels: Labels, wanted: Mask, out: Output, name: str) -> None:
    """Write a table of the labels with one more column, `image`, which holds the wanted pictures."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    kind = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    schema = table.schema.append(pa.field("image", kind)).with_metadata((table.schema.metadata or {}) | IMAGE_METADATA)
    pictures = list(zip(labels.pictures.picture, labels.pictures.names(), wanted, strict=True))
    with out.open(name) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in range(0, len(pictures), ROW_GROUP_PICTURES):
            rows = pictures[start : start + ROW_GROUP_PICTURES]
            cells = [{"bytes": picture.read(), "path": path} if keep else None for picture, path, keep in rows]
            writer.write_table(table.slice(start, len(rows)).append_column("image", pa.array(cells, kind)))
    out.has_pictures = True


def _write_file(labels: Labels, out: Output, name: str) -> None:
    import pyarrow.parquet as pq

    from rrcdata.core.schema import schema_for, to_arrow

    if labels.pictures.embedded.any():
        write_with_pictures(to_arrow(labels), labels, labels.pictures.embedded, out, name)
        return
    with out.open(name) as file, pq.ParquetWriter(file, schema_for(labels.role), compression="zstd") as writer:
        for part in labels.batches(ROW_GROUP_REGIONS):
            writer.write_table(to_arrow(part))


def _write(labels: Labels, out: Output, options: ParquetOptions) -> None:
    if options.shard_size is None:
        _write_file(labels, out, out.main)
        return
    if out.single_file:
        raise misuse("shards need a folder", "Name a folder as the destination.")
    for number, start in enumerate(np.arange(0, max(len(labels.pictures), 1), options.shard_size).tolist()):
        shard = labels.part(start, start + options.shard_size)
        _write_file(shard, out, f"part-{number:05}.parquet")


EVERYTHING = Holds(
    kinds=KINDS,
    marks=(),
    ignore="flag",
    confidence="optional",
    script="optional",
    levels=LEVELS,
    parent=True,
    size="optional",
    file_name="optional",
    ids=True,
    split=True,
    unlabelled=True,
    unplaced=True,
    extra=None,
)

PARQUET = Format(
    name="parquet",
    summary="rrcdata's own table, which holds everything",
    verified="pyarrow, DuckDB and `datasets` load it",
    options=ParquetOptions,
    suffixes=(".parquet",),
    file="labels.parquet",
    recognise=any_file(is_parquet),
    read=_read,
    write=_write,
    holds=EVERYTHING,
)
