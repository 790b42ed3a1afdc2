"""What the HTML pages share: the templates, and pictures with outlines on them."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from markupsafe import Markup

from rrcdata.core.arrays import Floats, Mask, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.core.version import __version__
from rrcdata.files.frames import flag_files, frames_of, sizes_in
from rrcdata.files.pictures import BadPicture, Job, decoded, job_of, opened, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes
from rrcdata.files.workers import spread

PREVIEW_SIDE = 1100


@dataclass(frozen=True)
class Frame:
    """What outlines are drawn on: a picture, or a blank of its size."""

    width: float
    height: float
    uri: str | None = None


class _Order(NamedTuple):
    picture: Job
    turned: bool  # the outlines lie on the view after EXIF rotation


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rrcdata.viewer"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = svg_points
    assets = {
        name: Markup(files("rrcdata.viewer").joinpath("templates", f"page.{name}").read_text("utf-8"))
        for name in ("css", "js")
    }
    return environment.get_template(template).render(version=__version__, assets=assets, **context)


def source_name(labels: Labels) -> str:
    """The end of the source's path: pages get shared, and the rest is nobody's business."""
    return "/".join(Path(labels.sources[0]).parts[-2:]) if labels.sources else "a dataset in memory"


def svg_points(ring: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in ring.tolist())


def turned_views(labels: Labels, log: Log) -> Mask:
    """The pictures to draw after their EXIF rotation. Where nothing tells, the drawing is how the user finds out.

    It warns of that, and of pictures of another size, since both make outlines miss their words.
    """
    headers = read_headers(labels, np.ones(len(labels.pictures), bool), Log())
    sides = frames_of(labels, headers)
    flag_other_sizes(labels, other_sizes(labels, sides, headers), sizes_in(sides, headers), log, severity="warning")
    cause = "EXIF rotation turns the picture, and the outlines were drawn on the stored pixels"
    cure = "If they miss their words, add the option frame=view to the source's format."
    flag_files(labels, log, "exif-rotation", ~present(sides), cause=cause, cure=cure, severity="warning")
    turned: Mask = sides == "view"
    return turned


def frames(labels: Labels, others: Labels | None, log: Log) -> list[Frame]:
    """A frame for each picture. Without its file or size, the frame reaches just past the outlines."""
    previews = _previews(labels, log)
    result = []
    for i in range(len(labels.pictures)):
        if i in previews:
            result.append(previews[i])
        else:
            width, height = blank_size([each.part(i, i + 1) for each in (labels, others) if each])
            result.append(Frame(width, height))
    return result


def _previews(labels: Labels, log: Log) -> dict[int, Frame]:
    """Of the pictures that have a file which decodes, by their position."""
    pictures = labels.pictures.picture
    index = np.flatnonzero(pictures.present)
    orders = map(_Order, map(job_of, pictures[index]), turned_views(labels, log)[index].tolist())
    previews = {}
    for i, preview in zip(index.tolist(), spread(_preview, orders, len(index), "drawing"), strict=True):
        if isinstance(preview, Frame):
            previews[i] = preview
        else:
            log.add("corrupt-picture", Place(pictures[i].where, detail=preview), severity="warning")
    return previews


def blank_size(rows: Iterable[Labels]) -> tuple[int, int]:
    first, *rest = rows
    if first.pictures.sized[0]:
        return first.pictures.width[0], first.pictures.height[0]
    points = np.concatenate([each.regions.shapes.xy for each in (first, *rest)])
    width, height = (1.05 * points.max(axis=0, initial=30)).tolist()
    return round(max(width, height)), round(max(height, width / 4))


def _preview(order: _Order) -> Frame | str:
    """The picture as a small JPEG, or why it does not decode."""
    try:
        with opened(order.picture) as file:
            image = decoded(file, turned=order.turned)
    except BadPicture as error:
        return str(error)
    size = image.size
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=72)
    return Frame(*size, "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode())
