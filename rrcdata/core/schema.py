"""Schema 1, and the passage between the columns and an Arrow table."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from rrcdata.core import arrow, extra
from rrcdata.core.arrays import Ints, Mask, offsets_of, ranges
from rrcdata.core.columns import Blobs, Column, Texts
from rrcdata.core.findings import Place, excerpt, refusal
from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.places import PictureFiles
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.core.version import __version__

SCHEMA_VERSION = 1
METADATA_KEY = b"rrcdata"
POINT = pa.struct([("x", pa.float64()), ("y", pa.float64())])
REGION = pa.struct(
    [
        ("points", pa.list_(POINT)),
        ("text", pa.string()),
        pa.field("ignore", pa.bool_(), nullable=False),
        ("confidence", pa.float64()),
        ("script", pa.string()),
        ("level", pa.string()),
        ("parent", pa.int32()),
        ("extra", pa.string()),
    ]
)
SCHEMA = pa.schema(
    [
        pa.field("id", pa.string(), nullable=False),
        ("file_name", pa.string()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("split", pa.string()),
        pa.field("kind", pa.string(), nullable=False),
        ("regions", pa.list_(REGION)),
        ("extra", pa.string()),
    ]
)
_OPTIONAL_TEXTS = ("file_name", "split", "kind", "extra")  # of a picture; a table may lack them


def schema_for(role: Role, picture_folders: Sequence[str] = ()) -> Any:
    metadata: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "producer": f"rrcdata {__version__}", "role": role}
    if picture_folders:
        metadata["picture_folders"] = list(picture_folders)
    return SCHEMA.with_metadata({METADATA_KEY: json.dumps(metadata)})


class Metadata(NamedTuple):
    role: Role | None  # None where a tool such as DuckDB has rewritten the file, and dropped the metadata
    picture_folders: list[str]


def metadata_of(schema: Any, file: str | None) -> Metadata:
    """Refuses versions that this release does not know."""
    stored = (schema.metadata or {}).get(METADATA_KEY)
    if stored is None:
        return Metadata(None, [])
    try:
        metadata = msgspec.json.decode(stored, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise refusal("bad-file", Place(file), cause="the metadata key rrcdata holds no JSON object") from None
    version = metadata.get("schema_version", SCHEMA_VERSION)
    if version != SCHEMA_VERSION:
        producer = excerpt(str(metadata.get("producer", "an unknown program")))
        cause = f"schema version {version}, written by {producer}; this release reads version {SCHEMA_VERSION}"
        raise refusal("newer-schema", Place(file), cause=cause)
    folders = metadata.get("picture_folders")
    role: Role = "results" if metadata.get("role") == "results" else "truth"
    return Metadata(role, list(map(str, folders)) if isinstance(folders, list) else [])


def to_arrow(labels: Labels) -> Any:
    schema = schema_for(labels.role)
    return pa.Table.from_batches([_batch(part, schema) for part in labels.batches(1 << 18)], schema)


def _batch(labels: Labels, schema: Any) -> Any:
    pictures = labels.pictures
    lists = _lists(_region_structs(labels.regions), labels.offsets, pictures.labelled)
    columns = [lists if item.name == "regions" else _stored(getattr(pictures, item.name), item) for item in SCHEMA]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _region_structs(regions: Regions) -> arrow.Array:
    shapes = regions.shapes
    points = pa.StructArray.from_arrays([arrow.from_numbers(axis) for axis in shapes.xy.T], fields=list(POINT))
    special = {"points": _lists(points, shapes.offsets, shapes.counts > 0), "ignore": arrow.from_mask(regions.ignore)}
    columns = [
        special[item.name] if item.name in special else _stored(getattr(regions, item.name), item) for item in REGION
    ]
    return pa.StructArray.from_arrays(columns, fields=list(REGION))


def _stored(column: Column[Any], item: Any) -> arrow.Array:
    """In the schema's type. A slice is copied first, or the narrower type would have to span its whole parent."""
    return arrow.cast(pa.concat_arrays([column.array]), item.type)


def _lists(values: arrow.Array, offsets: Ints, valid: Mask) -> arrow.Array:
    buffers = [arrow.bits(valid), pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(values.type), len(valid), buffers, children=[values])


def from_arrow(batch: Any, role: Role, file: str | None = None, partition: dict[str, str] | None = None) -> Labels:
    """Labels from a record batch. Wider types and missing nullable fields, as other tools leave them, are fine.

    `partition` has the columns whose one value stands in the name of the file's folder.
    """
    try:
        batch.validate(full=True)
        columns = {name: Texts.repeat(value, batch.num_rows).array for name, value in (partition or {}).items()}
        labels = _labels(columns | dict(zip(batch.schema.names, batch.columns, strict=True)), role, file)
        for column in (labels.pictures.extra, labels.regions.extra):
            for value in column.distinct():
                extra.decode(value)
    except (pa.ArrowException, KeyError, AttributeError, TypeError, ValueError, RecursionError) as error:
        detail = f"it has no column {error}" if isinstance(error, KeyError) else str(error)
        raise refusal(
            "bad-file",
            Place(file, detail=detail),
            cause="the table does not follow rrcdata's schema",
            cure="docs/reference/table.md describes the columns.",
        ) from None
    return labels


