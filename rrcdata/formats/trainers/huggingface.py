"""Hugging Face `datasets`: an imagefolder with metadata, or Parquet with the pictures inside."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Ints, offsets_of
from rrcdata.core.columns import Blobs
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Kind, Labels, Pictures, Regions
from rrcdata.core.places import PictureFiles
from rrcdata.core.profile import Profile
from rrcdata.files.pictures import suffix_of
from rrcdata.formats.contract import SPECIFIC_FIT, WORDS_ONLY, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list, in_folder
from rrcdata.formats.layout import LayoutOptions, split_in
from rrcdata.formats.parsing import parquet_files
from rrcdata.formats.parsing.json_files import Flag, Record, Size, Text, convert_record, known, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.row_batches import in_batches, shapes_of, with_role_by_confidence
from rrcdata.formats.picture_sizes import flag_missing_sizes, found_sizes, in_pixels
from rrcdata.formats.trainers import huggingface_objects as objects
from rrcdata.formats.trainers import huggingface_writer
from rrcdata.formats.trainers.huggingface_documents import cord_columns, document_in
from rrcdata.formats.trainers.huggingface_objects import Boxes, Convention, Example
from rrcdata.formats.trainers.huggingface_rows import TEXT_COLUMNS, Stored, csv_header, runs
from rrcdata.formats.trainers.mmocr_lines import is_detection

SUFFIXES = (".jsonl", ".csv", ".parquet")
_SAMPLE_FILES = 4  # the first rows of so many files show how the boxes of `objects` are meant
_SAMPLE_ROWS = 256
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, msgspec.ValidationError)  # of a row's shape


class HubOptions(LayoutOptions):
    text: str | None = Field(None, description="To read: the column, or the key in `objects`, that has the texts.")
    bbox: Convention | None = Field(
        None, description="To read `objects`: a corner and a size, two corners, or a centre and a size."
    )


class Item(Record):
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


class _Picture(NamedTuple):
    """A row that has been understood."""

    line: int
    name: str
    row: Row
    split: str | None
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
            has_pictures = bool(parquet_files.picture_columns(file.schema_arrow))
        return "id" not in columns or ("regions" not in columns and (has_pictures or "objects" in columns))
    name = base_name(preview.name).lower()
    if not preview.is_json:
        return name == "metadata.csv" and csv_header(preview) is not None
    return name.endswith((".jsonl", ".csv")) and '"file_name"' in preview.lines[0] and not is_detection(preview)


def _read(request: ReadRequest[HubOptions], log: Log) -> Reading:
    files = list(documents(request, SUFFIXES, _fits, log))
    sample = islice(filter(_has_objects, files), _SAMPLE_FILES)
    examples = [example for file in sample for example in _Reader(file, request, Boxes()).example_boxes()]
    boxes = objects.decide_boxes(examples, request.options.bbox, Place(str(request.source.path)), log)

    def read(file: FilePreview) -> Iterator[Labels]:
        return with_role_by_confidence(_Reader(file, request, boxes).batches(log))

    return each_list(request, files, read, log)


def _has_objects(file: FilePreview) -> bool:
    if not parquet_files.is_parquet(file):
        return '"objects"' in file.head
    with parquet_files.opened(file) as table:
        return "objects" in table.schema_arrow.names


@dataclass(frozen=True)
class _Reader:
    file: FilePreview
    request: ReadRequest[HubOptions]
    boxes: Boxes

    def batches(self, log: Log) -> Iterator[Labels]:
        cause = "the row has neither a text nor regions, so it is unlabelled"
        cure = "If a column has the texts, name it with --from hf:text=COLUMN."
        for run in runs(self.file, log):
            pictures = self._pictures(run, log)
            for batch in in_batches(pictures, self.request.is_full, regions_of=lambda picture: len(picture.items)):
                labels = _labels(batch, self.file)
                labels.flag_pictures(log, "unlabelled-picture", ~labels.pictures.labelled, cause=cause, cure=cure)
                yield with_marks(self._in_pixels(labels, log) if self.boxes.shares else labels, log)

    def example_boxes(self) -> Iterator[Example]:
        """The boxes of the first rows. Faults are left for the reading itself to report."""
        try:
            rows = list(islice(chain.from_iterable(runs(self.file, Log())), _SAMPLE_ROWS))
        except RrcdataError:
            return
        found = []
        for stored in rows:
            with suppress(*_FAULTS):
                has_regions = stored.values.get("regions") is not None  # then `objects` is only a further column
                stated = None if has_regions else objects.objects_of(stored.values.get("objects"))
                found.append((self._picture(stored), stated or []))
        sizes = self._sizes(_labels([picture for picture, _ in found], self.file), Log()).tolist()
        for (_, stated), size in zip(found, sizes, strict=True):
            yield from objects.examples(stated, size)

    def _sizes(self, labels: Labels, log: Log) -> Ints:
        return found_sizes(in_folder(labels, self.file.name).pictures, self.request, log)

    def _in_pixels(self, labels: Labels, log: Log) -> Labels:
        labels = labels.with_sizes(self._sizes(labels, log))
        flag_missing_sizes(labels, log)
        return in_pixels(labels)

    def _pictures(self, rows: Iterable[Stored], log: Log) -> Iterator[_Picture]:
        for stored in rows:
            try:
                yield self._picture(stored)
            except _FAULTS as error:
                fault = f"there is no {error}" if isinstance(error, KeyError) else error
                place = Place(self.file.where, stored.line or None, detail=f"row {stored.position + 1}: {fault}")
                log.add("bad-record", place)

    def _picture(self, stored: Stored) -> _Picture:
        values = stored.values
        image = values.pop("image") if isinstance(values.get("image"), dict) else {}
        content = image["bytes"] if isinstance(image.get("bytes"), bytes) else None
        row = self._row(stored)
        kept = extra.pack("hf", known(**row.other or {}))
        name = row.file_name or image.get("path")
        if not name and content is not None:
            table = id_of(base_name(self.file.name)).partition(".")[0]
            name = f"{table}_{stored.position}{suffix_of(content)}"
        if not name or not isinstance(name, str):
            raise ValueError("the row has neither a file_name nor an image")
        # An export may need the folder train/ for pictures of no split, and then says so with a null.
        split = row.split if "split" in values else self._usual_split
        return _Picture(stored.line, name, row, split or None, content, kept)

    @cached_property
    def _usual_split(self) -> str | None:
        """As in train/metadata.jsonl, or train-00000-of-00002.parquet."""
        folder = self.file.where.replace("\\", "/").split("/")[-2:-1]
        first_word = base_name(self.file.name).partition("-")[0]
        return split_in([*folder, first_word])

    def _row(self, stored: Stored) -> Row:
        values = stored.values
        named = self.request.options.text
        items = values.pop("regions", None)
        stated = objects.objects_of(values.get("objects")) if items is None else None
        if stated is not None:
            items = [objects.object_region(fields, self.boxes, named) for fields in stated]
            del values["objects"]
        column = named or _text_column(stored)
        document = document_in(values.get(column), column) if items is None else None
        if document and "valid_line" in document:
            values |= cord_columns(document, column)
            items = values.pop("regions")
        # What is not the text of a crop, such as the caption of a scene, is kept as a column.
        text = values.pop(column, None) if items is None and not document else None
        unused = values.pop("text", None)
        row = convert_record(values | {"text": text}, Row)
        if unused is not None:
            row.other = (row.other or {}) | {"text" if text is None else "former_text": unused}
        row.regions = None if items is None else _items(items)
        return row


def _text_column(stored: Stored) -> str:
    """Datasets have several names for it. A class is the text only where there is no other."""
    if "text" in stored.values:
        return "text"
    present = [column for column in TEXT_COLUMNS if isinstance(stored.values.get(column), str | int)]
    return min(present, key=stored.classes.__contains__, default="text")


def _items(stated: Sequence[Any]) -> list[Item]:
    try:
        return msgspec.convert(stated, list[Item], strict=False)
    except msgspec.ValidationError:  # the slow way keeps unknown fields
        return [convert_record(fields, Item) for fields in msgspec.convert(stated, list[dict[str, Any]])]


def _labels(batch: list[_Picture], file: FilePreview) -> Labels:
    groups = [picture.items for picture in batch]
    regions = _region_columns(list(chain.from_iterable(groups)))
    return Labels(_picture_columns(batch, file), regions, offsets_of(list(map(len, groups))))


def _picture_columns(batch: list[_Picture], file: FilePreview) -> Pictures:
    return Pictures.of(
        len(batch),
        id=[id_of(picture.name) for picture in batch],
        file_name=[picture.name for picture in batch],
        width=[picture.row.width for picture in batch],
        height=[picture.row.height for picture in batch],
        split=[picture.split for picture in batch],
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
        extra=[extra.pack("hf", known(**item.other)) if item.other else None for item in items],
    )


def _holds(profile: Profile, options: HubOptions) -> Holds:
    crops = replace(WORDS_ONLY, size="optional", split=True, source_under="hf", extra=("hf",))
    if profile.of_words:
        return crops
    return replace(
        crops,
        kinds=("scene",),
        shape="any",
        text="optional",
        ignore="flag",
        confidence="optional",
        script="optional",
        empty=True,
    )


HF = Format(
    name="hf",
    summary="Hugging Face datasets: a folder of pictures (imagefolder), or a .parquet file with them inside",
    verified="Hugging Face's `datasets`, which loads the export and decodes its pictures",
    options=HubOptions,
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
