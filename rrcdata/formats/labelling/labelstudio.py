"""Label Studio's OCR tasks. A region is several results with one id, in percentages of the picture."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Pictures
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file, each_batch
from rrcdata.formats.documents import each_document
from rrcdata.formats.labelling import labelstudio_tasks as tasks
from rrcdata.formats.labelling.labelstudio_min import NO_TEXT, is_min, min_tasks
from rrcdata.formats.labelling.labelstudio_tasks import NAME, LabelStudioOptions, Picture, Region, Result, Value
from rrcdata.formats.labelling.labelstudio_writer import write_tasks
from rrcdata.formats.layout import clip
from rrcdata.formats.parsing.json_files import JsonFile, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_sizes import flag_missing_sizes, found_sizes
from rrcdata.geometry.figures import box, ellipse, turned

_IGNORE_LABELS = {"ignore", "illegible", "do not care", "don't care", "dont_care", "###"}
_ANNOTATION = re.compile(rb'"annotations"\s*:\s*\[\s*\{')


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and (isinstance(preview.json.sample().get("data"), dict) or is_min(preview.json))


def _read(request: ReadRequest[LabelStudioOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, request, log), log)


def _read_file(file: JsonFile, request: ReadRequest[LabelStudioOptions], log: Log) -> Labels:
    file.expect_list("a list of Label Studio tasks, as its JSON and JSON-MIN exports are")
    text_name = request.options.text
    first = file.sample()
    has_flat_rows = bool(first) and first.keys().isdisjoint(("data", "annotations", "predictions"))
    if has_flat_rows or is_min(file):
        annotated = True
        pictures = list(_pictures(file, min_tasks(file, text_name, log), log, annotated=True))
        text_name = None
    else:
        # In a partly reviewed project, a model's predictions must not pass for the truth of the other pictures.
        annotated = _ANNOTATION.search(file.data) is not None
        pictures = list(_pictures(file, _full_tasks(file, log), log, annotated=annotated))
    reader = _Reader(Builder(), file.where, text_name, _are_crops(pictures), log)
    if not reader.of_crops:
        pictures = _with_sizes(pictures, request, log)
    for picture in pictures:
        reader.add_picture(picture)
    labels = with_marks(reader.builder.build(), log)
    if not reader.of_crops:
        flag_missing_sizes(labels, log)
    if text_name not in (None, NO_TEXT) and len(labels.regions) and labels.regions.text.all_null:
        raise misuse(f"no region in {file.where} has the text field {text_name}", "Check its spelling.")
    return labels if annotated or not len(labels.regions) else replace(labels, role="results")


def _full_tasks(file: JsonFile, log: Log) -> Iterator[tuple[msgspec.Raw, Any]]:
    for raw in file.items():
        try:
            yield raw, msgspec.json.decode(raw)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            file.fault(log, raw, str(error))


def _pictures(
    file: JsonFile, stated: Iterator[tuple[msgspec.Raw, Any]], log: Log, *, annotated: bool
) -> Iterator[Picture]:
    for raw, task in stated:
        try:
            yield tasks.picture_of(task, annotated=annotated)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            file.fault(log, raw, str(error))


def _are_crops(pictures: list[Picture]) -> bool:
    """A project for recognition has a text for each whole picture, and no outline at all."""
    values = [value for picture in pictures for region in picture.regions for value in _values(region.results)]
    return any(value.text for value in values) and not any(value.has_outline for value in values)


def _with_sizes(pictures: list[Picture], request: ReadRequest[LabelStudioOptions], log: Log) -> list[Picture]:
    """Early releases of Label Studio, and imported predictions, do not note them."""
    if all((picture.width and picture.height) or not picture.regions for picture in pictures):
        return pictures
    columns = Pictures.of(
        len(pictures),
        id=[id_of(picture.name) for picture in pictures],
        file_name=[picture.name for picture in pictures],
        width=[picture.width for picture in pictures],
        height=[picture.height for picture in pictures],
    )
    sizes = found_sizes(columns, request, log).tolist()
    pairs = zip(pictures, sizes, strict=True)
    return [picture._replace(width=width, height=height) for picture, (width, height) in pairs]


@dataclass(frozen=True)
class _Reader:
    builder: Builder
    where: str
    text_name: str | None  # the field that the user chose
    of_crops: bool
    log: Log

    def add_picture(self, picture: Picture) -> None:
        place = Place(self.where, image=picture.name)
        self.builder.picture(
            id_of(picture.name),
            file_name=picture.name,
            width=picture.width,
            height=picture.height,
            kind="word" if self.of_crops else "scene",
            labelled=picture.works > 0,
            extra=picture.extra,
            file=self.where,
        )
        if picture.unreviewed:
            cause = "it has only predictions, so it is unlabelled"
            self.log.add("unlabelled-picture", place, cause=cause, cure="Review it in Label Studio.")
        if picture.works > 1:
            cause = "of several annotations, only the last was read"
            self.log.add("lost-regions", place, cause=cause, cure="Delete the others.")
        for region in _as_one(picture.regions) if self.of_crops else picture.regions:
            self._add_region(region, picture, place)

    def _add_region(self, region: Region, picture: Picture, place: Place) -> None:
        results, fields = region
        shape = next((value for value in _values(results) if value.has_outline), None)
        if shape is None and not self.of_crops:
            _note_unread(results, place, self.log)
            return
        if fields.pop("parentID", None):
            self.log.add("lost-parent", place, cause="the grouping of regions was not read", cure="")
        names = list(dict.fromkeys(name for value in _values(results) for name in value.all_labels))
        if others := [name for name in names if name != tasks.TEXT_LABEL and not _means_ignore(name)]:
            fields["labels"] = others
        self.builder.region(
            [round(value, 6) for value in _outline(shape, picture)] if shape else [],
            text=self._text(results, place),
            ignore=any(map(_means_ignore, names)),
            confidence=_score(results),
            extra=extra.pack(NAME, fields),
        )

    def _text(self, results: list[Result], place: Place) -> str | None:
        """From the text field that the user chose, or that is named for the transcription, or else from the first."""
        fields = [result for result in results if result.value and result.value.text is not None]
        fields.sort(key=lambda result: "transcri" not in result.from_name)
        chosen = next((result for result in fields if self.text_name in (None, result.from_name)), None)
        others = [result for result in fields if result is not chosen]
        for other in others:
            cause = f"only one text field of a region is read, and not `{other.from_name}`"
            self.log.add("lost-extra", place, cause=cause, cure="Choose it with --from labelstudio:text=NAME.")
        written = chosen.value.text if chosen and chosen.value else None
        if isinstance(written, str):
            return written
        return " ".join(transcription(line) or "" for line in written) if written else None


def _as_one(regions: list[Region]) -> list[Region]:
    """All the results of a crop are about its one text."""
    results = [result for region in regions for result in region.results]
    fields = {key: value for region in regions for key, value in region.fields.items()}
    return [Region(results, fields)] if regions else []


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
    summary="Label Studio's OCR tasks, as JSON or JSON-MIN, in percentages of the picture's size",
    verified="Label Studio's SDK, which finds the export valid; no real file",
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
        extra=(NAME, tasks.TASK, tasks.ANNOTATION),
        pictures="optional",
        shares=True,
        fit=each_batch(clip),
    ),
)
