"""Label Studio's OCR tasks. A region is several results with one id, in percentages of the picture."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

import msgspec
import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import owners
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, id_of, stem
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file, each_batch
from rrcdata.formats.documents import each_document
from rrcdata.formats.layout import LayoutOptions, clip, place_pictures
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import JsonFile, Size, Text, known, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box, ellipse, turned

NAME = "labelstudio"
IGNORE = "Ignore"
_IGNORE_LABELS = {"ignore", "illegible", "do not care", "don't care", "dont_care", "###"}


class LabelStudioOptions(LayoutOptions):
    url: str = Field("/data/local-files/?d=", description="What stands before each picture's file name.")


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


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and isinstance(preview.json.sample().get("data"), dict)


def _file_name(data: dict[str, Any]) -> tuple[str, str]:
    """The key of the picture's URL, and the name in it."""
    named = [key for key, value in data.items() if str(value).partition("?X-")[0].lower().endswith(PICTURE_SUFFIXES)]
    key = next((key for key in ("ocr", "image", *named, *data) if isinstance(data.get(key), str)), None)
    if key is None:
        raise ValueError("`data` has no picture")
    # An upload gets eight random digits before its name, which the user's own copy does not have.
    address, local, path = re.sub(r"^(/data/upload/\d+/)[0-9a-f]{8}-", r"\1", data[key]).partition("?d=")
    return key, unquote(path) if local else unquote(
        base_name(address.partition("?")[0]) if address[:1] == "/" or "://" in address else address
    )


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("a list of Label Studio tasks, as its JSON export is", "[]")
    # In a partly reviewed project, a model's predictions must not pass for the truth of the other pictures.
    builder, annotated = Builder(), bool(re.search(rb'"annotations"\s*:\s*\[\s*\{', file.data))
    for raw in file.items():
        try:
            task = msgspec.json.decode(raw, type=Task, strict=False)
            key, name = _file_name(task.data)
            done = [work for work in task.annotations if not work.was_cancelled]
            works = done if annotated else [work for work in task.predictions if isinstance(work, Work)]
            results = works[-1].result if works else []
            sized = next((result for result in results if result.original_width and result.original_height), None)
            stated = msgspec.convert(
                [task.data.pop(side, None) for side in ("width", "height")], tuple[Size, Size], strict=False
            )
            width, height = (sized.original_width, sized.original_height) if sized else stated
            if results and not (width and height):
                raise ValueError("no result has original_width and original_height")
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            file.fault(log, raw, str(error))
            continue
        if annotated and task.predictions and not done:
            cause, cure = "it has only predictions, so it is unlabelled", "Review it in Label Studio."
            log.add("unlabelled-picture", Place(file.where, image=name), cause=cause, cure=cure)
        if len(works) > 1:
            log.add(
                "lost-regions",
                Place(file.where, image=name),
                cause="of several annotations, only the last was read",
                cure="Delete the others.",
            )
        kept = extra.pack(NAME, {other: value for other, value in task.data.items() if other != key})
        builder.picture(
            id_of(name), file_name=name, width=width, height=height, labelled=bool(works), extra=kept, file=file.where
        )
        regions = defaultdict(list)
        for position, result in enumerate(results):
            regions[position if result.id is None else str(result.id)].append(result)
        for group in regions.values():
            _add_region(builder, group, (width or 0, height or 0), Place(file.where, image=name), log)
    labels = with_marks(builder.build(), log)
    return labels if annotated or not len(labels.regions) else replace(labels, role="results")


