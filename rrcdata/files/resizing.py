"""Pictures that are not of the size that was labelled."""

from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, present
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_files, sizes_in, with_slack
from rrcdata.files.pictures import Headers


def other_sizes(labels: Labels, frames: Objects, headers: Headers) -> Mask:
    """The pictures that have another size than their labels state."""
    stated = labels.pictures.sizes
    sizes = sizes_in(frames, headers)
    turned = headers.swapped & (stated == sizes[:, ::-1]).all(axis=1)
    other: Mask = labels.pictures.sized & headers.read & (stated != sizes).any(axis=1) & ~turned
    return other


def flag_other_sizes(labels: Labels, mask: Mask, actual: Ints, log: Log, **wording: Any) -> None:
    """`actual` has each picture's own width and height."""
    pictures = labels.pictures

    def sizes(i: int) -> str:
        picture = "the picture is {}x{}".format(*actual[i])
        if pictures.width[i]:
            return f"the labels say {pictures.width[i]}x{pictures.height[i]}, {picture}"
        return f"{picture}, and most of its outlines reach beyond that"

    flag_files(labels, log, "size-mismatch", mask, sizes, **wording)


class Overshoot(NamedTuple):
    """How a picture's outlines reach past its border. A smaller copy of the picture shows in nothing else."""

    shrunk: Mask  # a word lies wholly outside, and most reach well past the border
    past: Ints  # how many do
    judged: Mask  # it has a size and outlines

    @staticmethod
    def of(labels: Labels, sizes: Ints | Floats) -> "Overshoot":
        bounds = labels.regions.shapes.bounds()
        size = sizes[labels.owner]
        outside = labels.per_picture(np.logical_or(*(bounds[:, :2] >= size).T))
        past = labels.per_picture(np.logical_or(*(bounds[:, 2:] > with_slack(size)).T))
        judged = sizes.all(axis=1) & (labels.counts > 0)
        return Overshoot(judged & (outside > 0) & (2 * past > labels.counts), past, judged)

    @property
    def lead(self) -> int:
        """By how many the shrunk pictures outnumber the others. It adds up over batches."""
        return int(2 * self.shrunk.sum() - self.judged.sum())


def outgrown(labels: Labels, sizes: Ints | Floats, lead: int | None = None) -> Mask:
    """Pictures that must be a smaller copy. One or two words outside are strays, unless most pictures have them.

    For a batch, `lead` is that of the whole set.
    """
    overshoot = Overshoot.of(labels, sizes)
    widespread = (overshoot.lead if lead is None else lead) > 0
    return overshoot.shrunk if widespread else overshoot.shrunk & (overshoot.past > 2)


def smaller_copies(labels: Labels, frames: Objects, headers: Headers, lead: int | None = None) -> Mask:
    """Where the labels state no size, only their outlines can show that."""
    return outgrown(labels, sizes_in(frames, headers), lead) & ~labels.pictures.sized & present(frames)
