"""Sizes, and the frame that outlines lie in where EXIF rotation turns their picture.

A camera stores its pixels sideways and notes how to turn them. Some programs apply that note and some do not, so
labels may lie on the stored pixels or on the rotated view. `headers` are the rows that `read_headers` gives.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Ints, Mask, Objects, filled, objects, owners, present
from rrcdata.core.findings import PLACES_KEPT, Log, Place
from rrcdata.core.labels import Frame, Labels
from rrcdata.files.pictures import ImageSize, parse_size, read_headers

SLACK = 2  # pixels, and as many hundredths of a side, by which careless labels overshoot their picture
# From the stored pixels to the view, for each orientation: whether x and y are mirrored, and then swapped.
_MIRRORS = np.array([(0, 0), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (0, 1), (1, 1), (1, 0)], bool)
_FIRST_SWAPPING = 5


def frames_of(labels: Labels, headers: Ints) -> Objects:
    """Each picture's Frame, or None where nothing tells it."""
    turned = np.flatnonzero(headers[:, 2] > 1)
    if not len(turned):
        return filled("stored", len(headers))
    frames = np.full(len(headers), "stored", object)
    reaches = labels.reaches()
    frames[turned] = objects([_frame(labels, i, headers[i], reaches[i]) for i in turned.tolist()])
    # One set is labelled in one program, so the pictures that tell their frame speak for the others.
    told = set(frames[turned]) - {None}
    unknown = ~present(frames)
    if len(told) == 1:
        frames[unknown] = told.pop()
    frames[~present(frames) & ~reaches.any(axis=1)] = "stored"  # without outlines, either will do
    return frames


def in_view(labels: Labels) -> Labels:
    """What `--apply-exif` says: all the outlines lie on the rotated view."""
    return labels.with_pictures(frame=filled("view", len(labels.pictures)))


def _frame(labels: Labels, i: int, header: Ints, reach: Floats) -> str | None:
    pictures = labels.pictures
    noted = extra.unpack("exif", pictures.extra[i]).get("exif_frame")
    if pictures.frame[i] or noted in ("stored", "view"):
        return str(pictures.frame[i] or noted)
    sizes = {"stored": header[:2], "view": header[1::-1] if header[2] >= _FIRST_SWAPPING else header[:2]}
    stated = np.array([pictures.width[i], pictures.height[i]])
    if stated.all() and noted is None and _fits(reach, stated):
        fitting = [name for name, size in sizes.items() if np.sign(size[0] - size[1]) == np.sign(stated[0] - stated[1])]
    else:
        fitting = [name for name, size in sizes.items() if _fits(reach, size)]
    return fitting[0] if len(fitting) == 1 else pictures.usual_frame[i]


def _fits(reach: Floats, size: Ints) -> bool:
    return bool((reach <= _with_slack(size)).all())


def _with_slack(sizes: Ints | Floats) -> Floats:
    return sizes * (1 + SLACK / 100) + SLACK


def sizes_in(frames: Objects, headers: Ints) -> Ints:
    """Each picture's width and height in its frame."""
    swapped = (frames == "view") & (headers[:, 2] >= _FIRST_SWAPPING)
    return np.where(swapped[:, None], headers[:, 1::-1], headers[:, :2])


def measure(labels: Labels, log: Log, fallback: ImageSize | None = None) -> Labels:
    """Fill in unknown sizes from the attached pictures' headers, and then from `fallback`."""
    headers = read_headers(labels, ~labels.pictures.sized, log)
    frames = frames_of(labels, headers)
    flag_unknown_frames(labels, frames, log, severity="warning")
    return with_fallback_size(with_sizes(labels, frames, headers), fallback)


def with_sizes(labels: Labels, frames: Objects, headers: Ints) -> Labels:
    """Fill in unknown sizes. Where a size would not tell the frame, or would tell a guess, `extra` notes the truth."""
    pictures, sizes = labels.pictures, sizes_in(frames, headers)
    telling = (headers[:, 2] >= _FIRST_SWAPPING) & (headers[:, 0] != headers[:, 1]) & present(frames)
    kept = pictures.extra
    doubtful = np.flatnonzero((headers[:, 2] > 1) & (~telling | present(pictures.frame)))
    if len(doubtful):
        kept = kept.copy()
        kept[doubtful] = [extra.amend("exif", kept[i], {"exif_frame": frames[i] or "unknown"}) for i in doubtful]
    stale = present(kept) & (headers[:, 2] > 1)  # the stored size may have stood in for an unknown frame's
    stale[stale] = [extra.unpack("exif", own).get("exif_frame") == "unknown" for own in pictures.extra[stale]]
    known = (pictures.sized & ~stale) | (sizes[:, 0] == 0)
    width, height = np.where(known, [pictures.width, pictures.height], sizes.T)
    return labels.with_pictures(width=width, height=height, extra=kept)


def with_noted_frames(labels: Labels) -> Labels:
    """Keep the frame that the user has named, for a later command that has the pictures."""
    pictures = labels.pictures
    if not present(pictures.frame).any():
        return labels
    notes = ({"exif_frame": frame} if frame else {} for frame in pictures.frame)
    kept = [extra.amend("exif", own, note) for own, note in zip(pictures.extra, notes, strict=True)]
    return labels.with_pictures(extra=objects(kept))


