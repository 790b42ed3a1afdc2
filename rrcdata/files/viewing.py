"""One picture as its labels see it."""

from typing import TYPE_CHECKING

import numpy as np

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_unknown_frames, frames_of, told_frames
from rrcdata.files.locating import places_of, with_places
from rrcdata.files.pictures import BadPicture, Header, Headers, job_of, opened, orientation_of, read_headers

if TYPE_CHECKING:
    from PIL.Image import Image


def picture_of(labels: Labels, index: int) -> "Image":
    """The decoded pixels, in the frame that the outlines lie in."""
    from PIL import ImageOps

    file = places_of(labels.part(index, index + 1))[0]
    if file is None:
        cure = "Name the folder that holds it, as in read(source, images=...)."
        raise refusal("missing-picture", labels.picture_place(index), cure=cure)
    try:
        with opened(job_of(file)) as image:
            header = Header(image.width, image.height, orientation_of(image))
            image.load()
            return ImageOps.exif_transpose(image) if _lies_in_view(labels, index, header) else image
    except BadPicture as error:
        raise refusal(
            "corrupt-picture", Place(file.where, image=labels.pictures.id[index], detail=str(error))
        ) from None


def _lies_in_view(labels: Labels, index: int, header: Header) -> bool:
    if header.orientation == 1:
        return False
    row = labels.part(index, index + 1)
    headers = Headers.of(1, {0: header})
    frames = frames_of(row, headers)
    if frames[0] is None:  # the other pictures may tell
        everyone = read_headers(with_places(labels, Log()), np.ones(len(labels.pictures), bool), Log())
        frames = frames_of(row, headers, told_frames(labels, everyone))
    log = Log()
    flag_unknown_frames(row, frames, log)
    log.check()
    return bool(frames[0] == "view")
