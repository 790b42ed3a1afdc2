"""The parts of a Label Studio task, and which of their fields the table has no column for."""

import re
from typing import Any
from urllib.parse import unquote

import msgspec
from pydantic import Field

from rrcdata.core.ids import PICTURE_SUFFIXES, base_name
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
RECORDS = frozenset(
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
    result: list[Result] = []
    was_cancelled: bool = False


class Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[Work] = []
    predictions: list[Work | int] = []  # an export may list only their ids


def kept_fields(stated: dict[str, Any], *read: str) -> dict[str, Any]:
    """The other fields of a task or an annotation, with Label Studio's own records under `header`."""
    others = {key: value for key, value in stated.items() if key not in read}
    records = {key: value for key, value in others.items() if key in RECORDS or (key == "meta" and not value)}
    unknown = {key: value for key, value in others.items() if key not in records}
    return unknown | {"header": records} if records else unknown


def restored_fields(kept: dict[str, Any]) -> dict[str, Any]:
    return {**kept.get("header", {}), **{key: value for key, value in kept.items() if key != "header"}}


def region_fields(stated: list[dict[str, Any]]) -> dict[str, Any]:
    """The unknown fields of a region's results, and under `value` those of their values."""
    kept = {key: value for result in stated for key, value in result.items() if key not in Result.__struct_fields__}
    values = [result.get("value") or {} for result in stated]
    unknown = {key: item for value in values for key, item in value.items() if key not in Value.__struct_fields__}
    # The editor adds these two to every result, and they say something only if they are set.
    kept = {key: value for key, value in kept.items() if value or key not in ("readonly", "hidden")}
    return kept | {"value": unknown} if unknown else kept


def url_key(data: dict[str, Any]) -> str:
    """The key of the picture's URL: a usual one, or one whose value names a picture, or else the first text."""
    naming_pictures = [key for key, value in data.items() if names_picture(str(value))]
    for key in ("ocr", "image", *naming_pictures, *data):
        if isinstance(data.get(key), str):
            return key
    raise ValueError("`data` has no picture")


def names_picture(url: str) -> bool:
    unsigned = url if "?d=" in url else url.partition("?")[0]  # cloud storage puts its signature there
    return unsigned.lower().endswith(PICTURE_SUFFIXES)


def file_name(url: str) -> str:
    # An upload gets eight random digits before its name, which the user's own copy does not have.
    url = _UPLOAD_PREFIX.sub(r"\1", url)
    if "?d=" in url:  # a file of the local storage
        return unquote(url.partition("?d=")[2])
    if url.startswith("/") or "://" in url:
        return unquote(base_name(url.partition("?")[0]))
    return unquote(url)
