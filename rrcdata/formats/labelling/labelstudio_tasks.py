"""The parts of a Label Studio task, and which of their fields the table has no column for."""

import re
from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.ids import base_name, is_picture
from rrcdata.formats.layout import LayoutOptions
from rrcdata.formats.parsing.json_files import Size, Text

NAME = "labelstudio"  # in `extra`, the owner of a task's `data` and of a region's fields
TASK = "labelstudio-task"
ANNOTATION = "labelstudio-annotation"
TEXT_LABEL = "Text"
IGNORE_LABEL = "Ignore"
LOCAL_FILES = "/data/local-files/?d="
FOLDER_KEY = "picture_folder"  # in `data`: the folder that an export put before the picture's name

# What Label Studio notes of who did the work and when. A copy keeps it, and no other format is said to lose it.
_RECORDS = frozenset(
    [
        *("id", "inner_id", "unique_id", "import_id", "annotation_id", "task", "project", "file_upload"),
        *("created_at", "updated_at", "draft_created_at", "created_ago", "last_comment_updated_at", "lead_time"),
        *("annotator", "completed_by", "created_username", "updated_by", "last_created_by", "last_action"),
        *("total_annotations", "cancelled_annotations", "total_predictions", "result_count", "is_labeled", "overlap"),
        *("comment_count", "unresolved_comment_count", "comment_authors", "agreement", "bulk_created", "allow_skip"),
        *("drafts", "predictions", "prediction", "parent_prediction", "parent_annotation", "model_version", "score"),
        *("ground_truth", "was_cancelled", "model", "model_run", "cluster", "neighbors", "mislabeling", "state"),
    ]
)
_UPLOAD_PREFIX = re.compile(r"^(/data/upload/\d+/)[0-9a-f]{8}-")


class LabelStudioOptions(LayoutOptions):
    url: str = Field(LOCAL_FILES, description="What stands before each picture's file name.")
    text: str | None = Field(None, description="To read: the name of the field that has the texts, or none.")


class Value(msgspec.Struct):
    points: list[tuple[float, float]] | None = None
    closed: bool | None = None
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
    to_name: str | None = None
    origin: str | None = None
    image_rotation: float | None = None
    original_width: Size = None
    original_height: Size = None
    score: float | None = None
    value: Value | None = None


class Work(msgspec.Struct):
    """An annotation or a prediction."""

    result: list[Result] = []
    was_cancelled: bool = False


class Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[Work] = []
    predictions: list[Work | int] = []  # an export may list only their ids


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


def picture_of(stated: Any, *, annotated: bool) -> Picture:
    """Read a task's last annotation or, unless the file is `annotated`, its last prediction."""
    task = msgspec.convert(stated, Task, strict=False)
    work_key = "annotations" if annotated else "predictions"
    pairs = zip(task.annotations if annotated else task.predictions, stated.get(work_key, []), strict=True)
    works = [(work, fields) for work, fields in pairs if not isinstance(work, int) and not work.was_cancelled]
    last, work_fields = works[-1] if works else (Work(), {})
    results = last.result

    data = dict(task.data)
    name = _file_name(data.pop(_url_key(data)))
    if folder := data.pop(FOLDER_KEY, None):
        name = name.removeprefix(f"{folder}/")
    width, height = _size(results, [data.pop("width", None), data.pop("height", None)])
    # Predictions go along with the annotation that was made from them, if the export has more than their ids.
    keeps_predictions = annotated and works and not any(isinstance(work, int) for work in task.predictions)
    unkept = ["data", "annotations"] if keeps_predictions else ["data", "annotations", "predictions"]
    kept = {NAME: data, TASK: _kept_fields(stated, *unkept), ANNOTATION: _kept_fields(work_fields, "result")}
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
        Region([results[i] for i in group], _region_fields([stated[i] for i in group])) for group in groups.values()
    ]


def _kept_fields(stated: dict[str, Any], *read: str) -> dict[str, Any]:
    """The other fields of a task or an annotation, with Label Studio's own records under `header`."""
    others = {key: value for key, value in stated.items() if key not in read}
    records = {key: value for key, value in others.items() if key in _RECORDS or (key == "meta" and not value)}
    unknown = {key: value for key, value in others.items() if key not in records}
    return unknown | {"header": records} if records else unknown


def restored_fields(kept: dict[str, Any]) -> dict[str, Any]:
    return {**kept.get("header", {}), **{key: value for key, value in kept.items() if key != "header"}}


def _region_fields(stated: list[dict[str, Any]]) -> dict[str, Any]:
    """The unknown fields of a region's results, and under `value` those of their values."""
    kept = {key: value for result in stated for key, value in result.items() if key not in Result.__struct_fields__}
    values = [result.get("value") or {} for result in stated]
    unknown = {key: item for value in values for key, item in value.items() if key not in Value.__struct_fields__}
    # The editor adds these two to every result, and they say something only if they are set.
    kept = {key: value for key, value in kept.items() if value or key not in ("readonly", "hidden")}
    return kept | {"value": unknown} if unknown else kept


def _url_key(data: dict[str, Any]) -> str:
    """The key of the picture's URL: a usual one, or one whose value names a picture, or else the first text."""
    naming_pictures = [key for key, value in data.items() if names_picture(str(value))]
    for key in ("ocr", "image", *naming_pictures, *data):
        if isinstance(data.get(key), str):
            return key
    raise ValueError("`data` has no picture")


def names_picture(url: str) -> bool:
    unsigned = url if "?d=" in url else url.partition("?")[0]  # cloud storage puts its signature there
    return is_picture(unsigned)


def _file_name(url: str) -> str:
    # An upload gets eight random digits before its name, which the user's own copy does not have.
    url = _UPLOAD_PREFIX.sub(r"\1", url)
    if "?d=" in url:  # a file of the local storage
        return unquote(url.partition("?d=")[2])
    if url.startswith("/") or "://" in url:
        return unquote(base_name(url.partition("?")[0]))
    return unquote(url)