def with_fallback_size(labels: Labels, size: ImageSize | None) -> Labels:
    if size is None:
        return labels
    (width, height), pictures = parse_size(size), labels.pictures
    return labels.with_pictures(
        width=np.where(pictures.sized, pictures.width, width), height=np.where(pictures.sized, pictures.height, height)
    )


def turned_into(wanted: Frame, labels: Labels, frames: Objects, headers: Ints, log: Log) -> Labels:
    """The outlines and sizes in the frame that a format's programs load pictures in."""
    flag_unknown_frames(labels, frames, log, severity="error")
    moving = (headers[:, 2] > 1) & present(frames) & (frames != wanted)
    if not moving.any():
        return labels
    pictures, shapes = labels.pictures, labels.regions.shapes
    orientation = np.where(moving, headers[:, 2], 1)
    swapping = orientation >= _FIRST_SWAPPING
    stated = pictures.sizes
    sizes = np.where(pictures.sized[:, None], stated, sizes_in(frames, headers))
    picture = labels.owner[owners(shapes.offsets)]
    mirrors = _MIRRORS[orientation]
    if wanted == "stored":  # the way back mirrors the same sides, which the view has swapped
        mirrors = np.where(swapping[:, None], mirrors[:, ::-1], mirrors)
    xy = np.where(mirrors[picture], sizes[picture] - shapes.xy, shapes.xy)
    xy = np.where(swapping[picture, None], xy[:, ::-1], xy)
    name = "rotated view" if wanted == "view" else "stored pixels"
    cause = f"EXIF rotation turns the picture, so the outlines were moved to the {name}, where this format has them"
    labels.flag_pictures(log, "exif-rotation", moving & (labels.counts > 0), cause=cause, cure="", severity="info")
    width, height = np.where(swapping, stated.T[::-1], stated.T)
    return labels.with_regions(shapes=shapes.moved(xy)).with_pictures(width=width, height=height)


def flag_unknown_frames(labels: Labels, frames: Objects, log: Log, **wording: Any) -> None:
    name = labels.format if labels.format and "+" not in labels.format else "FORMAT"
    cure = (
        f"Look at the outlines with `rrcdata show`. If they lie on their words, add --from {name}:frame=stored; "
        f"if not, --from {name}:frame=view."
    )
    if labels.format is None:
        cure = (
            'Give the sample its width and height in that frame, or extra={"exif": {"exif_frame": "view"}} or "stored".'
        )
    flag_files(labels, log, "exif-rotation", ~present(frames), cure=cure, **wording)


def other_sizes(labels: Labels, frames: Objects, headers: Ints) -> Mask:
    """The pictures that have another size than their labels state."""
    pictures, sizes = labels.pictures, sizes_in(frames, headers)
    stated = pictures.sizes
    turned = (headers[:, 2] >= _FIRST_SWAPPING) & (stated == sizes[:, ::-1]).all(axis=1)
    other: Mask = pictures.sized & (sizes[:, 0] > 0) & (stated != sizes).any(axis=1) & ~turned
    return other


def flag_other_sizes(labels: Labels, mask: Mask, headers: Ints, log: Log, **wording: Any) -> None:
    def sizes(i: int) -> str:
        actual = "the picture is {}x{}".format(*headers[i, :2])
        if labels.pictures.width[i]:
            return f"the labels say {labels.pictures.width[i]}x{labels.pictures.height[i]}, {actual}"
        return f"{actual}, and most of its outlines reach beyond that"

    flag_files(labels, log, "size-mismatch", mask, sizes, **wording)


def outgrown(labels: Labels, sizes: Ints | Floats) -> Mask:
    """Pictures that must be a smaller copy: a word lies wholly outside, and most reach well past the border.

    One or two such words are strays, unless most pictures have them.
    """
    bounds, size = labels.regions.shapes.bounds(), sizes[labels.owner]
    beyond = np.logical_or(*(bounds[:, :2] >= size).T)
    past = np.logical_or(*(bounds[:, 2:] > _with_slack(size)).T)
    shrunk: Mask = (labels.per_picture(beyond) > 0) & (2 * labels.per_picture(past) > labels.counts) & sizes.all(axis=1)
    widespread = 2 * shrunk.sum() > np.count_nonzero(sizes.all(axis=1) & (labels.counts > 0))
    return shrunk if widespread else shrunk & (labels.per_picture(past) > 2)


def smaller_copies(labels: Labels, frames: Objects, headers: Ints) -> Mask:
    """Where the labels state no size, only their outlines can show that."""
    return outgrown(labels, sizes_in(frames, headers)) & ~labels.pictures.sized & present(frames)


def flag_files(
    labels: Labels, log: Log, code: str, mask: Mask, detail: Callable[[int], str] | None = None, **wording: Any
) -> None:
    """Like `Labels.flag_pictures`, but the places are the picture files, where those are known."""
    pictures, index = labels.pictures, np.flatnonzero(mask).tolist()
    places = [
        Place(
            pictures.picture[i] and pictures.picture[i].where, None, pictures.id[i], None, detail(i) if detail else None
        )
        for i in index[:PLACES_KEPT]
    ]
    if places:
        log.add(code, *places, count=len(index), **wording)
