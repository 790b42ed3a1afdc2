"""Writing LabelMe's files, so that X-AnyLabeling reads them too."""

import json
import math
from itertools import chain
from typing import Any, Literal

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, relative_name, stem
from rrcdata.core.labels import Labels, Regions
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import ellipse

NAME = "labelme"
TextKey = Literal["description", "label"]
TEXT_NOTE = "textField"  # in an export whose shapes use both fields: the one that has the texts


class LabelMeOptions(LayoutOptions):
    text: TextKey | None = Field(
        None, description="Where the text is. By default description; when reading, label if most shapes have none."
    )


def circle(stated: list[float]) -> list[float]:
    """From its centre and a point on its rim."""
    radius = math.dist(stated[:2], stated[2:])
    return ellipse((stated[0], stated[1]), radius, radius)


def write(batches: Spool, out: Output, options: LabelMeOptions) -> None:
    # A source has classes in `label`, or else has its texts there and may have comments in `description`.
    has_classes = any(_with_kept(batch.regions, "label").any() for batch in batches)
    has_comments = any(_with_kept(batch.regions, "description").any() for batch in batches)
    text_key = options.text or ("label" if has_comments and not has_classes else "description")
    note = {TEXT_NOTE: text_key} if has_classes or has_comments else {}
    for piece in pieces(place_all(batches, out, options)):
        pictures = piece.pictures
        names = map(relative_name, pictures.file_name)
        cause = f"the text took the place of the shape's `{text_key}`"
        piece.flag_regions(out.log, "lost-extra", _with_kept(piece.regions, text_key), cause=cause)
        groups = piece.grouped(_shapes(piece.regions, text_key))
        for name, width, height, kept, shapes in zip(
            names, pictures.width, pictures.height, pictures.extra, groups, strict=True
        ):
            document = {
                "version": "5.0.0",
                "flags": {},
                "shapes": shapes,
                "imagePath": base_name(name),
                "imageData": None,
                "imageHeight": height,
                "imageWidth": width,
                **note,
                **extra.unpack(NAME, kept),
            }
            out.write(f"{stem(name)}.json", json.dumps(document, ensure_ascii=False) + "\n")


def _with_kept(regions: Regions, key: str) -> Mask:
    return regions.extra.where(lambda kept: key in extra.unpack(NAME, kept), among=regions.extra.contains(f'"{key}"'))


def _shapes(regions: Regions, text_key: str) -> list[dict[str, Any]]:
    texts = regions.marked_texts() if text_key == "label" else regions.text.tolist()
    shapes = []
    for points, text, ignore, score, kept in zip(
        regions.shapes.pairs(), texts, regions.ignore.tolist(), regions.confidence, regions.extra, strict=True
    ):
        shape: dict[str, Any] = {
            "label": "text",
            "points": points,
            "group_id": None,
            "description": "",
            "shape_type": "polygon",
            "difficult": ignore,
            **known(score=score),
            **extra.unpack(NAME, kept),
        }
        shape[text_key] = text or ""
        stated = shape.pop("spelling", None)
        if stated and circle(stated) == list(chain.from_iterable(points)):  # it has not been moved since
            shape["shape_type"] = "circle"
            shape["points"] = [stated[:2], stated[2:]]
        flags = shape.setdefault("flags", {})
        if ignore:
            flags["ignore"] = True
        shapes.append(shape)
    return shapes


def fit(labels: Labels, log: Log) -> Labels:
    labels.flag_regions(log, "lost-text", labels.regions.text == "", cause="an empty text will read as none")
    return labels
