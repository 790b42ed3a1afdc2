"""Writing Pascal VOC files, each beside its picture, where labelImg looks for it."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Floats
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import DONT_CARE, plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import box, centre_size_and_angle

NAME = "voc"
CLASS_NAMES = ("text", "Text", DONT_CARE)  # these say what an object is, and not what it reads
_TAG = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


class VocOptions(LayoutOptions):
    text: str | None = Field(
        None,
        description="To read: name, none, or the element or attribute with the text. By default one that is called "
        "text or transcription; else name, unless every name is `text`.",
    )
    rotated: bool | None = Field(
        None,
        description="To write: roLabelImg's rotated boxes, at which labelImg stops reading. "
        "By default, only a copy of its own labels has them.",
    )


def write(batches: Spool, out: Output, options: VocOptions) -> None:
    # Beside real texts, an object named `text` would read as that word.
    nameless = "" if batches.profile.texts else CLASS_NAMES[0]
    for piece in pieces(place_all(batches, out, options)):
        pictures = piece.pictures
        names = map(relative_name, pictures.file_name)
        groups = piece.grouped(list(_objects(piece, nameless, options)))
        for name, width, height, kept, objects in zip(
            names, pictures.width, pictures.height, pictures.extra, groups, strict=True
        ):
            others = extra.unpack(NAME, kept)
            header = others.pop("header", {})
            size = {"width": width or 0, "height": height or 0, "depth": 3}
            if not options.rotated and all("bndbox" in item for item in objects):
                objects = [{key: value for key, value in item.items() if key != "type"} for item in objects]
            root = xml.add(None, "annotation")
            _add_fields(root, {**header, "filename": base_name(name), "size": size, **others, "object": objects})
            xml.write(root, out, f"{stem(name)}.xml", declaration=False)


def _objects(labels: Labels, nameless: str, options: VocOptions) -> Iterator[dict[str, Any]]:
    regions = labels.regions
    for i, (text, kept) in enumerate(zip(regions.marked_texts(), regions.extra, strict=True)):
        tag, numbers = _box(regions.shapes.ring(i), whole_numbers=bool(options.rotated))
        own = {"type": tag, "name": text or nameless, "pose": "Unspecified", "truncated": 0}
        yield own | extra.unpack(NAME, kept) | {"difficult": int(regions.ignore[i]), tag: numbers}


def _box(corners: Floats, *, whole_numbers: bool) -> tuple[str, dict[str, Any]]:
    """The tag and the numbers. roLabelImg takes only `whole_numbers` in an upright box."""
    left, top = corners.min(axis=0).tolist()
    right, bottom = corners.max(axis=0).tolist()
    upright = corners.ravel().tolist() == box(left, top, right, bottom)
    if upright and not (whole_numbers and (corners % 1).any()):
        return "bndbox", {"xmin": left, "ymin": top, "xmax": right, "ymax": bottom}
    x, y, width, height, radians = centre_size_and_angle(corners)
    sides = {"cx": x, "cy": y, "w": width, "h": height}
    angle = math.floor(radians % math.pi * 1e12) / 1e12  # a right angle must not round up
    return "robndbox", {key: round(value, 9) for key, value in sides.items()} | {"angle": angle}


def _add_fields(parent: xml.Element, fields: dict[str, Any]) -> None:
    """A key that is no tag was the name of one of CVAT's attributes."""
    for tag, values in fields.items():
        if not _TAG.fullmatch(tag):
            _add_fields(parent, {"attributes": {"attribute": {"name": tag, "value": values}}})
            continue
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                _add_fields(xml.add(parent, tag), value)
            else:
                xml.add(parent, tag, str(plain_number(value) if isinstance(value, float) else value))


def _fit(batches: Spool, log: Log) -> Iterator[Labels]:
    classes_only = not any(batch.regions.text.where(_is_own_text).any() for batch in batches)
    for labels in batches:
        text = labels.regions.text
        lost = text.present if classes_only else text == ""
        labels.flag_regions(log, "lost-text", lost, cause="the text is empty or only a class, and will read as none")
        corners = labels.regions.shapes.corners(np.arange(len(text)))
        along_x, along_y = (corners[:, 1] - corners[:, 0]).T
        backwards = (along_x < -1e-9) | ((along_x < 1e-9) & (along_y < 0))
        cause = "the format has no angle past a quarter turn, so the outline will start at the opposite corner"
        labels.flag_regions(log, "lost-shape", backwards, cause=cause)
        yield labels.with_regions(text=text.replaced(lost, None))


def _is_own_text(text: str) -> bool:
    return text not in ("", *CLASS_NAMES)


def holds(profile: Profile, options: VocOptions) -> Holds:
    rotated = profile.format == NAME if options.rotated is None else options.rotated
    return Holds(
        shape="rotated" if rotated else "rectangle",
        forbidden=rf"{xml.NOT_XML}|^\n",
        ignore="flag",
        size="optional",
        file_name="required",
        extra=(NAME,),
        pictures="optional",
        fit=_fit,
    )
