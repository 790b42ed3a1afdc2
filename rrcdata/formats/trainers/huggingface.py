"""Hugging Face `datasets`: an imagefolder with metadata, or Parquet with the pictures inside."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from rrcdata.core import extra
from rrcdata.core.arrays import offsets_of
from rrcdata.core.columns import Blobs
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Kind, Labels, Pictures, Regions
from rrcdata.core.places import PictureFiles
from rrcdata.core.profile import Profile
from rrcdata.core.schema import is_row_index
from rrcdata.files.pictures import suffix_of
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.layout import LayoutOptions, split_in
from rrcdata.formats.parsing import parquet_files
from rrcdata.formats.parsing.json_files import Flag, Record, Size, Text, convert_record, known, transcription
from rrcdata.formats.parsing.line_lists import in_batches, json_records, shapes_of, with_role_by_confidence
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers import huggingface_writer
from rrcdata.formats.trainers.word_list import WORDS_ONLY

SUFFIXES = (".jsonl", ".csv", ".parquet")
_TEXT_COLUMNS = ("label", "transcription", "ground_truth", "caption")
_PARQUET_ROWS = 4096  # that become Python objects at once; fewer where they carry pictures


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


class _Stored(NamedTuple):
    """A row as the file has it."""

    position: int  # from 0
    line: int  # 0 in Parquet
    values: dict[str, Any]


class _Picture(NamedTuple):
    """A row that has been understood."""

    line: int
    name: str
    row: Row
    content: bytes | None
    extra: str | None

    @property
    def labelled(self) -> bool:
        return self.row.regions is not None or self.row.text is not None

    @property
    def kind(self) -> Kind:
        return "word" if self.row.regions is None and self.row.text is not None else "scene"

    @property
    def items(self) -> list[Item]:
        return [Item(text=self.row.text)] if self.kind == "word" else self.row.regions or []


def _fits(preview: FilePreview) -> bool:
    if parquet_files.is_parquet(preview):
        with parquet_files.opened(preview) as file:
            columns = file.schema_arrow.names
        return "id" not in columns or ("regions" not in columns and "image" in columns)
    first_line = preview.lines[0] if preview.lines else ""
    suffix = preview.name.rpartition(".")[2].lower()
    return (suffix == "jsonl" and '"file_name"' in first_line) or (suffix == "csv" and "file_name" in first_line)


def _read(request: ReadRequest[LayoutOptions], log: Log) -> Reading:
    files = documents(request, SUFFIXES, _fits, log)
    return each_list(request, files, lambda file: with_role_by_confidence(_batches(file, request, log)), log)


def _batches(file: FilePreview, request: ReadRequest[LayoutOptions], log: Log) -> Iterator[Labels]:
    cause = "the row has neither `text` nor `regions`, so it is unlabelled"
    cure = "Rename the column that has them."
    for run in _runs(file, log):
        pictures = _pictures(run, file, log)
        for batch in in_batches(pictures, request.is_full, regions_of=lambda picture: len(picture.items)):
            labels = _labels(batch, file)
            labels.flag_pictures(log, "unlabelled-picture", ~labels.pictures.labelled, cause=cause, cure=cure)
            yield with_marks(labels, log)


def _runs(file: FilePreview, log: Log) -> Iterable[Iterable[_Stored]]:
    """The rows, in runs that no batch may span: rows that carry pictures are too large to gather."""
    if parquet_files.is_parquet(file):
        return _parquet_runs(file)
    if file.is_json:
        numbered = ((line, record.other or {}) for line, record in json_records(file, Record, log))
        return [_positioned(numbered)]
    for _ in _csv_rows(file):
        pass  # a broken table is refused before any of its rows is judged
    return [_positioned(_csv_rows(file))]


def _positioned(numbered: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[_Stored]:
    return (_Stored(position, line, values) for position, (line, values) in enumerate(numbered))


def _parquet_runs(file: FilePreview) -> Iterator[list[_Stored]]:
    partition = parquet_files.partition_of(file)
    passed = 0
    with parquet_files.opened(file) as table:
        columns = [name for name in table.schema_arrow.names if not is_row_index(name)]
        for batch in parquet_files.record_batches(table, _PARQUET_ROWS, columns):
            yield [_Stored(position, 0, partition | row) for position, row in enumerate(batch.to_pylist(), passed)]
            passed += batch.num_rows


def _csv_rows(file: FilePreview) -> Iterator[tuple[int, dict[str, Any]]]:
    """With their line numbers. An empty cell has no value, but an empty text is a text."""
    header = file.lines[0] if file.lines else ""
    lines = (line + "\n" for line in file.source.each_line(file.name))
    reader = csv.DictReader(lines, delimiter=max(",;\t", key=header.count), restkey="(more)")
    try:
        for row in reader:
            if any(row.values()):
                yield reader.line_num, {column: cell for column, cell in row.items() if cell or column == "text"}
    except csv.Error as error:
        raise refusal("bad-file", Place(file.where, reader.line_num, detail=str(error))) from None


def _pictures(rows: Iterable[_Stored], file: FilePreview, log: Log) -> Iterator[_Picture]:
    for stored in rows:
        try:
            yield _picture(stored, file)
        except (ValueError, TypeError, msgspec.ValidationError) as error:
            detail = f"row {stored.position + 1}: {error}"
            log.add("bad-record", Place(file.where, stored.line or None, detail=detail))


def _picture(stored: _Stored, file: FilePreview) -> _Picture:
    values = stored.values
    image = values.pop("image") if isinstance(values.get("image"), dict) else {}
    content = image["bytes"] if isinstance(image.get("bytes"), bytes) else None
    row = convert_record(_with_text_column(values), Row)
    kept = extra.pack("hf", known(**row.other or {}))
    name = row.file_name or image.get("path")
    if not name and content is not None:
        table = id_of(base_name(file.name)).partition(".")[0]
        name = f"{table}_{stored.position}{suffix_of(content)}"
    if not name or not isinstance(name, str):
        raise ValueError("the row has neither a file_name nor an image")
    return _Picture(stored.line, name, row, content, kept)


def _with_text_column(values: dict[str, Any]) -> dict[str, Any]:
    """Datasets have several names for it."""
    for column in _TEXT_COLUMNS:
        if "text" not in values and isinstance(values.get(column), str | int):
            values["text"] = values.pop(column)
    return values


def _labels(batch: list[_Picture], file: FilePreview) -> Labels:
    groups = [picture.items for picture in batch]
    regions = _region_columns(list(chain.from_iterable(groups)))
    return Labels(_picture_columns(batch, file), regions, offsets_of(list(map(len, groups))))


def _picture_columns(batch: list[_Picture], file: FilePreview) -> Pictures:
    usual_split = _split_by_name(file)
    return Pictures.of(
        len(batch),
        id=[id_of(picture.name) for picture in batch],
        file_name=[picture.name for picture in batch],
        width=[picture.row.width for picture in batch],
        height=[picture.row.height for picture in batch],
        split=[picture.row.split or usual_split for picture in batch],
        kind=[picture.kind for picture in batch],
        labelled=[picture.labelled for picture in batch],
        extra=[picture.extra for picture in batch],
        file=file.where,
        line=[picture.line for picture in batch],
        picture=_carried(batch, file),
    )


def _carried(batch: list[_Picture], file: FilePreview) -> PictureFiles | None:
    contents = Blobs.of([picture.content for picture in batch])
    return None if contents.all_null else PictureFiles.carried(file.where, contents)


def _region_columns(items: list[Item]) -> Regions:
    return Regions.of(
        len(items),
        shapes=shapes_of([item.points or () for item in items]),
        text=[transcription(item.text) for item in items],
        ignore=[bool(item.ignore) for item in items],
        confidence=[item.confidence for item in items],
        script=[item.script for item in items],
    )


def _split_by_name(file: FilePreview) -> str | None:
    """As in train/metadata.jsonl, or train-00000-of-00002.parquet."""
    folder = file.where.replace("\\", "/").split("/")[-2:-1]
    first_word = base_name(file.name).partition("-")[0]
    return split_in([*folder, first_word])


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
    write=huggingface_writer.write,
    holds=_holds,
)
