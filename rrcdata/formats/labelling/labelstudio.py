"""Label Studio's OCR tasks. A region is several results with one id, in percentages of the picture."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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
from rrcdata.formats.labelling.labelstudio_tasks import NAME, LabelStudioOptions, Result, Task, Value
from rrcdata.formats.labelling.labelstudio_writer import write_tasks
from rrcdata.formats.layout import clip
from rrcdata.formats.parsing.json_files import JsonFile, Size, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_sizes import found_sizes
from rrcdata.geometry.figures import box, ellipse, turned

_IGNORE_LABELS = {"ignore", "illegible", "do not care", "don't care", "dont_care", "###"}
_ANNOTATION = re.compile(rb'"annotations"\s*:\s*\[\s*\{')


class Region(NamedTuple):
    results: list[Result]
    fields: dict[str, Any]  # that the table has no column for


class Picture(NamedTuple):
    """What a task says. A side is 0 where it is not known."""

    name: str
    width: int
    height: int
    works: int  # its annotations or predictions, of which the last is read
    unreviewed: bool  # it has only predictions, while other tasks have annotations
    regions: list[Region]
    extra: str | None


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and (isinstance(preview.json.sample().get("data"), dict) or is_min(preview.json))


def _read(request: ReadRequest[LabelStudioOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, request, log), log)


def _read_file(file: JsonFile, request: ReadRequest[LabelStudioOptions], log: Log) -> Labels:
    file.expect_list("a list of Label Studio tasks, as its JSON and JSON-MIN exports are")
    text_name = request.options.text
    if file.sample() and "data" not in file.sample():
        annotated = True
        pictures = _pictures(file, min_tasks(file, text_name, log), log, annotated=True)
        text_name = None
    else:
        # In a partly reviewed project, a model's predictions must not pass for the truth of the other pictures.
        annotated = _ANNOTATION.search(file.data) is not None
        pictures = _pictures(file, _full_tasks(file, log), log, annotated=annotated)
    reader = _Reader(Builder(), file.where, text_name, log)
    for picture in _with_sizes(list(pictures), request, log):
        reader.add_picture(picture)
    labels = with_marks(reader.builder.build(), log)
    labels.flag_pictures(log, "no-size", ~labels.pictures.sized & (labels.counts > 0))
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
            yield _picture(task, annotated=annotated)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            file.fault(log, raw, str(error))


def _picture(stated: Any, *, annotated: bool) -> Picture:
    task = msgspec.convert(stated, Task, strict=False)
    work_key = "annotations" if annotated else "predictions"
    pairs = zip(task.annotations if annotated else task.predictions, stated.get(work_key, []), strict=True)
    works = [(work, fields) for work, fields in pairs if not isinstance(work, int) and not work.was_cancelled]
    results = works[-1][0].result if works else []
    work_fields = works[-1][1] if works else {}

    data = dict(task.data)
    name = tasks.file_name(data.pop(tasks.url_key(data)))
    if folder := data.pop(tasks.FOLDER_KEY, None):
        name = name.removeprefix(f"{folder}/")
    width, height = _size(results, [data.pop("width", None), data.pop("height", None)])
    # Predictions go along with the annotation that was made from them, if the export has more than their ids.
    has_predictions = annotated and works and not any(isinstance(each, int) for each in task.predictions)
    kept = {
        NAME: data,
        tasks.TASK: tasks.kept_fields(stated, "data", "annotations", *([] if has_predictions else ["predictions"])),
        tasks.ANNOTATION: tasks.kept_fields(work_fields, "result"),
    }
    kept = {owner: values for owner, values in kept.items() if values}
    unreviewed = annotated and bool(task.predictions) and not works
    regions = _by_region(results, work_fields.get("result", []))
    return Picture(name, width, height, len(works), unreviewed, regions, extra.encode(kept) if kept else None)


def _size(results: list[Result], in_data: list[Any]) -> tuple[int, int]:
    for result in results:
        if result.original_width and result.original_height:
            return result.original_width, result.original_height
    width, height = msgspec.convert(in_data, tuple[Size, Size], strict=False)
    return width or 0, height or 0


def _by_region(results: list[Result], stated: list[dict[str, Any]]) -> list[Region]:
    """A result without an id is a region by itself."""
    groups = defaultdict(list)
    for position, result in enumerate(results):
        groups[position if result.id is None else str(result.id)].append(position)
    return [
        Region([results[i] for i in group], tasks.region_fields([stated[i] for i in group]))
        for group in groups.values()
    ]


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
    return [each._replace(width=width, height=height) for each, (width, height) in zip(pictures, sizes, strict=True)]


@dataclass(frozen=True)
class _Reader:
    builder: Builder
    where: str
    text_name: str | None  # the field that the user chose
    log: Log

    def add_picture(self, picture: Picture) -> None:
        place = Place(self.where, image=picture.name)
        self.builder.picture(
            id_of(picture.name),
            file_name=picture.name,
            width=picture.width,
            height=picture.height,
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
        for region in picture.regions:
            self._add_region(region, picture, place)

    def _add_region(self, region: Region, picture: Picture, place: Place) -> None:
        results, fields = region
        shape = next((value for value in _values(results) if value.has_outline), None)
        if shape is None:
            _note_unread(results, place, self.log)
            return
        if fields.pop("parentID", None):
            self.log.add("lost-parent", place, cause="the grouping of regions was not read", cure="")
        names = list(dict.fromkeys(name for value in _values(results) for name in value.all_labels))
        if others := [name for name in names if name != tasks.TEXT_LABEL and not _means_ignore(name)]:
            fields["labels"] = others
        self.builder.region(
            [round(value, 6) for value in _outline(shape, picture)],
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
        for other in (result for result in fields if result is not chosen):
            cause = f"only one text field of a region is read, and not `{other.from_name}`"
            self.log.add("lost-extra", place, cause=cause, cure="Choose it with --from labelstudio:text=NAME.")
        written = chosen.value.text if chosen and chosen.value else None
        if isinstance(written, str):
            return written
        return " ".join(transcription(line) or "" for line in written) if written else None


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
    summary="Label Studio OCR tasks, as JSON or JSON-MIN",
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
        extra=(NAME, tasks.TASK, tasks.ANNOTATION),
        pictures="optional",
        shares=True,
        fit=each_batch(clip),
    ),
)
