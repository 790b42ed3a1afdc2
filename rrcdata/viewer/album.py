"""A dataset's pictures as the viewer needs them: one at a time, by position, and with a reason where one fails."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import RrcdataError
from rrcdata.core.labels import Labels
from rrcdata.files.frames import sizes_in
from rrcdata.files.pictures import BadPicture, Header, Headers, decoded, job_of, opened, orientation_of
from rrcdata.files.resizing import other_sizes
from rrcdata.files.viewing import frames_of_one, told_by_all
from rrcdata.viewer.paths import without_folders

NOT_FOUND = "No picture file was found. Name the folder that holds it with --images."
_UNKNOWN_FRAME = (
    "EXIF rotation turns this picture, and it is shown as stored. "
    "If the outlines miss their words, add the option frame=view to the source's format."
)


class NoPixels(Exception):
    """The message is the reason that the page shows in their place."""


class Frame(NamedTuple):
    """What a picture's outlines are drawn on."""

    width: int
    height: int
    turned: bool  # it is the view after EXIF rotation
    remark: str | None  # why the outlines may miss their words


Frames = dict[int, Frame | NoPixels]  # for some pictures, the frame or the reason why there is none


@dataclass(frozen=True, eq=False)
class Album:
    labels: Labels  # whose pictures have been looked for

    def take(self, index: Ints) -> "Album":
        return Album(self.labels.take(index))

    def frames(self, pictures: Ints) -> Frames:
        """This opens each picture, and decodes none."""
        frames: Frames = {}
        for index in pictures.tolist():
            try:
                with self.open(index) as file:
                    frames[index] = self._frame(index, file)
            except NoPixels as reason:
                frames[index] = NoPixels(str(reason))  # without its traceback, which may hold the whole file
        return frames

    def pixels(self, index: int, side: int | None = None) -> Image.Image:
        """In the frame of the outlines; shrunk, if need be, so that neither side is longer than `side`."""
        with self.open(index) as file:
            turned = self._frame(index, file).turned
            if side:
                # A JPEG decodes much faster at a fraction of its size.
                share = side / max(file.size)
                file.draft(None, (math.ceil(share * file.width), math.ceil(share * file.height)))
            image = decoded(file, turned=turned)
        if side:
            image.thumbnail((side, side))
        return image

    def content(self, index: int) -> bytes:
        with _explained():
            content: bytes = self.labels.pictures.picture[index].read()
        return content

    @contextmanager
    def open(self, index: int) -> Iterator[Image.Image]:
        place = self.labels.pictures.picture[index]
        if place is None:
            raise NoPixels(NOT_FOUND)
        with _explained(), opened(job_of(place)) as file:
            yield file

    def _frame(self, index: int, file: Image.Image) -> Frame:
        row = self.labels.part(index, index + 1)
        headers = Headers.of(1, {0: Header(file.width, file.height, orientation_of(file))})
        frames = frames_of_one(row, headers, lambda: self._frames_in_use)
        width, height = sizes_in(frames, headers)[0].tolist()
        remark = _UNKNOWN_FRAME if frames[0] is None else None
        if other_sizes(row, frames, headers)[0]:
            stated = f"{row.pictures.width[0]} × {row.pictures.height[0]}"
            remark = f"The labels are of a picture of {stated} pixels, and this one has {width} × {height}."
        return Frame(width, height, frames[0] == "view", remark)

    @cached_property
    def _frames_in_use(self) -> set[str]:
        return told_by_all(self.labels)


@contextmanager
def _explained() -> Iterator[None]:
    """A file may be damaged, or may have gone since the labels were read."""
    try:
        yield
    except (BadPicture, OSError) as error:
        raise NoPixels(f"The picture cannot be read: {_cause_of(error)}.") from None
    except RrcdataError as error:
        raise NoPixels(f"The picture cannot be read: {without_folders(error.findings[0].cause)}.") from None


def _cause_of(error: Exception) -> str:
    """The system's own message is taken without the path that Python adds to it."""
    original = error.__context__ if isinstance(error, BadPicture) else error
    if isinstance(original, FileNotFoundError):
        return "its file is gone"
    if isinstance(original, OSError) and original.strerror:
        return original.strerror.lower()
    return without_folders(str(error))


def blank_sizes(labels: Labels) -> Ints:
    """For drawing without the pictures: each one's stated size, or else one that reaches just past its outlines."""
    width, height = (1.05 * np.maximum(labels.reaches(), 30)).T
    reaching = np.rint(np.stack([np.maximum(width, height), np.maximum(height, width / 4)], axis=1))
    return np.where(labels.pictures.sized[:, None], labels.pictures.sizes, reaching.astype(np.int64))
