"""Sizes, and the frame that outlines lie in where EXIF rotation turns their picture.

A camera stores its pixels sideways and notes how to turn them. Some programs apply that note and some do not, so
labels may lie on the stored pixels or on the rotated view.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Ints, Mask, Objects, filled, owners, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Frame, Labels, flag_rows
from rrcdata.files.pictures import Headers, ImageSize, parse_size, read_headers

SLACK = 2  # pixels, and as many hundredths of a side, by which careless labels overshoot their picture
# From the stored pixels to the view, for each orientation: whether x and y are mirrored, and then swapped.
_MIRRORS = np.array([(0, 0), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (0, 1), (1, 1), (1, 0)], bool)


def frames_of(labels: Labels, headers: Headers, frames_in_use: set[str] | None = None) -> Objects:
    """Each picture's Frame, or None where nothing tells it.

    For a batch, `frames_in_use` is the whole set's `told_frames`.
    """
    if not headers.turned.any():
        return filled("stored", len(headers))
    frames = _own_frames(labels, headers)
    # One set is labelled in one program, so the pictures that tell their frame speak for the others.
    if frames_in_use is None:
        frames_in_use = set(frames[headers.turned]) - {None}
    if len(frames_in_use) == 1:
        frames[~present(frames)] = min(frames_in_use)
    frames[~present(frames) & ~labels.reaches().any(axis=1)] = "stored"  # without outlines, either will do
    return frames


def told_frames(labels: Labels, headers: Headers) -> set[str]:
    """The frames of the turned pictures that tell theirs."""
    return set(_own_frames(labels, headers)[headers.turned]) - {None} if headers.turned.any() else set()


def _own_frames(labels: Labels, headers: Headers) -> Objects:
    pictures = labels.pictures
    frames = np.full(len(headers), "stored", object)
    reaches = labels.reaches()
    stated = pictures.sizes
    views = headers.view_sizes
    for i in np.flatnonzero(headers.turned).tolist():
        noted = _noted_frame(pictures.extra[i])
        if pictures.frame[i] or noted in ("stored", "view"):
            frames[i] = pictures.frame[i] or noted
            continue
        sizes = {"stored": headers.sizes[i], "view": views[i]}
        fitting = _fitting_frames(sizes, reaches[i], stated[i] if noted is None else None)
        frames[i] = fitting[0] if len(fitting) == 1 else pictures.usual_frame[i]
    return frames


def _fitting_frames(sizes: dict[str, Ints], reach: Floats, stated: Ints | None) -> list[str]:
    if stated is not None and stated.all() and _fits(reach, stated):
        return [name for name, size in sizes.items() if np.sign(size[0] - size[1]) == np.sign(stated[0] - stated[1])]
    return [name for name, size in sizes.items() if _fits(reach, size)]


def _noted_frame(kept: str | None) -> Any:
    return extra.unpack("exif", kept).get("exif_frame")


def _with_note(kept: str | None, frame: str | None) -> str | None:
    return extra.amend("exif", kept, {"exif_frame": frame or "unknown"})


def _fits(reach: Floats, size: Ints) -> bool:
    return bool((reach <= with_slack(size)).all())


def with_slack(sizes: Ints | Floats) -> Floats:
    return sizes * (1 + SLACK / 100) + SLACK


def in_view(labels: Labels) -> Labels:
    """What `--apply-exif` says: all the outlines lie on the rotated view."""
    return labels.with_pictures(frame="view")


def sizes_in(frames: Objects, headers: Headers) -> Ints:
    """Each picture's width and height in its frame."""
    return np.where((frames == "view")[:, None], headers.view_sizes, headers.sizes)


def measure(labels: Labels, log: Log, fallback: ImageSize | None = None) -> Labels:
    """Fill in unknown sizes from the attached pictures' headers, and then from `fallback`."""
    headers = read_headers(labels, ~labels.pictures.sized, log)
    return with_measures(labels, headers, frames_of(labels, headers), log, fallback)


def with_measures(labels: Labels, headers: Headers, frames: Objects, log: Log, fallback: ImageSize | None) -> Labels:
    flag_unknown_frames(labels, frames, log, severity="warning")
    return with_fallback_size(with_sizes(labels, frames, headers), fallback)


def with_sizes(labels: Labels, frames: Objects, headers: Headers) -> Labels:
    """Fill in unknown sizes. Where a size would not tell the frame, or would tell a guess, `extra` notes the truth."""
    pictures = labels.pictures
    oblong = headers.sizes[:, 0] != headers.sizes[:, 1]
    telling = headers.swapped & oblong & present(frames)
    doubtful = headers.turned & (~telling | present(pictures.frame))
    kept = pictures.extra.changed(doubtful, map(_with_note, pictures.extra[doubtful], frames[doubtful]))
    # The stored size may have stood in for an unknown frame's.
    stale = pictures.extra.where(lambda own: _noted_frame(own) == "unknown", among=headers.turned)
    known = (pictures.sized & ~stale) | ~headers.read
    sizes = np.where(known[:, None], pictures.sizes, sizes_in(frames, headers))
    return labels.with_sizes(sizes).with_pictures(extra=kept)


def with_noted_frames(labels: Labels) -> Labels:
    """Keep the frame that the user has named, for a later command that has the pictures."""
    pictures = labels.pictures
    named = present(pictures.frame)
    noted = map(_with_note, pictures.extra[named], pictures.frame[named])
    return labels.with_pictures(extra=pictures.extra.changed(named, noted))


def with_fallback_size(labels: Labels, size: ImageSize | None) -> Labels:
    if size is None:
        return labels
    pictures = labels.pictures
    return labels.with_sizes(np.where(pictures.sized[:, None], pictures.sizes, parse_size(size)))


def turned_into(wanted: Frame, labels: Labels, frames: Objects, headers: Headers, log: Log) -> Labels:
    """The outlines and sizes in the frame that a format's programs load pictures in."""
    flag_unknown_frames(labels, frames, log, severity="error")
    moving = headers.turned & present(frames) & (frames != wanted)
    if not moving.any():
        return labels
    swapping = moving & headers.swapped
    mirrors = _MIRRORS[np.where(moving, headers.orientation, 1)]
    if wanted == "stored":  # the way back mirrors the same sides, which the view has swapped
        mirrors = np.where(swapping[:, None], mirrors[:, ::-1], mirrors)
    stated = labels.pictures.sizes
    sizes = np.where(labels.pictures.sized[:, None], stated, sizes_in(frames, headers))

    shapes = labels.regions.shapes
    picture = labels.owner[owners(shapes.offsets)]
    xy = np.where(mirrors[picture], sizes[picture] - shapes.xy, shapes.xy)
    xy = np.where(swapping[picture, None], xy[:, ::-1], xy)

    name = "rotated view" if wanted == "view" else "stored pixels"
    cause = f"EXIF rotation turns the picture, so the outlines were moved to the {name}, where this format has them"
    labels.flag_pictures(log, "exif-rotation", moving & (labels.counts > 0), cause=cause, cure="", severity="info")
    return labels.with_regions(shapes=shapes.moved(xy)).with_sizes(np.where(swapping[:, None], stated[:, ::-1], stated))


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


def flag_files(
    labels: Labels, log: Log, code: str, mask: Mask, detail: Callable[[int], str] | None = None, **wording: Any
) -> None:
    """Like `Labels.flag_pictures`, but the places are the picture files, where those are known."""

    def place(index: int, text: str | None) -> Place:
        file = labels.pictures.picture[index]
        return Place(file and file.where, image=labels.pictures.id[index], detail=text)

    flag_rows(log, code, mask, place, detail, wording)
