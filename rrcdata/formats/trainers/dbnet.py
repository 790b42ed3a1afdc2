"""The JSON of DBNet.pytorch and PytorchOCR, in which copies of LSVT, ArT and MLT are passed round."""

from itertools import chain
from typing import Any

from msgspec import Raw

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of, is_absolute, relative_name, telling_folders
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.json_files import (
    NULL,
    Flag,
    JsonFile,
    Record,
    Size,
    Text,
    transcription,
    with_inner_records,
)
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

NAME = "dbnet"


class Entry(Record):
    img_name: str
    annotations: Raw = NULL
    width: Size = None
    height: Size = None


class Outlined(Record):
    polygon: list[tuple[float, float]]
    illegibility: Flag = None
    language: str | None = None


class Char(Outlined):
    char: Text = None


class Word(Outlined):
    text: Text = None
    chars: list[Char] | None = None

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Characters may have unknown keys too."""
        return with_inner_records(values, "chars", Char)


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json or "data_list" not in preview.json.keys:
        return False
    first = preview.json.sample(preview.json.keys["data_list"])
    return "img_name" in first and "img_path" not in first


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("DBNet's, with a `data_list`", "data_list")
    folder = _folder(file.value("data_root", str | None) or "")
    builder = Builder()
    for raw in file.items("data_list"):
        if entry := file.record(raw, Entry, log):
            name = folder + entry.img_name
            words = file.optional_records(entry.annotations, Word, log, entry.img_name)
            builder.picture(
                id_of(name),
                file_name=name,
                width=entry.width,
                height=entry.height,
                labelled=words is not None,
                extra=extra.pack(NAME, entry.other),
                file=file.where,
            )
            _add_regions(builder, words or [])
    return with_marks(builder.build(), log)


def _folder(root: str) -> str:
    """To put before the names. An absolute root is another machine's, and one such as `images` tells nothing."""
    folder = "" if is_absolute(root) else relative_name(root + "/")
    return f"{folder}/" if folder and telling_folders(f"{folder}/") else ""


def _add_regions(builder: Builder, words: list[Word]) -> None:
    """A character without a polygon is a placeholder."""
    chars = [(parent, char) for parent, word in enumerate(words) for char in word.chars or () if char.polygon]
    for word in words:
        _add_region(builder, word, word.text, level="word" if chars else None)
    for parent, char in chars:
        _add_region(builder, char, char.char, level="char", parent=parent)


def _add_region(builder: Builder, item: Outlined, text: Text, level: str | None, parent: int | None = None) -> None:
    builder.region(
        chain.from_iterable(item.polygon),
        text=None if item.illegibility and text == "" else transcription(text),
        ignore=bool(item.illegibility),
        script=item.language or None,
        level=level,
        parent=parent,
        extra=extra.pack(NAME, item.other),
    )


DBNET = Format(
    name=NAME,
    summary="The JSON of the trainers DBNet.pytorch and PytorchOCR",
    verified="the source code of the trainers' loaders; no real file",
    options=FormatOptions,
    suffixes=(".json",),
    file="train.json",
    frame="view",
    nearest="mmocr",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
)
