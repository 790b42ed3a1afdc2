"""What the HTML pages share: the templates, and pictures with outlines on them."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from rrcdata.core.arrays import Floats, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.core.version import __version__
from rrcdata.files.pictures import BadPicture, Job, flattened, job_of, opened, orientation_of
from rrcdata.files.workers import spread

PREVIEW_SIDE = 1100


@dataclass(frozen=True)
class Frame:
    """What outlines are drawn on: a picture, or a blank of its size."""

    width: float
    height: float
    uri: str | None = None


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rrcdata.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = svg_points
    assets = {
        name: Markup(files("rrcdata.report").joinpath("templates", f"page.{name}").read_text("utf-8"))
        for name in ("css", "js")
    }
    return environment.get_template(template).render(version=__version__, assets=assets, **context)


def source_name(labels: Labels) -> str:
    """The end of the source's path: pages get shared, and the rest is nobody's business."""
    return "/".join(Path(labels.sources[0]).parts[-2:]) if labels.sources else "a dataset in memory"


def svg_points(ring: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in ring.tolist())


def frames(labels: Labels, others: Labels | None, log: Log, *, apply_exif: bool = False) -> list[Frame]:
    """A frame for each picture. Without its file or size, the frame reaches just past the outlines."""
    pictures, found = labels.pictures, present(labels.pictures.picture)
    jobs = ((job_of(picture), apply_exif) for picture in pictures.picture[found])
    previews = dict(
        zip(np.flatnonzero(found).tolist(), spread(_preview, jobs, int(found.sum()), "drawing"), strict=True)
    )
    result = []
    for i in range(len(pictures)):
        preview = previews.get(i)
        if isinstance(preview, str):
            log.add("corrupt-picture", Place(pictures.picture[i].where, detail=preview), severity="warning")
        if isinstance(preview, tuple):
            note_rotation(preview[1], pictures.picture[i].where, apply_exif, log)
            result.append(preview[0])
        else:
            result.append(Frame(*blank_size([each.part(i, i + 1) for each in (labels, others) if each])))
    return result


def note_rotation(orientation: int, where: str, applied: bool, log: Log) -> None:
    if orientation != 1 and not applied:
        cause = "EXIF rotation was not applied: the outlines are on the stored pixels"
        log.add("exif-rotation", Place(where), cause=cause, cure="`rrcdata show --apply-exif` draws the rotated view.")


def blank_size(rows: Iterable[Labels]) -> tuple[int, int]:
    first, *rest = rows
    if first.pictures.sized[0]:
        return int(first.pictures.width[0]), int(first.pictures.height[0])
    points = np.concatenate([each.regions.shapes.xy for each in (first, *rest)])
    width, height = (1.05 * points.max(axis=0, initial=30)).tolist()
    return round(max(width, height)), round(max(height, width / 4))


def _preview(order: tuple[Job, bool]) -> tuple[Frame, int] | str:
    from PIL import ImageOps

    try:
        with opened(order[0]) as file:
            orientation = orientation_of(file)
            if order[1]:
                ImageOps.exif_transpose(file, in_place=True)
            size, image = file.size, flattened(file)
    except BadPicture as error:
        return str(error)
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image.info.clear()  # a browser would apply the rotation tag
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=72)
    return Frame(*size, "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()), orientation
