"""One picture as its labels see it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from rrcdata.core.arrays import Objects
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_unknown_frames, frames_of, told_frames
from rrcdata.files.locating import places_of, with_places
from rrcdata.files.pictures import BadPicture, Header, Headers, job_of, opened, read_headers

if TYPE_CHECKING:
    from PIL.Image import Image


def picture_of(labels: Labels, index: int, frames_in_use: Callable[[], set[str]]) -> "Image":
    """The decoded pixels, in the frame that the outlines lie in.

    `frames_in_use` gives `told_by_all`, which is slow and seldom needed.
    """
    from PIL import ImageOps

    file = places_of(labels.part(index, index + 1))[0]
    if file is None:
        cure = "Name the folder that holds it, as in read(source, images=...)."
        raise refusal("missing-picture", labels.picture_place(index), cure=cure)
    try:
        with opened(job_of(file)) as image:
            header = Header.of(image)
            image.load()
            return ImageOps.exif_transpose(image) if _lies_in_view(labels, index, header, frames_in_use) else image
    except BadPicture as error:
        place = Place(file.where, image=labels.pictures.id[index], detail=str(error))
        raise refusal("corrupt-picture", place) from None


def told_by_all(labels: Labels) -> set[str]:
    """The frames that the pictures of a dataset show it to use. This reads the header of every one."""
    everyone = read_headers(with_places(labels, Log()), np.ones(len(labels.pictures), bool), Log())
    return told_frames(labels, everyone)


def frames_of_one(row: Labels, headers: Headers, frames_in_use: Callable[[], set[str]]) -> Objects:
    """`frames_of` for a single picture. Where it does not tell its own frame, the other pictures may."""
    frames = frames_of(row, headers)
    return frames_of(row, headers, frames_in_use()) if frames[0] is None else frames


def _lies_in_view(labels: Labels, index: int, header: Header, frames_in_use: Callable[[], set[str]]) -> bool:
    if header.orientation == 1:
        return False
    row = labels.part(index, index + 1)
    headers = Headers.of(1, {0: header})
    frames = frames_of_one(row, headers, frames_in_use)
    log = Log()
    flag_unknown_frames(row, frames, log)
    log.check()
    return bool(frames[0] == "view")
