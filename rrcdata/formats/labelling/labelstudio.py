"""Label Studio's OCR tasks. A region is several results with one id, in percentages of the picture."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file, each_batch
from rrcdata.formats.documents import each_document
from rrcdata.formats.labelling.labelstudio_writer import NAME, TEXT_LABEL, LabelStudioOptions, write_tasks
from rrcdata.formats.layout import clip
from rrcdata.formats.parsing.json_files import JsonFile, Size, Text, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box, ellipse, turned

_IGNORE_LABELS = {"ignore", "illegible", "do not care", "don't care", "dont_care", "###"}
_ANNOTATION = re.compile(rb'"annotations"\s*:\s*\[\s*\{')
_UPLOAD_PREFIX = re.compile(r"^(/data/upload/\d+/)[0-9a-f]{8}-")


class Value(msgspec.Struct):
    points: list[tuple[float, float]] | None = None
    x: float | None = None
    y: float = 0
    width: float | None = None
    height: float = 0
    radiusX: float | None = None
    radiusY: float = 0
    rotation: float = 0
    text: list[Text] | str | None = None
    labels: list[str] = []
    choices: list[str] = []
    rectanglelabels: list[str] = []
    polygonlabels: list[str] = []
    ellipselabels: list[str] = []

    @property
    def has_outline(self) -> bool:
        return bool(self.points) or (self.x is not None and (self.width, self.radiusX) != (None, None))

    @property
    def all_labels(self) -> list[str]:
        return [*self.labels, *self.rectanglelabels, *self.polygonlabels, *self.ellipselabels, *self.choices]


class Result(msgspec.Struct):
    id: str | int | None = None
    type: str = ""
    from_name: str = ""
    original_width: Size = None
    original_height: Size = None
    score: float | None = None
    value: Value | None = None


class Work(msgspec.Struct):
    result: list[Result] = []
    was_cancelled: bool = False


class Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[Work] = []
    predictions: list[Work | int] = []  # an export may list only their ids


class Picture(NamedTuple):
    """What a task says of its picture. A side is 0 where it is not known."""

    name: str
    width: int
    height: int
    other_data: dict[str, Any]


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and isinstance(preview.json.sample().get("data"), dict)


def _read(request: ReadRequest[LabelStudioOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect_list("a list of Label Studio tasks, as its JSON export is")
    # In a partly reviewed project, a model's predictions must not pass for the truth of the other pictures.
    annotated = _ANNOTATION.search(file.data) is not None
    builder = Builder()
    for raw in file.items():
        try:
            task = msgspec.json.decode(raw, type=Task, strict=False)
            works = _works(task, annotated=annotated)
            picture = _picture(task.data, works[-1].result if works else [])
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            file.fault(log, raw, str(error))
            continue
        place = Place(file.where, image=picture.name)
        if annotated and task.predictions and not works:
            cause = "it has only predictions, so it is unlabelled"
            log.add("unlabelled-picture", place, cause=cause, cure="Review it in Label Studio.")
        _add_picture(builder, picture, works, place, log)
    labels = with_marks(builder.build(), log)
    return labels if annotated or not len(labels.regions) else replace(labels, role="results")


def _works(task: Task, *, annotated: bool) -> list[Work]:
    if annotated:
        return [work for work in task.annotations if not work.was_cancelled]
    return [work for work in task.predictions if isinstance(work, Work)]


def _picture(data: dict[str, Any], results: list[Result]) -> Picture:
    url_key = _url_key(data)
    stated_size = [data.get("width"), data.get("height")]
    width, height = msgspec.convert(stated_size, tuple[Size, Size], strict=False)
    sized = next((result for result in results if result.original_width and result.original_height), None)
    if sized:
        width = sized.original_width
        height = sized.original_height
    if results and not (width and height):
        raise ValueError("no result has original_width and original_height")
    other_data = {key: value for key, value in data.items() if key not in (url_key, "width", "height")}
    return Picture(_file_name(data[url_key]), width or 0, height or 0, other_data)


def _url_key(data: dict[str, Any]) -> str:
    """The key of the picture's URL: a usual one, or one whose value names a picture, or else the first text."""
    naming_pictures = [key for key, value in data.items() if _names_picture(str(value))]
    for key in ("ocr", "image", *naming_pictures, *data):
        if isinstance(data.get(key), str):
            return key
    raise ValueError("`data` has no picture")


def _names_picture(url: str) -> bool:
    unsigned = url.partition("?X-")[0]  # cloud storage puts its signature there
    return unsigned.lower().endswith(PICTURE_SUFFIXES)


