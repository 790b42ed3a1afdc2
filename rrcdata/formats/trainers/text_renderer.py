"""text_renderer: images/NAME.jpg, and a labels.json with maps from NAME to the text and to the width and height."""

from typing import Any

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of, is_picture
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.json_files import JsonFile, Size, Text, start_of, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

NAME = "text-renderer"


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    members = preview.json.keys
    has_labels = "labels" in members and start_of(members["labels"]) == b"{"
    return has_labels and ("num-samples" in members or "sizes" in members)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("text_renderer's, with `labels`", "labels")
    sizes = file.value("sizes", dict[str, tuple[Size, Size]] | None) or {}
    # Some versions keep further maps by name, such as the characters' boxes.
    maps = {key: value for key, value in file.others("labels", "sizes").items() if isinstance(value, dict)}
    builder = Builder()
    for name, raw in file.members_in("labels"):
        file_name = name if is_picture(name) else f"{name}.jpg"
        width, height = sizes.get(name, (None, None))
        kept: dict[str, Any] = {key: values[name] for key, values in maps.items() if name in values}
        builder.picture(
            id_of(file_name),
            file_name=file_name,
            width=width,
            height=height,
            kind="word",
            extra=extra.pack(NAME, kept),
            file=file.where,
        )
        builder.region(text=transcription(file.decode(raw, Text, name)))
    return with_marks(builder.build(), log)


TEXT_RENDERER = Format(
    name=NAME,
    summary="The texts and sizes of the crops that the generator text_renderer draws",
    verified="the generator's source code; no real file",
    options=FormatOptions,
    suffixes=(".json",),
    file="labels.json",
    nearest="word-list",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
)
