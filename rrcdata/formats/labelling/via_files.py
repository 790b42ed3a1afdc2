"""The files of the VGG Image Annotator 1 and 2, as one kind of record: a JSON export, a project, or a CSV export."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.formats.parsing.csv_files import Header, csv_rows, find_header, report_titles
from rrcdata.formats.parsing.json_files import JsonFile, Record, convert_record
from rrcdata.formats.parsing.preview import FilePreview

_PROJECT = "_via_img_metadata"
_SHAPE_COLUMN = "region_shape_attributes"


class Region(Record):
    shape_attributes: dict[str, Any]
    region_attributes: dict[str, Any] | None = None


class _Entry(Record):
    filename: str
    regions: list[dict[str, Any]] | dict[str, dict[str, Any]] | None = None  # version 1 has an object
    file_attributes: dict[str, Any] | None = None
    size: Any = None  # in bytes
    fileref: Any = None


class Picture(NamedTuple):
    name: str
    line: int | None
    attributes: dict[str, Any]
    regions: list[tuple[int | None, Region]]  # each with its line


def fits(preview: FilePreview) -> bool:
    if _is_version_3(preview):
        return True
    if not preview.is_json:
        return "attributes" in preview.head[:8192].lower() and _csv_header(preview) is not None
    file = preview.json
    if _PROJECT in file.keys:
        return True
    if '"filename"' not in preview.head:  # which spares decoding the first member of a large file
        return False
    first = file.sample(file.members[0][1] if file.members else None)
    return "filename" in first and "regions" in first and _has_shapes_or_none(first["regions"])


def _has_shapes_or_none(regions: Any) -> bool:
    listed = list(regions.values()) if isinstance(regions, dict) else regions or []
    if not isinstance(listed, list):
        return False
    return not listed or (isinstance(listed[0], dict) and "shape_attributes" in listed[0])


def _is_version_3(preview: FilePreview) -> bool:
    if preview.is_json:
        return {"project", "file", "metadata"} <= preview.json.keys.keys()
    return preview.head.startswith("#") and "# CSV_HEADER = metadata_id" in preview.head[:8192]


def pictures_of(preview: FilePreview, log: Log) -> list[Picture]:
    if _is_version_3(preview):
        cause = "the file is from version 3 of VIA, which is not read"
        cure = "Only the files of VIA 1 and 2 are: label the pictures with version 2."
        raise refusal("bad-file", Place(preview.where), cause=cause, cure=cure)
    if preview.is_json or preview.name.lower().endswith(".json"):
        return list(_json_pictures(preview.json, log))
    return _csv_pictures(preview, log)


def _json_pictures(file: JsonFile, log: Log) -> Iterator[Picture]:
    file.check()
    if _PROJECT in file.keys:
        entries = [raw for _, raw in file.members_in(_PROJECT)]
    else:
        entries = file.items() or [raw for _, raw in file.members]
    for entry in filter(None, (file.record(raw, _Entry, log) for raw in entries)):
        others = {key: value for key, value in (entry.other or {}).items() if value}
        attributes = others | (entry.file_attributes or {})
        yield Picture(entry.filename, None, attributes, [(None, region) for region in _regions(entry, file, log)])


def _regions(entry: _Entry, file: JsonFile, log: Log) -> Iterator[Region]:
    listed = entry.regions.values() if isinstance(entry.regions, dict) else entry.regions or ()
    for position, values in enumerate(listed):
        try:
            yield convert_record(values, Region)
        except msgspec.ValidationError as error:
            log.add("bad-record", Place(file.where, None, entry.filename, position, str(error)))


def _columns(names: tuple[str, ...]) -> list[str]:
    return [name.lstrip("# ").lower().replace(" ", "_") for name in names]  # version 1.0 begins its header with #


def _csv_header(preview: FilePreview) -> Header | None:
    return find_header(preview, lambda names: {"filename", _SHAPE_COLUMN} <= set(_columns(names)))


def _csv_pictures(preview: FilePreview, log: Log) -> list[Picture]:
    """A row is a region. A picture without regions has one row, whose shape is empty."""
    header = _csv_header(preview)
    if header is None:
        raise _not_via(preview)
    report_titles(preview, header, log)
    columns = _columns(header.names)
    pictures: dict[tuple[str, str], Picture] = {}
    for number, cells in csv_rows(preview, header):
        row = dict(zip(columns, cells, strict=False))
        try:
            if _SHAPE_COLUMN not in row or "filename" not in row or any(map(str.strip, cells[len(columns) :])):
                raise ValueError(f"it has {len(cells)} cells, and the header has {len(columns)}")
            of_file = _object(row, "file_attributes")
            shape = _object(row, _SHAPE_COLUMN)
            of_region = _object(row, "region_attributes")
        except ValueError as error:
            log.add("bad-line", Place(preview.where, number, detail=str(error)))
            continue
        name = row["filename"].strip()
        # VIA tells namesakes apart by their size, and their regions must not be pooled.
        picture = pictures.setdefault((name, row.get("file_size", "")), Picture(name, number, of_file, []))
        if shape:
            picture.regions.append((number, Region(shape_attributes=shape, region_attributes=of_region)))
    return list(pictures.values())


def _not_via(preview: FilePreview) -> RrcdataError:
    preview.source.text(preview.name)  # bytes that do not decode have their own message
    cause = f"the file is neither JSON nor a table with the columns filename and {_SHAPE_COLUMN}"
    return refusal("bad-file", Place(preview.where), cause=cause, cure="Check --from.")


def _object(row: dict[str, str], column: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(row.get(column, "").strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{column} is not a JSON object: {error}") from None
