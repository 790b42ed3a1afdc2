"""Writing Label Studio's tasks, and the labelling configuration that goes with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from rrcdata.core import extra
from rrcdata.core.ids import relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.labelling import labelstudio_tasks as tasks
from rrcdata.formats.labelling.labelstudio_tasks import IGNORE_LABEL, NAME, TEXT_LABEL, LabelStudioOptions
from rrcdata.formats.layout import after_placing
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.picture_sizes import scales
from rrcdata.formats.pieces import pieces


class Region(NamedTuple):
    points: list[list[float]]  # in percentages of the picture
    labels: list[str]
    text: str | None
    score: float | None
    fields: dict[str, Any]  # from `extra`


def write_tasks(batches: Spool, out: Output, options: LabelStudioOptions) -> None:
    folder = _picture_folder(batches, out, options)

    def placed(labels: Labels) -> Labels:
        names = map(relative_name, labels.pictures.names())
        return after_placing(labels, out, options, [_prefix(name, folder) for name in names])

    with_pictures = batches.map(placed)
    with out.open(out.main) as file:
        write_joined(file, (_tasks(piece, options.url, folder) for piece in pieces(with_pictures)), separator=b",")
    xml.write(_configuration(_other_labels(batches)), out, f"{stem(out.main)}.config.xml", declaration=False)


def _picture_folder(batches: Spool, out: Output, options: LabelStudioOptions) -> str:
    """Label Studio serves no file that lies in its root itself, so pictures without a folder get this one."""
    if options.url != tasks.LOCAL_FILES:
        return ""
    stays = options.pictures == "none" or (out.single_file and options.pictures is None)
    taken = set()
    for pictures in (labels.pictures for labels in batches):
        for name, file in zip(map(relative_name, pictures.names()), pictures.picture, strict=True):
            if stays and file and file.path and "/" not in name:
                return Path(file.path).absolute().parent.name
            taken.add(name[: name.find("/") + 1])
    folder = "images"
    while f"{folder}/" in taken:
        folder += "_"
    return folder


def _prefix(name: str, folder: str) -> str:
    return f"{folder}/" if folder and "/" not in name else ""


def _tasks(labels: Labels, url: str, folder: str) -> list[dict[str, Any]]:
    pictures = labels.pictures
    work_key = "annotations" if labels.role == "truth" else "predictions"
    groups = labels.grouped(_regions(labels))
    written = []
    for name, (width, height), labelled, kept, regions in zip(
        pictures.file_name, pictures.sizes.tolist(), pictures.labelled.tolist(), pictures.extra, groups, strict=True
    ):
        prefix = _prefix(name, folder)
        data = {"ocr": url + quote(prefix + name), "width": width, "height": height} | extra.unpack(NAME, kept)
        if prefix:
            data[tasks.FOLDER_KEY] = folder
        work = tasks.restored_fields(extra.unpack(tasks.ANNOTATION, kept))
        work["result"] = list(_results(regions, width, height))
        others = tasks.restored_fields(extra.unpack(tasks.TASK, kept))
        written.append({"data": data, **others, work_key: [work] if labelled else []})
    return written


def _regions(labels: Labels) -> list[Region]:
    regions = labels.regions
    shapes = regions.shapes
    sizes = scales(labels)
    outlines = shapes.moved(np.minimum(100 * shapes.xy / sizes, 100)).pairs()
    names = map(_region_labels, regions.extra, regions.ignore.tolist())
    fields = (extra.unpack(NAME, kept) for kept in regions.extra)
    return list(map(Region, outlines, names, regions.text, regions.confidence, fields))


def _kept_labels(kept: str | None) -> Any:
    return extra.unpack(NAME, kept).get("labels", [])


def _region_labels(kept: str | None, ignore: bool) -> list[str]:
    names = _kept_labels(kept) + ([IGNORE_LABEL] if ignore else [])
    return names or [TEXT_LABEL]


def _results(regions: list[Region], width: int, height: int) -> Iterator[dict[str, Any]]:
    """A region is one result for each control of the configuration that it uses."""
    for position, region in enumerate(regions):
        common = known(
            id=f"r{position}",
            to_name="image",
            original_width=width,
            original_height=height,
            image_rotation=0,
            score=region.score,
        )
        outline = {"points": region.points, "closed": True}
        fields = {key: value for key, value in region.fields.items() if key != "labels"}
        yield fields | common | {"from_name": "poly", "type": "polygon", "value": fields.get("value", {}) | outline}
        yield common | {"from_name": "label", "type": "labels", "value": outline | {"labels": region.labels}}
        if region.text is not None:
            yield common | {
                "from_name": "transcription",
                "type": "textarea",
                "value": outline | {"text": [region.text]},
            }


def _other_labels(batches: Spool) -> list[str]:
    names = set()
    for batch in batches:
        for kept in batch.regions.extra.distinct():
            names.update(_kept_labels(kept))
    return sorted(names - {TEXT_LABEL, IGNORE_LABEL})


def _configuration(other_labels: list[str]) -> xml.Element:
    view = xml.add(None, "View")
    xml.add(view, "Image", name="image", value="$ocr")
    choices = xml.add(view, "Labels", name="label", toName="image")
    for label in [TEXT_LABEL, IGNORE_LABEL, *other_labels]:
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