class _Lists(NamedTuple):
    items: arrow.Array
    offsets: Ints  # from 0
    present: Mask


def _labels(columns: dict[str, arrow.Array], role: Role, file: str | None) -> Labels:
    lists = _unnest(columns["regions"])
    texts = {name: Texts.from_arrow(columns[name]) for name in _OPTIONAL_TEXTS if name in columns}
    sizes = {name: _numbers(columns[name], 0) for name in ("width", "height") if name in columns}
    pictures = Pictures.of(
        len(lists.present),
        id=Texts.from_arrow(columns["id"]),
        labelled=lists.present,
        file=file,
        picture=carried_pictures(columns["image"], file) if "image" in columns else None,
        **texts,
        **sizes,
    )
    pictures = replace(pictures, extra=_with_foreign(pictures.extra, columns, [*SCHEMA.names, "image"]))
    return Labels(pictures, _regions(lists.items), lists.offsets, role)


def _regions(structs: arrow.Array) -> Regions:
    columns = _children(structs)
    nulls = {"ignore": 0, "confidence": np.nan, "parent": -1}
    regions = Regions.of(
        len(structs),
        shapes=_shapes(columns["points"]) if "points" in columns else None,
        **{name: Texts.from_arrow(columns[name]) for name in ("text", "script", "level", "extra") if name in columns},
        **{name: _numbers(columns[name], null) for name, null in nulls.items() if name in columns},
    )
    kept = _with_foreign(regions.extra, columns, [item.name for item in REGION])
    return with_typed_marks(replace(regions, extra=kept))


def _shapes(outlines: arrow.Array) -> Shapes:
    lists = _unnest(outlines)
    if not len(lists.items):
        return Shapes.empty(len(outlines))
    axes = _children(lists.items)
    return Shapes(np.stack([_numbers(axes[axis], np.nan) for axis in "xy"], axis=1), lists.offsets)


def carried_pictures(cells: arrow.Array, file: str | None) -> PictureFiles | None:
    """The pictures in a column of `{bytes, path}`."""
    contents = _children(cells).get("bytes") if pa.types.is_struct(cells.type) else None
    if contents is None or not (pa.types.is_binary(contents.type) or pa.types.is_large_binary(contents.type)):
        return None
    return PictureFiles.carried(file or "the table", Blobs.from_arrow(contents))


def with_typed_marks(regions: Regions) -> Regions:
    """Nobody may train on a ### that was typed into a table or a `Region`. Only some formats have it as a text.

    Their regions have a level, or a note that says so.
    """
    marked = (regions.text == DONT_CARE) & ~regions.level.present
    marked &= ~regions.extra.contains(f'"spelling":"{extra.NO_MARK}"')
    if not marked.any():
        return regions
    return replace(regions, text=regions.text.replaced(marked, None), ignore=regions.ignore | marked)


def is_row_index(column: str) -> bool:
    """Whether pandas saved its row numbers under this name."""
    return column.startswith(("__index_level_", "Unnamed: "))


def _with_foreign(kept: Texts, columns: dict[str, arrow.Array], known: list[str]) -> Texts:
    """The column `extra`, with the values of the columns that another program has added."""
    foreign = {
        name: msgspec.to_builtins(array.to_pylist(), enc_hook=str)  # dates and the like become text
        for name, array in columns.items()
        if name not in known and not is_row_index(name)
    }
    if not foreign:
        return kept
    merged = []
    for own, row in zip(kept, zip(*foreign.values(), strict=True), strict=True):
        values = {name: value for name, value in zip(foreign, row, strict=True) if value is not None}
        merged.append(extra.amend("parquet", own, values))
    return Texts.of(merged)


def _children(structs: arrow.Array) -> dict[str, arrow.Array]:
    if not len(structs):
        return {}
    return {item.name: child for item, child in zip(structs.type, structs.flatten(), strict=True)}


def _unnest(lists: arrow.Array) -> _Lists:
    present = arrow.validity(lists)
    if not present.any():
        return _Lists(pa.nulls(0), np.zeros(len(lists) + 1, np.int64), present)
    bounds = arrow.to_numbers(lists.offsets, 0).astype(np.int64)
    counts = np.where(present, np.diff(bounds), 0)
    items = lists.values.slice(bounds[0], bounds[-1] - bounds[0])
    if counts.sum() < len(items):  # a null list may still span items
        items = lists.values.take(arrow.from_numbers(ranges(bounds[:-1], counts)))
    return _Lists(items, offsets_of(counts), present)


def _numbers(array: arrow.Array, null: float) -> Any:
    """Of any type that a tool may have left, such as floats for a width with nulls."""
    return arrow.to_numbers(array if array.type in (pa.int32(), pa.float64()) else array.cast(pa.float64()), null)
