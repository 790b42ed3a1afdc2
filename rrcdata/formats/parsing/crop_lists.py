"""What the lists of word crops share: on each line a picture's name, its text, and perhaps a confidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rrcdata.core.ids import PICTURE_SUFFIX, id_of
from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.transcriptions import fixed_point
from rrcdata.formats.parsing.fields import ends_in_confidences, split_last_number

PICTURE_NAME = rf"[^\t]*?{PICTURE_SUFFIX}"
SHARE = r"[01](?:\.[0-9]+)?"


@dataclass(slots=True)
class NamedRow:
    """A line, cut after the picture's name."""

    line: int
    name: str
    separator: str
    rest: str


@dataclass(slots=True)
class Crop:
    line: int
    name: str
    text: str | None
    confidence: float | None = None
    script: str | None = None
    extra: str | None = None


def crop_labels(crops: Sequence[Crop], file: str, role: Role = "truth") -> Labels:
    names = [crop.name for crop in crops]
    pictures = Pictures.of(
        len(crops),
        id=list(map(id_of, names)),
        file_name=names,
        kind="word",
        file=file,
        line=[crop.line for crop in crops],
    )
    regions = Regions.of(
        len(crops),
        text=[crop.text for crop in crops],
        confidence=[crop.confidence for crop in crops],
        script=[crop.script for crop in crops],
        extra=[crop.extra for crop in crops],
    )
    return Labels(pictures, regions, np.arange(len(crops) + 1, dtype=np.int64), role)


def are_scored(rows: Sequence[NamedRow], role: Role) -> bool:
    """Whether the lines of a list end in a confidence."""
    return ends_in_confidences([row.rest for row in rows], [row.separator for row in rows], role)


def split_confidence(
    cells: str, separator: str, unmistakable: re.Pattern[str], *, scored: bool
) -> tuple[str, float | None]:
    """A text and the confidence after it.

    `unmistakable` matches the two where one line alone shows them. In a `scored` list, any last number is a confidence.
    """
    if match := unmistakable.fullmatch(cells):
        return match[1], float(match[2])
    if scored and (pair := split_last_number(cells, separator)):
        return pair
    return cells, None


def confidence_cell(confidence: float | None, separator: str) -> str:
    """To write after a text."""
    return "" if confidence is None else separator + fixed_point(confidence)


def crop_names(labels: Labels) -> list[str]:
    """For each region, the file name of its picture."""
    return labels.pictures.file_name[labels.owner].tolist()