def _add_region(builder: Builder, results: list[Result], size: tuple[int, int], place: Place, log: Log) -> None:
    values = [result.value for result in results if result.value]
    shape = next((value for value in values if value.has_outline), None)
    if shape is None and any(result.type.startswith(("brush", "bitmask")) for result in results):
        cure = "Label it as a polygon or a rectangle, or leave it out with --skip-invalid."
        log.add("bad-record", place, cause="a painted region has no outline that can be read", cure=cure)
        return
    if shape is None:
        log.add(
            "lost-regions", place, cause=f"a result of type {results[0].type} has no outline, and was not read", cure=""
        )
        return
    fields = sorted(
        (r for r in results if r.value and r.value.text is not None), key=lambda r: "transcri" not in r.from_name
    )
    written = fields[0].value.text if fields and fields[0].value else None
    texts = [transcription(text) or "" for text in ([written] if isinstance(written, str) else written or ())]
    for other in fields[1:]:
        cause = f"only one text field of a region is read, and not `{other.from_name}`"
        log.add("lost-extra", place, cause=cause, cure="Name the one with the text `transcription`.")
    names = [
        name for v in values for name in (*v.labels, *v.rectanglelabels, *v.polygonlabels, *v.ellipselabels, *v.choices)
    ]
    others = [name for name in names if name != "Text" and name.lower() not in _IGNORE_LABELS]
    builder.region(
        (round(value, 6) for value in _outline(shape, size)),
        text=" ".join(texts) if texts else None,
        ignore=any(name.lower() in _IGNORE_LABELS for name in names),
        confidence=next((result.score for result in results if result.score is not None), None),
        extra=extra.pack(NAME, known(labels=others or None)),
    )


def _outline(shape: Value, size: tuple[int, int]) -> list[float]:
    across, down = size[0] / 100, size[1] / 100
    if shape.points:
        return [value for x, y in shape.points for value in (x * across, y * down)]
    x, y = (shape.x or 0) * across, shape.y * down  # in pixels first: percentages are not square
    if shape.radiusX is None:
        upright = box(x, y, x + (shape.width or 0) * across, y + shape.height * down)
    else:
        upright = ellipse((x, y), shape.radiusX * across, shape.radiusY * down)
    return turned(upright, math.radians(shape.rotation), (x, y))


def _read(request: ReadRequest[LabelStudioOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _write(batches: Spool, out: Output, options: LabelStudioOptions) -> None:
    labels = batches.whole()
    r, p = labels.regions, labels.pictures
    outlines = r.shapes.moved(np.minimum(100 * r.shapes.xy / labels.extents()[owners(r.shapes.offsets)], 100)).pairs()
    names = [
        extra.unpack(NAME, kept).get("labels", []) + [IGNORE] * ignore or ["Text"]
        for kept, ignore in zip(r.extra, r.ignore.tolist(), strict=True)
    ]
    regions, tasks = labels.grouped(list(zip(outlines, names, r.text, r.confidence.tolist(), strict=True))), []
    for i, name in enumerate(place_pictures(labels, out, options)):
        width, height, results = int(p.width[i]), int(p.height[i]), []
        for position, (points, named, text, score) in enumerate(regions[i]):
            common = known(
                id=f"r{position}",
                to_name="image",
                original_width=width,
                original_height=height,
                image_rotation=0,
                score=score,
            )
            parts = [("poly", "polygon", {}), ("label", "labels", {"labels": named})] + [
                ("transcription", "textarea", {"text": [text]})
            ] * (text is not None)
            results += [
                common | {"from_name": tag, "type": kind, "value": {"points": points, "closed": True, **more}}
                for tag, kind, more in parts
            ]
        data = {"ocr": options.url + quote(name), "width": width, "height": height, **extra.unpack(NAME, p.extra[i])}
        tasks.append(
            {
                "data": data,
                "annotations" if labels.role == "truth" else "predictions": [{"result": results}] * bool(p.labelled[i]),
            }
        )
    out.write(out.main, msgspec.json.encode(tasks))
    xml.write(
        _configuration(sorted({name for group in names for name in group} - {"Text", IGNORE})),
        out,
        f"{stem(out.main)}.config.xml",
        declaration=False,
    )


def _configuration(other_labels: list[str]) -> xml.Element:
    view = xml.add(None, "View")
    xml.add(view, "Image", name="image", value="$ocr")
    choices = xml.add(view, "Labels", name="label", toName="image")
    for label in ["Text", IGNORE, *other_labels]:
        xml.add(choices, "Label", value=label)
    xml.add(view, "Rectangle", name="bbox", toName="image")
    xml.add(view, "Polygon", name="poly", toName="image")
    xml.add(
        view,
        "TextArea",
        name="transcription",
        toName="image",
        editable="true",
        perRegion="true",
        displayMode="region-list",
    )
    return view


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
    write=_write,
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
