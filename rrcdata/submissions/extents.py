"""A submission's outlines, held against the sizes of their pictures. The portal scores them wherever they lie."""

from dataclasses import replace

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import flag_rows
from rrcdata.core.shapes import Shapes
from rrcdata.submissions.shared_checks import Outline
from rrcdata.submissions.task import Known

_OVERSHOOT = 0.1  # of a side: so far a sound detector's outline of a word at the border may reach past it
_RESIZED = "If the model saw a resized or padded copy, scale its predictions back to the picture."
_TURNED = (
    "If the model ignored the picture's EXIF rotation, it saw another frame than a viewer shows. "
    "Where that is the competition's frame, give the pictures as --gt, with --gt-from pictures:frame=stored."
)


def check_extents(shapes: Shapes, outlines: list[Outline], known: Known | None, log: Log) -> None:
    if not known or not outlines:
        return
    owner, sizes = _pictures_of(outlines, known)
    sized = np.all(sizes, axis=1)
    bounds = shapes.bounds()
    starts = bounds[:, :2]
    ends = bounds[:, 2:]
    limits = sizes * (1 + _OVERSHOOT)
    gone = sized & np.any((starts >= sizes) | (ends < 0), axis=1)
    past = sized & np.any((starts < sizes - limits) | (ends > limits), axis=1)

    def in_pictures_with(mask: Mask) -> Mask:
        return np.isin(owner, owner[mask])

    def extent(i: int) -> str:
        left, top, right, bottom = bounds[i]
        width, height = sizes[i]
        return f"from {left:g},{top:g} to {right:g},{bottom:g}, and the picture is {width}x{height}"

    def place(i: int, detail: str | None) -> Place:
        outline = outlines[i]
        return replace(outline.place, image=outline.place.image or known[outline.key].id, detail=detail)

    def flag(mask: Mask, cause: str, cure: str) -> None:
        flag_rows(log, "outside-picture", mask, place, extent, {"cause": cause, "cure": cure})

    outside_if_turned = np.any((ends < 0) | (ends > limits[:, ::-1]), axis=1)
    turned = in_pictures_with(gone) & ~in_pictures_with(outside_if_turned)
    flag(turned & (gone | past), "outside the picture, and would fit with its width and height swapped", _TURNED)
    flag(gone & ~turned, "wholly outside the picture, as if it were for one of another size", _RESIZED)
    flag(past & ~gone & ~turned, "reaches well outside the picture", f"{_RESIZED} Otherwise `rrcdata repair` clips it.")


def _pictures_of(outlines: list[Outline], known: Known) -> tuple[Ints, Ints]:
    """For each outline, give its picture's row and size. Unknown pictures share a last row, of size 0 by 0."""
    rows = {key: row for row, key in enumerate(known)}
    owner = np.array([rows.get(outline.key, len(rows)) for outline in outlines])
    sizes = [(picture.width, picture.height) for picture in known.values()]
    return owner, np.array([*sizes, (0, 0)])[owner]
