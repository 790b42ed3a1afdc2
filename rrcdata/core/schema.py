"""Schema 1, and the passage between the columns and an Arrow table.

Arrays are made from buffers and read from buffers, because `pyarrow.array` imports pandas where it is installed,
which costs more than converting a whole benchmark.
"""

import json
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from rrcdata.core import extra
from rrcdata.core.arrays import Ints, Mask, Objects, filled, objects, offsets_of, present, ranges, replaced
from rrcdata.core.findings import Place, excerpt, refusal
from rrcdata.core.labels import Labels, Pictures, Regions, Role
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


def schema_for(role: Role) -> Any:
    metadata = {"schema_version": SCHEMA_VERSION, "producer": f"rrcdata {__version__}", "role": role}
    return SCHEMA.with_metadata({METADATA_KEY: json.dumps(metadata)})


def notes_role(schema: Any) -> bool:
    return METADATA_KEY in (schema.metadata or {})


def role_of(schema: Any, file: str | None) -> Role:
    """The role in a schema's metadata. Refuses versions that this release does not know."""
    try:
        metadata = msgspec.json.decode((schema.metadata or {}).get(METADATA_KEY, b"{}"), type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise refusal("bad-file", Place(file), cause="the metadata key rrcdata holds no JSON object") from None
    # Tools such as DuckDB drop the metadata when they rewrite a file.
    version = metadata.get("schema_version", SCHEMA_VERSION)
    if version != SCHEMA_VERSION:
        producer = excerpt(str(metadata.get("producer", "an unknown program")))
        cause = f"schema version {version}, written by {producer}; this release reads version {SCHEMA_VERSION}"
        raise refusal("newer-schema", Place(file), cause=cause)
    return "results" if metadata.get("role") == "results" else "truth"


def to_arrow(labels: Labels) -> Any:
    schema = schema_for(labels.role)
    return pa.Table.from_batches([_batch(part, schema) for part in labels.batches(1 << 18)], schema)


def _batch(labels: Labels, schema: Any) -> Any:
    pictures, regions, shapes = labels.pictures, labels.regions, labels.regions.shapes
    points = _struct(POINT, [numbers(shapes.xy[:, axis], pa.float64()) for axis in (0, 1)])
    region_columns = [
        _lists(points, shapes.offsets, shapes.counts > 0),
        strings(regions.text),
        pa.Array.from_buffers(pa.bool_(), len(regions), [None, _bits(regions.ignore)]),
        numbers(regions.confidence, pa.float64(), regions.scored),
        strings(regions.script),
        strings(regions.level),
        numbers(regions.parent.astype(np.int32), pa.int32(), regions.parent >= 0),
        strings(regions.extra),
    ]
    columns = [
        strings(pictures.id),
        strings(pictures.file_name),
        numbers(pictures.width.astype(np.int32), pa.int32(), pictures.width > 0),
        numbers(pictures.height.astype(np.int32), pa.int32(), pictures.height > 0),
        strings(pictures.split),
        strings(pictures.kind),
        _lists(_struct(REGION, region_columns), labels.offsets, pictures.labelled),
        strings(pictures.extra),
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _bits(mask: Mask) -> Any:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def numbers(values: Any, kind: Any, valid: Mask | None = None) -> Any:
    buffers = [None if valid is None else _bits(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def strings(column: Objects) -> Any:
    valid = present(column)
    encoded = list(map(str.encode, column[valid].tolist()))
    lengths = np.zeros(len(column), np.int64)
    lengths[valid] = np.fromiter(map(len, encoded), np.int64, len(encoded))
    buffers = [_bits(valid), pa.py_buffer(offsets_of(lengths).astype(np.int32)), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(column), buffers)


def _struct(kind: Any, children: list[Any]) -> Any:
    return pa.StructArray.from_arrays(children, fields=list(kind))


def _lists(values: Any, offsets: Ints, valid: Mask) -> Any:
    buffers = [_bits(valid), pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(values.type), len(valid), buffers, children=[values])


def from_arrow(batch: Any, role: Role, file: str | None = None, partition: dict[str, str] | None = None) -> Labels:
    """Labels from a record batch. Wider types and missing nullable fields, as other tools leave them, are fine.

    `partition` has the columns whose one value stands in the name of the file's folder.
    """
    try:
        batch.validate(full=True)
        columns = {name: strings(filled(value, batch.num_rows)) for name, value in (partition or {}).items()}
        labels = _labels(columns | dict(zip(batch.schema.names, batch.columns, strict=True)), role, file)
        for column in (labels.pictures.extra, labels.regions.extra):
            for value in set(column[present(column)].tolist()):
                extra.decode(value)
    except (pa.ArrowException, KeyError, AttributeError, TypeError, ValueError, RecursionError) as error:
        detail = f"it has no column {error}" if isinstance(error, KeyError) else str(error)
        raise refusal(
            "bad-file",
            Place(file, detail=detail),
            cause="the table does not follow rrcdata's schema",
            cure="docs/table.md describes the columns.",
        ) from None
    return labels


def _labels(columns: dict[str, Any], role: Role, file: str | None) -> Labels:
    structs, offsets, labelled = _unnest(columns["regions"])
    region = _children(structs)
    shapes = Shapes.empty(len(structs))
    if "points" in region:
        points, point_offsets, _ = _unnest(region["points"])
        if len(points):
            xy = np.stack([_read_numbers(_children(points)[axis], np.nan) for axis in "xy"], axis=1)
            shapes = Shapes(xy, point_offsets)
    regions = Regions.of(
        len(structs),
        shapes=shapes,
        **{name: _read_strings(region[name]) for name in ("text", "script", "level", "extra") if name in region},
        **{
            name: _read_numbers(region[name], null)
            for name, null in [("ignore", 0), ("confidence", np.nan), ("parent", -1)]
            if name in region
        },
    )
    regions = replace(_with_marks(regions), extra=_with_foreign(regions.extra, region, [item.name for item in REGION]))
    pictures = Pictures.of(
        len(labelled),
        id=_read_strings(columns["id"]),
        labelled=labelled,
        file=file,
        **{name: _read_strings(columns[name]) for name in ("file_name", "split", "kind", "extra") if name in columns},
        **{name: _read_numbers(columns[name], 0) for name in ("width", "height") if name in columns},
    )
    pictures = replace(pictures, extra=_with_foreign(pictures.extra, columns, [*SCHEMA.names, "image"]))
    return Labels(pictures, regions, offsets, role)


def _with_marks(regions: Regions) -> Regions:
    """A ### that was typed into the table is the mark, as in a `Region`. Only ReCTS has it as readable text."""
    marked = (regions.text == DONT_CARE) & ~present(regions.level)
    if not marked.any():
        return regions
    return replace(regions, text=replaced(regions.text, marked, None), ignore=regions.ignore | marked)


def is_row_index(column: str) -> bool:
    """Whether pandas saved its row numbers under this name."""
    return column.startswith(("__index_level_", "Unnamed: "))


def _with_foreign(kept: Objects, columns: dict[str, Any], known: list[str]) -> Objects:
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
    return objects(merged)


def _children(structs: Any) -> dict[str, Any]:
    if not len(structs):
        return {}
    return {item.name: child for item, child in zip(structs.type, structs.flatten(), strict=True)}


def _valid(array: Any) -> Mask:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].astype(bool)


def _unnest(lists: Any) -> tuple[Any, Ints, Mask]:
    """The items of a list array, their offsets from 0, and which lists are not null."""
    valid = _valid(lists)
    if not valid.any():
        return pa.nulls(0), np.zeros(len(lists) + 1, np.int64), valid
    bounds = _read_numbers(lists.offsets, 0).astype(np.int64)
    counts = np.where(valid, np.diff(bounds), 0)
    items = lists.values.slice(bounds[0], bounds[-1] - bounds[0])
    if counts.sum() < len(items):  # a null list may still span items
        items = lists.values.take(numbers(ranges(bounds[:-1], counts), pa.int64()))
    return items, offsets_of(counts), valid


def _read_numbers(array: Any, null: float) -> Any:
    if array.null_count == len(array):
        return filled(null, len(array), type(null))
    if pa.types.is_boolean(array.type):
        bits = np.unpackbits(np.frombuffer(array.buffers()[1], np.uint8), bitorder="little")
    else:
        dtype = np.int32 if array.type == pa.int32() else np.float64
        array = array if array.type in (pa.int32(), pa.float64()) else array.cast(pa.float64())
        bits = np.frombuffer(array.buffers()[1], dtype, count=array.offset + len(array))
    values = bits[array.offset : array.offset + len(array)]
    return np.where(_valid(array), values, null) if array.null_count else values.copy()


def _read_strings(array: Any) -> Objects:
    if array.null_count == len(array):
        return filled(None, len(array))
    values = (array if array.type == pa.string() else array.cast(pa.string())).to_pylist()
    shared: dict[str | None, str | None] = {}  # words repeat, and one object each is enough
    return objects(list(map(shared.setdefault, values, values)))
