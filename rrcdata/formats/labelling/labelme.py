"""LabelMe and X-AnyLabeling: a JSON file for each picture."""

import json
import math
from itertools import chain
from typing import Any, Literal

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile, Store
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file, each_batch
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.json_files import Flag, Record, Size, Text, known, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box, ellipse

NAME = "labelme"
_OUTLINES = ("polygon", "rectangle", "quadrilateral", "rotation", "oriented_rectangle")
_IGNORE_FLAGS = ("ignore", "difficult", "illegible", "dont_care")
_OWN = ("version", "shapes", "imagePath", "imageData", "imageWidth", "imageHeight")


class LabelMeOptions(LayoutOptions):
    text: Literal["description", "label"] | None = Field(
        None, description="Where the text is. By default description; when reading, label if most shapes have none."
    )


class Shape(Record):
    points: list[tuple[float, float]]
    label: Text = None
    description: Text = None
    shape_type: str | None = None
    difficult: Flag = None
    flags: dict[str, Any] | None = None
    score: float | None = None


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and "shapes" in preview.json.keys


def _read_picture(preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
    file = preview.json
    file.expect("a LabelMe file with `shapes`", "shapes")
    path, data = file.value("imagePath", str | None), file.value("imageData", bytes | None)
    builder.picture(
        picture_id,
        file_name=path and preview.name[: preview.name.rfind("/") + 1] + relative_name(path),
        width=file.value("imageWidth", Size),
        height=file.value("imageHeight", Size),
        extra=extra.pack(NAME, file.others(*_OWN)),
        file=preview.where,
        picture=PictureFile(Store(preview.where), content=data) if data else None,
    )
    for position, shape in enumerate(file.records(file.keys["shapes"], Shape, log, picture_id)):
        points, flags = list(chain.from_iterable(shape.points)), shape.flags or {}
        kept = {key: value for key, value in (shape.other or {}).items() if value not in (None, [], {}, "")}
        if shape.shape_type == "rectangle" and len(points) == 4:
            points = box(min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2]))
        elif shape.shape_type == "circle" and len(points) == 4:
            kept["spelling"] = points  # its centre and a point on its rim, so that a copy has a circle again
            points = _circle(points)
        elif (shape.shape_type or "polygon") not in _OUTLINES:
            log.add("unsupported-shape", Place(preview.where, None, picture_id, position, shape.shape_type))
            kept["shape_type"] = shape.shape_type
        ignore = any([shape.difficult, *(flags.pop(name, None) for name in _IGNORE_FLAGS)])
        # The label waits in `script` until all shapes are seen and it is clear where the texts are.
        builder.region(
            points,
            text=transcription(shape.description) or None,
            script=transcription(shape.label),
            ignore=ignore,
            confidence=shape.score,
            extra=extra.pack(NAME, kept | known(flags=flags or None)),
        )


def _circle(stated: list[float]) -> list[float]:
    radius = math.dist(stated[:2], stated[2:])
    return ellipse((stated[0], stated[1]), radius, radius)


def _read(request: ReadRequest[LabelMeOptions], log: Log) -> Reading:
    labels = Spool(PictureDocuments(request, (".json",), _fits).batches(_read_picture, log)).whole()
    r = labels.regions
    classes = not set(r.script) - {"text", "###", None}
    described = 2 * r.text.present.sum() >= (~r.ignore).sum()  # a few descriptions are comments
    in_label = request.options.text == "label" if request.options.text else not (classes or described)
    if not request.options.text and not classes:
        used, other = ("label", "description") if in_label else ("description", "label")
        log.add("fields-inferred", cause=f"the texts were taken from `{used}`", cure=f"Or use labelme:text={other}.")
    text, key, others = (r.script, "description", r.text) if in_label else (r.text, "label", r.script)
    kept = [
        own if other in (None, "text", "###") else extra.pack(NAME, extra.unpack(NAME, own) | {key: other})
        for own, other in zip(r.extra, others, strict=True)
    ]
    text = text.replaced(text == "", None)
    labels = labels.with_regions(
        text=text, script=Texts.of([None] * len(r)), ignore=r.ignore | (r.script == "###"), extra=Texts.of(kept)
    )
    return Reading.whole(with_marks(labels, log))


def _write(batches: Spool, out: Output, options: LabelMeOptions) -> None:
    labels = batches.whole()
    r, p, shapes = labels.regions, labels.pictures, []
    for points, text, marked, ignore, score, kept in zip(
        r.shapes.pairs(), r.text, r.marked_texts(), r.ignore.tolist(), r.confidence.tolist(), r.extra, strict=True
    ):
        shape: dict[str, Any] = {
            "label": "text",
            "points": points,
            "group_id": None,
            "description": "",
            "shape_type": "polygon",
        }
        shape |= {"difficult": ignore, **known(score=score), **extra.unpack(NAME, kept)}
        stated = shape.pop("spelling", None)
        if stated and _circle(stated) == list(chain.from_iterable(points)):
            shape |= {"shape_type": "circle", "points": [stated[:2], stated[2:]]}
        shape |= {"label": marked or ""} if options.text == "label" else {"description": text or ""}
        shapes.append(shape | {"flags": shape.get("flags", {}) | ({"ignore": True} if ignore else {})})
    names = map(relative_name, place_pictures(labels, out, options))
    for name, width, height, kept, group in zip(
        names, p.width.tolist(), p.height.tolist(), p.extra, labels.grouped(shapes), strict=True
    ):
        document: dict[str, Any] = {
            "version": "5.0.0",
            "flags": {},
            "shapes": group,
            "imagePath": base_name(name),
            "imageData": None,
        }
        document |= {"imageHeight": height or None, "imageWidth": width or None, **extra.unpack(NAME, kept)}
        out.write(f"{stem(name)}.json", json.dumps(document, ensure_ascii=False) + "\n")


def _fit(labels: Labels, log: Log) -> Labels:
    labels.flag_regions(log, "lost-text", labels.regions.text == "", cause="an empty text will read as none")
    return labels


LABELME = Format(
    name=NAME,
    summary="LabelMe and X-AnyLabeling",
    verified="X-AnyLabeling's samples; LabelMe loads the export",
    options=LabelMeOptions,
    suffixes=(".json",),
    frame="view",
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=Holds(
        ignore="flag",
        confidence="optional",
        size="optional",
        file_name="required",
        extra=(NAME,),
        pictures="optional",
        fit=each_batch(_fit),
    ),
)
