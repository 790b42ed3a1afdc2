"""Hugging Face `datasets`: an imagefolder with metadata, or Parquet with the pictures inside."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile, Store
from rrcdata.core.profile import Profile
from rrcdata.files.pictures import suffix_of
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import by_confidence, each_document
from rrcdata.formats.layout import LayoutOptions, place_pictures, split_in
from rrcdata.formats.parsing import parquet_files
from rrcdata.formats.parsing.json_files import (
    Flag,
    Record,
    Size,
    Text,
    convert_record,
    json_lines,
    known,
    transcription,
)
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers.word_list import WORDS_ONLY

SUFFIXES = (".jsonl", ".csv", ".parquet")
_TEXT_COLUMNS = ("label", "transcription", "ground_truth", "caption")


class Item(msgspec.Struct):
    points: list[tuple[float, float]] | None = None
    text: Text = None
    ignore: Flag = None
    confidence: float | None = None
    script: str | None = None


class Row(Record):
    file_name: str = ""
    text: Text = None
    regions: list[Item] | None = None
    width: Size = None
    height: Size = None
    split: str | None = None


def _fits(preview: FilePreview) -> bool:
    if not parquet_files.is_parquet(preview):
        first, suffix = preview.lines[0] if preview.lines else "", preview.name.rpartition(".")[2].lower()
        return ('"file_name"' in first and suffix == "jsonl") or ("file_name" in first and suffix == "csv")
    with parquet_files.opened(preview) as file:
        return "id" not in (names := file.schema_arrow.names) or ("regions" not in names and "image" in names)


def _rows(preview: FilePreview, log: Log) -> Iterable[tuple[int, dict[str, Any]]]:
    if parquet_files.is_parquet(preview):
        from rrcdata.core.schema import is_row_index

        with parquet_files.opened(preview) as file:
            columns = [name for name in file.schema_arrow.names if not is_row_index(name)]
            batches, partition = file.iter_batches(1024, columns=columns), parquet_files.partition_of(preview)
            return [(0, partition | row) for batch in batches for row in batch.to_pylist()]
    if preview.is_json:
        return [(number, row.other or {}) for number, row in json_lines(preview.source, preview.name, Record, log)]
    delimiter = max(",;\t", key=(preview.lines or [""])[0].count)
    reader = csv.DictReader(
        (line + "\n" for line in preview.source.lines(preview.name)), delimiter=delimiter, restkey="(more)"
    )
    try:
        return [
            (reader.line_num, {k: v for k, v in row.items() if v or k == "text"}) for row in reader if any(row.values())
        ]
    except csv.Error as error:
        log.add("bad-file", Place(preview.where, reader.line_num, detail=str(error)))
        return []


def _read_file(preview: FilePreview, log: Log) -> Labels:
    builder, folder_split = (
        Builder(),
        split_in(preview.where.replace("\\", "/").split("/")[-2:-1] + base_name(preview.name).split("-")[:1]),
    )
    for position, (number, values) in enumerate(_rows(preview, log)):
        image = values.pop("image") if isinstance(values.get("image"), dict) else None
        content = (image or {}).get("bytes")
        picture = PictureFile(Store(preview.where), content=content) if isinstance(content, bytes) else None
        if column := next(
            (key for key in _TEXT_COLUMNS if "text" not in values and isinstance(values.get(key), str | int)), None
        ):
            values["text"] = values.pop(column)
        try:
            row = convert_record(values, Row)
            kept = extra.pack("hf", known(**row.other or {}))
            name = (
                row.file_name
                or (image or {}).get("path")
                or (
                    picture
                    and f"{id_of(base_name(preview.name)).partition('.')[0]}_{position}{suffix_of(picture.read())}"
                )
            )
            if not isinstance(name, str):
                raise ValueError("the row has neither a file_name nor an image")
        except (ValueError, TypeError, msgspec.ValidationError) as error:
            log.add("bad-record", Place(preview.where, number or None, detail=f"row {position + 1}: {error}"))
            continue
        crop = row.regions is None and row.text is not None
        builder.picture(
            id_of(name),
            file_name=name,
            width=row.width,
            height=row.height,
            split=row.split or folder_split,
            kind="word" if crop else "scene",
            labelled=crop or row.regions is not None,
            extra=kept,
            file=preview.where,
            line=number,
            picture=picture,
        )
        for item in [Item(text=row.text)] if crop else row.regions or ():
            points = chain.from_iterable(item.points or ())
            builder.region(
                points,
                text=transcription(item.text),
                ignore=bool(item.ignore),
                confidence=item.confidence,
                script=item.script,
            )
    labels = builder.build()
    cause, cure = "the row has neither `text` nor `regions`, so it is unlabelled", "Rename the column that has them."
    labels.flag_pictures(log, "unlabelled-picture", ~labels.pictures.labelled, cause=cause, cure=cure)
    return by_confidence(with_marks(labels, log))


def _read(request: ReadRequest[LayoutOptions], log: Log) -> Reading:
    return each_document(request, SUFFIXES, _fits, lambda preview: _read_file(preview, log), log)


def _columns(labels: Labels) -> dict[str, list[Any]]:
    """Every row has every column, in one type, or `datasets` could not infer the features."""
    r, p = labels.regions, labels.pictures
    columns: dict[str, list[Any]] = {"text": r.text.tolist()}
    if not Profile.of(labels).of_words:
        fields = {"points": [r.shapes.ring(i).tolist() for i in range(len(r))], **columns, "ignore": r.ignore.tolist()}
        fields |= {
            name: values
            for name, values in [("confidence", r.confidence.tolist()), ("script", r.script.tolist())]
            if any(v is not None for v in values)
        }
        columns = {
            "regions": labels.grouped(
                [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
            )
        }
    if p.sized.any():
        columns |= {"width": p.width.tolist(), "height": p.height.tolist()}
    owned = [extra.unpack("hf", kept) for kept in p.extra]
    columns |= {key: [own.get(key) for own in owned] for key in dict.fromkeys(chain.from_iterable(owned))}
    return columns | ({"split": p.split.tolist()} if p.split.present.any() else {})


def _write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    labels = batches.whole()
    columns = _columns(labels)
    if out.main.lower().endswith(".parquet"):
        import pyarrow as pa

        table = pa.table(columns)
        with parquet_files.writer(out, out.main, parquet_files.with_image_field(table.schema)) as writer:
            for start in range(0, len(table), parquet_files.ROWS_WITH_PICTURES):
                pictures = labels.pictures[start : start + parquet_files.ROWS_WITH_PICTURES]
                group = table.slice(start, len(pictures))
                writer.write_table(parquet_files.with_image_column(group, pictures, np.ones(len(pictures), bool)))
        return
    splits = labels.pictures.split
    folders = (
        [f"{split or 'train'}/" for split in splits]
        if splits.present.any() and not out.single_file
        else [""] * len(splits)
    )
    columns = {"file_name": place_pictures(labels, out, options, folders), **columns}
    rows: dict[str, list[int]] = {} if folders else {"": []}
    for i, folder in enumerate(folders):
        rows.setdefault(folder, []).append(i)
    parts = {
        folder: {key: [values[i] for i in index] for key, values in columns.items()} for folder, index in rows.items()
    }
    if len(parts) > 1 and _write_typed(parts, columns, out):
        return
    for folder, part in parts.items():
        lines = (
            msgspec.json.encode(dict(zip(part, row, strict=True))).decode() for row in zip(*part.values(), strict=True)
        )
        out.lines(folder + out.main, lines)


def _write_typed(parts: dict[str, dict[str, list[Any]]], whole: dict[str, list[Any]], out: Output) -> bool:
    """From JSON, a split without texts would get other types than the rest, and `datasets` would refuse them all."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.table(whole).schema
    if all(pa.table(part).schema == schema for part in parts.values()):
        return False
    for folder, part in parts.items():
        pq.write_table(pa.table(part, schema), out.reserve(folder + "metadata.parquet"))
    return True


def _holds(profile: Profile, options: LayoutOptions) -> Holds:
    holds = replace(WORDS_ONLY, size="optional", split=True, extra=("hf",))
    scenes = replace(holds, kinds=("scene",), shape="any", text="optional", ignore="flag", empty=True)
    return holds if profile.of_words else replace(scenes, confidence="optional", script="optional")


HF = Format(
    name="hf",
    summary="Hugging Face imagefolder; or, to a .parquet file, Parquet with the pictures inside",
    verified="`datasets` loads the export and decodes its pictures",
    options=LayoutOptions,
    suffixes=SUFFIXES,
    file="metadata.jsonl",
    folder=True,
    splits_in_folders=True,
    embedding_suffixes=(".parquet",),
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
