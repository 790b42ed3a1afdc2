"""Writing for Hugging Face `datasets`, which can infer its features only if every row has every column, in one type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from rrcdata.core import extra
from rrcdata.core.batching import regrouped, runs_of
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.profile import Profile
from rrcdata.core.splits import hidden_from_hub, hub_folder, hub_words, purpose
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.layout import LayoutOptions, after_placing, without_split_folders
from rrcdata.formats.parsing import parquet_files

GROUP_REGIONS = 1 << 15  # that become Python objects at once
Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class _Table:
    """Which columns there are. That follows from the whole dataset."""

    profile: Profile
    extra_keys: list[str]
    region_keys: list[str]
    has_splits: bool

    def columns(self, labels: Labels) -> Columns:
        pictures = labels.pictures
        columns: Columns = {}
        if self.profile.of_words:
            columns["text"] = labels.regions.text.tolist()
        else:
            columns["regions"] = labels.grouped(_rows(self._region_columns(labels.regions)))
        if self.profile.sized:
            columns["width"] = pictures.width.tolist()
            columns["height"] = pictures.height.tolist()
        columns |= _kept_columns(pictures.extra, [key for key in self.extra_keys if key not in columns])
        if self.has_splits:
            columns["split"] = pictures.split.tolist()
        return columns

    def _region_columns(self, regions: Regions) -> Columns:
        points = regions.shapes.xy.tolist()
        columns = {
            "points": [points[start:stop] for start, stop in pairwise(regions.shapes.offsets.tolist())],
            "text": regions.text.tolist(),
            "ignore": regions.ignore.tolist(),
        }
        if self.profile.scored:
            columns["confidence"] = regions.confidence.tolist()
        if self.profile.scripts:
            columns["script"] = regions.script.tolist()
        return columns | _kept_columns(regions.extra, self.region_keys)


def _kept_columns(packed: Texts, keys: list[str]) -> Columns:
    kept = [extra.unpack("hf", own) for own in packed] if keys else []
    return {key: [values.get(key) for values in kept] for key in keys}


def write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    extra_keys = _extra_keys(labels.pictures.extra for labels in batches)
    region_keys = _extra_keys(labels.regions.extra for labels in batches)
    table = _Table(batches.profile, extra_keys, region_keys, any(batches.profile.splits))
    try:
        if out.main.lower().endswith(".parquet"):
            _write_with_pictures(batches, table, out)
        else:
            _write_imagefolder(batches, table, out, options)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid, pa.ArrowTypeError) as error:
        cause = "a field of the source is an empty object, or has several types, and a typed column can hold neither"
        cure = "Correct that field, or write --to parquet, which holds everything."
        raise refusal("bad-record", Place(detail=str(error)), cause=cause, cure=cure) from None


def _extra_keys(columns: Iterable[Texts]) -> list[str]:
    keys: dict[str, None] = {}
    for column in columns:
        for packed in column[column.contains('"hf"')].distinct():
            keys |= dict.fromkeys(extra.unpack("hf", packed))
    return list(keys)


def _rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _common_schema(schemas: Iterable[Any]) -> Any:
    """Where one part has only nulls in a column, or only whole numbers, another part says what its type is."""
    return pa.unify_schemas(list(schemas), promote_options="permissive")


def _schema_of(groups: Iterable[Columns]) -> Any:
    return _common_schema(pa.table(columns).schema for columns in groups)


def _write_with_pictures(batches: Spool, table: _Table, out: Output) -> None:
    if "image" in table.extra_keys:
        out.log.add("lost-extra", cause="the pictures took the place of the source's column `image`")
        table = replace(table, extra_keys=[key for key in table.extra_keys if key != "image"])
    without_pictures = (labels.with_pictures(picture=None) for labels in batches)
    groups = regrouped(without_pictures, GROUP_REGIONS) if batches.profile.pictures else without_pictures
    schema = _schema_of(map(table.columns, groups))
    with parquet_files.writer(out, out.main, parquet_files.with_image_field(schema)) as writer:
        for run in runs_of(batches, parquet_files.ROWS_WITH_PICTURES):
            labels = Labels.concat(list(run))
            rows = pa.table(table.columns(labels), schema)
            every = np.ones(len(labels.pictures), bool)
            writer.write_table(parquet_files.with_image_column(rows, labels.pictures, every))


def _write_imagefolder(batches: Spool, table: _Table, out: Output, options: LayoutOptions) -> None:
    by_split = not out.single_file and (table.has_splits or _names_have_split_words(batches))
    if by_split:
        batches = without_split_folders(batches, hub_folder).map(partial(_with_safe_folders, log=out.log))
        table = replace(table, has_splits=True)

    @cache
    def folder_of(split: str | None) -> str:
        return f"{hub_folder(split or 'train')}/" if by_split else ""

    def folders_of(labels: Labels) -> list[str]:
        return list(map(folder_of, labels.pictures.split))

    placed = batches.map(lambda labels: after_placing(labels, out, options, folders_of(labels)))

    def metadata(folder: str) -> Iterator[Columns]:
        own = (labels.keep_pictures(np.array(folders_of(labels), str) == folder) for labels in placed)
        for labels in regrouped(own, GROUP_REGIONS):
            yield {"file_name": labels.pictures.file_name.tolist(), **table.columns(labels)}

    folders = list(dict.fromkeys(map(folder_of, batches.profile.splits))) or [""]
    schema = _schema_if_types_differ([metadata(folder) for folder in folders])
    for folder in folders:
        if schema is None:
            out.line_batches(folder + out.main, map(_json_lines, metadata(folder)))
        else:
            _write_typed(metadata(folder), schema, out, folder + "metadata.parquet")


def _names_have_split_words(batches: Spool) -> bool:
    """Without a split's folder, `datasets` would load only the pictures that have such a word, and not their labels."""
    return any(hub_words("/".join(map(relative_name, labels.pictures.names()))) for labels in batches)


def _with_safe_folders(labels: Labels, log: Log) -> Labels:
    """`datasets` takes a picture in train/test_images/ for one of the test set too."""
    stated = list(map(relative_name, labels.pictures.names()))
    names = []
    for name, split in zip(stated, labels.pictures.split, strict=True):
        folder, slash, base = name.rpartition("/")
        names.append(hidden_from_hub(folder, purpose(split) or "train") + slash + base if folder else name)
    cause = "its folder has the name of another split, so that got a capital letter, which `datasets` passes over"
    labels.flag_pictures(log, "lost-id", np.array(names, object) != np.array(stated, object), cause=cause, cure="")
    return labels.with_pictures(file_name=names)


def _schema_if_types_differ(splits: list[Iterator[Columns]]) -> Any:
    """From JSON, a split without texts would get other types than the rest, and `datasets` would refuse them all."""
    if len(splits) < 2:
        return None
    schemas = list(map(_schema_of, splits))
    common = _common_schema(schemas)
    return None if all(schema == common for schema in schemas) else common


def _json_lines(columns: Columns) -> list[str]:
    return [msgspec.json.encode(row).decode() for row in _rows(columns)]


def _write_typed(groups: Iterable[Columns], schema: Any, out: Output, name: str) -> None:
    with parquet_files.writer(out, name, schema) as writer:
        for columns in groups:
            writer.write_table(pa.table(columns, schema))
