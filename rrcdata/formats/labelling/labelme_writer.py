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


class LabelMeOptions(LayoutOptions):
    text: Literal["description", "label"] | None = Field(
        None, description="Where the text is. By default description; when reading, label if most shapes have none."
    )


def circle(stated: list[float]) -> list[float]:
    """From its centre and a point on its rim."""
    radius = math.dist(stated[:2], stated[2:])
    return ellipse((stated[0], stated[1]), radius, radius)


def write(batches: Spool, out: Output, options: LabelMeOptions) -> None:
    text_key = options.text or _free_key(batches)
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
                **extra.unpack(NAME, kept),
            }
            out.write(f"{stem(name)}.json", json.dumps(document, ensure_ascii=False) + "\n")


def _free_key(batches: Spool) -> str:
    """A source that had its texts in `label` may have comments in `description`."""
    commented = sum(int(_with_kept(batch.regions, "description").sum()) for batch in batches)
    has_classes = any(_with_kept(batch.regions, "label").any() for batch in batches)
    # With more comments than that, a reader would take them for the texts.
    are_few = 2 * commented < batches.profile.regions - batches.profile.ignored
    return "label" if commented and are_few and not has_classes else "description"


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