def _file_name(url: str) -> str:
    # An upload gets eight random digits before its name, which the user's own copy does not have.
    url = _UPLOAD_PREFIX.sub(r"\1", url)
    if "?d=" in url:  # a file of the local storage
        return unquote(url.partition("?d=")[2])
    if url.startswith("/") or "://" in url:
        return unquote(base_name(url.partition("?")[0]))
    return unquote(url)


def _add_picture(builder: Builder, picture: Picture, works: list[Work], place: Place, log: Log) -> None:
    builder.picture(
        id_of(picture.name),
        file_name=picture.name,
        width=picture.width,
        height=picture.height,
        labelled=bool(works),
        extra=extra.pack(NAME, picture.other_data),
        file=place.file,
    )
    if len(works) > 1:
        cause = "of several annotations, only the last was read"
        log.add("lost-regions", place, cause=cause, cure="Delete the others.")
    if works:
        for results in _by_region(works[-1].result):
            _add_region(builder, results, picture, place, log)


def _by_region(results: list[Result]) -> list[list[Result]]:
    """A result without an id is a region by itself."""
    groups = defaultdict(list)
    for position, result in enumerate(results):
        groups[position if result.id is None else str(result.id)].append(result)
    return list(groups.values())


def _add_region(builder: Builder, results: list[Result], picture: Picture, place: Place, log: Log) -> None:
    shape = next((value for value in _values(results) if value.has_outline), None)
    if shape is None:
        _note_unread(results, place, log)
        return
    names = [name for value in _values(results) for name in value.all_labels]
    others = [name for name in names if name != TEXT_LABEL and not _means_ignore(name)]
    builder.region(
        [round(value, 6) for value in _outline(shape, picture)],
        text=_text(results, place, log),
        ignore=any(map(_means_ignore, names)),
        confidence=_score(results),
        extra=extra.pack(NAME, {"labels": others}) if others else None,
    )


def _values(results: list[Result]) -> list[Value]:
    return [result.value for result in results if result.value]


def _score(results: list[Result]) -> float | None:
    return next((result.score for result in results if result.score is not None), None)


def _means_ignore(label: str) -> bool:
    return label.lower() in _IGNORE_LABELS


def _note_unread(results: list[Result], place: Place, log: Log) -> None:
    if any(result.type.startswith(("brush", "bitmask")) for result in results):
        cure = "Label it as a polygon or a rectangle, or leave it out with --skip-invalid."
        log.add("bad-record", place, cause="a painted region has no outline that can be read", cure=cure)
    else:
        cause = f"a result of type {results[0].type} has no outline, and was not read"
        log.add("lost-regions", place, cause=cause, cure="")


def _text(results: list[Result], place: Place, log: Log) -> str | None:
    """From the text field that is named for the transcription, or else from the first."""
    fields = [result for result in results if result.value and result.value.text is not None]
    fields.sort(key=lambda result: "transcri" not in result.from_name)
    for other in fields[1:]:
        cause = f"only one text field of a region is read, and not `{other.from_name}`"
        log.add("lost-extra", place, cause=cause, cure="Name the one with the text `transcription`.")
    written = _values(fields)[0].text if fields else None
    if isinstance(written, str):
        return written
    return " ".join(transcription(line) or "" for line in written) if written else None


def _outline(shape: Value, picture: Picture) -> list[float]:
    """In pixels, and only then turned: percentages are not square."""
    across = picture.width / 100
    down = picture.height / 100
    if shape.points:
        return [value for x, y in shape.points for value in (x * across, y * down)]
    x = (shape.x or 0) * across
    y = shape.y * down
    if shape.radiusX is None:
        upright = box(x, y, x + (shape.width or 0) * across, y + shape.height * down)
    else:
        upright = ellipse((x, y), shape.radiusX * across, shape.radiusY * down)
    return turned(upright, math.radians(shape.rotation), (x, y))


LABEL_STUDIO = Format(
    name=NAME,
    summary="Label Studio OCR tasks, with their labelling configuration",
    verified="no real sample; its SDK validates the export",
    options=LabelStudioOptions,
    suffixes=(".json",),
    file="tasks.json",
    folder=True,
    companions=(".config.xml",),
    frame="view",
    recognise=any_file(_fits),
    read=_read,
    write=write_tasks,
    holds=Holds(
        shape="polygon",
        ignore="flag",
        confidence="optional",
        size="required",
        file_name="required",
        unlabelled=True,
        extra=(NAME,),
        pictures="optional",
        shares=True,
        fit=each_batch(clip),
    ),
)
