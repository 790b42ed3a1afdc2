"""The rows of a Hugging Face dataset as its files have them: JSON lines, CSV or Parquet."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.schema import is_row_index
from rrcdata.formats.parsing import csv_files, parquet_files
from rrcdata.formats.parsing.json_files import Record
from rrcdata.formats.parsing.json_lines import json_records
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line

TEXT_COLUMNS = ("text", "label", "transcription", "ground_truth", "caption")
_KNOWN_COLUMNS = ("width", "height", "split", *TEXT_COLUMNS)
_PARQUET_ROWS = 4096  # that become Python objects at once; fewer where they carry pictures


class Stored(NamedTuple):
    position: int  # from 0
    line: int  # 0 in Parquet
    values: dict[str, Any]
    classes: frozenset[str] = frozenset()  # the columns whose values are names of classes


def runs(file: FilePreview, log: Log) -> Iterable[Iterable[Stored]]:
    """The rows, in runs that no batch may span: rows that carry pictures are too large to gather."""
    if parquet_files.is_parquet(file):
        return _parquet_runs(file)
    if file.is_json:
        numbered = ((line, record.other or {}) for line, record in json_records(file, Record, log))
        return [_positioned(numbered)]
    header = csv_header(file) or next(csv_files.headers(file), None)
    if header is None:
        return [[]]
    for _ in csv_files.csv_rows(file, header):
        pass  # a broken table is refused before any of its rows is judged
    csv_files.report_titles(file, header, log)
    return [_positioned(_csv_rows(file, header, log))]


def csv_header(file: FilePreview) -> csv_files.Header | None:
    return csv_files.find_header(file, lambda names: "file_name" in names)


def _positioned(numbered: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Stored]:
    return (Stored(position, line, values) for position, (line, values) in enumerate(numbered))


def _csv_rows(file: FilePreview, header: csv_files.Header, log: Log) -> Iterator[tuple[int, dict[str, Any]]]:
    """With their line numbers. An empty cell has no value, but an empty text is a text."""
    names = [name.lower() if name.lower() in _KNOWN_COLUMNS else name for name in header.names]
    for line, cells in csv_files.csv_rows(file, header):
        if any(cells[len(names) :]):
            cause = "the row has more cells than the header has names"
            cure = "Put a text that holds the separator between quotes."
            bad_line(log, file.where, line, header.separator.join(cells), cause, cure)
        else:
            pairs = zip(names, cells, strict=False)
            yield line, {name: cell for name, cell in pairs if name and (cell or name == "text")}


def _parquet_runs(file: FilePreview) -> Iterator[list[Stored]]:
    partition = parquet_files.partition_of(file)
    passed = 0
    with parquet_files.opened(file) as table:
        columns = [name for name in table.schema_arrow.names if not is_row_index(name)]
        features = _features_with_classes(table.schema_arrow.metadata or {})
        classes = frozenset(features)
        pictures = _picture_column(table.schema_arrow, file)
        names = [parquet_files.IMAGE.name if name == pictures else name for name in columns]
        for batch in parquet_files.record_batches(table, _PARQUET_ROWS, columns):
            rows = batch.rename_columns(names).to_pylist()
            if features:
                rows = [_with_class_names(row, features) for row in rows]
            yield [Stored(position, 0, partition | row, classes) for position, row in enumerate(rows, passed)]
            passed += batch.num_rows


def _picture_column(schema: Any, file: FilePreview) -> str | None:
    columns = parquet_files.picture_columns(schema)
    if len(columns) > 1 and "file_name" not in schema.names:
        cause = f"several columns hold pictures: {', '.join(map(excerpt, columns))}"
        cure = "Rename the one that the labels are for to `image`."
        raise refusal("ambiguous-format", Place(file.where), cause=cause, cure=cure)
    return columns[0] if len(columns) == 1 else None


def _features_with_classes(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    """How `datasets` describes the columns that hold indices of classes."""
    try:
        features = msgspec.json.decode(metadata[b"huggingface"])["info"]["features"]
        return {name: feature for name, feature in features.items() if "ClassLabel" in str(feature)}
    except (LookupError, TypeError, AttributeError, msgspec.DecodeError, RecursionError):
        return {}


def _with_class_names(value: Any, feature: Any) -> Any:
    """A feature has the nesting of its values, except that a list may stand outside a record or inside it."""
    if isinstance(feature, list) and feature:
        return _with_class_names(value, feature[0])
    if not isinstance(feature, dict):
        return value
    if "_type" in feature and "feature" in feature:
        return _with_class_names(value, feature["feature"])
    if isinstance(value, list):
        return [_with_class_names(item, feature) for item in value]
    if isinstance(value, dict):
        return {key: _with_class_names(item, feature.get(key)) for key, item in value.items()}
    if feature.get("_type") != "ClassLabel" or not isinstance(value, int):
        return value
    names = feature.get("names")
    return names[value] if isinstance(names, list) and 0 <= value < len(names) else None  # a test set has -1
