"""Parquet files, and the column in which they carry pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from rrcdata.core import arrow
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Blobs, Texts
from rrcdata.core.findings import Place, refusal
from rrcdata.core.labels import Pictures
from rrcdata.files.staging import Output
from rrcdata.formats.parsing.preview import FilePreview

ROWS_WITH_PICTURES = 256  # in a row group that is written, and in a batch that is read
IMAGE = pa.field("image", pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
_NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
# With this, Hugging Face `datasets` decodes the column to pictures.
_IMAGE_METADATA = {b"huggingface": b'{"info": {"features": {"image": {"_type": "Image"}}}}'}


def is_parquet(preview: FilePreview) -> bool:
    return preview.name.lower().endswith(".parquet") or preview.head.startswith("PAR1")


@contextmanager
def opened(preview: FilePreview) -> Iterator[Any]:
    """A ParquetFile. Damage that shows while it is read becomes a finding."""
    import pyarrow.parquet as pq

    path = preview.source.local_path(preview.name)
    with open(path, "rb") if path else pa.BufferReader(preview.source.read(preview.name)) as stream:
        try:
            yield pq.ParquetFile(stream, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError) as error:
            cause = "the file is not Parquet, or it is damaged or cut short"
            cure = "Download or write it again."
            raise refusal("bad-file", Place(preview.where, detail=str(error).strip()), cause=cause, cure=cure) from None


def picture_columns(schema: Any) -> list[str]:
    """`image` or, without that, all the columns of the type in which `datasets` stores a picture."""
    if IMAGE.name in schema.names:
        return [IMAGE.name]
    structs = (field for field in schema if pa.types.is_struct(field.type))
    return [field.name for field in structs if {member.name for member in field.type} == {"bytes", "path"}]


def record_batches(file: Any, rows: int, columns: list[str] | None = None) -> Iterator[Any]:
    """No batch spans row groups, whose size its writer has chosen to suit the rows."""
    if not set(picture_columns(file.schema_arrow)).isdisjoint(columns or file.schema_arrow.names):
        rows = min(rows, ROWS_WITH_PICTURES)
    for group in range(file.num_row_groups):
        yield from file.iter_batches(rows, row_groups=[group], columns=columns)


def partition_of(preview: FilePreview) -> dict[str, str]:
    """The columns that pandas, DuckDB and Spark move into the names of folders, as in `split=train`."""
    above = [folder for folder in Path(preview.where).parts[:-1] if folder.startswith(("split=", "kind="))]
    folders = (folder.partition("=") for folder in [*above, *preview.name.split("/")[:-1]])
    return {unquote(key): unquote(value) for key, equals, value in folders if equals and value not in _NULL_PARTITIONS}


def with_image_field(schema: Any) -> Any:
    return schema.append(IMAGE).with_metadata((schema.metadata or {}) | _IMAGE_METADATA)


def with_image_column(table: Any, pictures: Pictures, wanted: Mask) -> Any:
    """A table with a row for each picture, and now with the bytes of the wanted ones."""
    contents = Blobs.of(file.read() if keep else None for file, keep in zip(pictures.picture, wanted, strict=True))
    names = Texts.of(pictures.names()).replaced(~wanted, None)
    children = [contents.to_arrow().cast(pa.binary()), names.to_arrow().cast(pa.string())]
    cells = pa.StructArray.from_arrays(children, fields=list(IMAGE.type), mask=arrow.from_mask(~wanted))
    return table.append_column(IMAGE, cells)


@contextmanager
def writer(out: Output, name: str, schema: Any, **options: Any) -> Iterator[Any]:
    import pyarrow.parquet as pq

    with out.open(name) as file, pq.ParquetWriter(file, schema, compression="zstd", **options) as parquet:
        yield parquet
