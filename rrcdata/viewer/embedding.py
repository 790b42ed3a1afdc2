"""The pixels that go into a single file."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Log, Place
from rrcdata.files.workers import spread
from rrcdata.geometry.heights import text_heights
from rrcdata.viewer.album import Album, Frame, Frames, NoPixels
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.markup import data_address
from rrcdata.viewer.pixels import as_png, as_webp

USUAL_SIDE = 2400  # a larger picture is shrunk to this, unless its text would then be too small
LEGIBLE = 16  # the height that the smallest text should keep
SPARE_PIXELS = 200_000_000  # that a file spends on that, in all
QUALITY = 65
_WEBP_SIDE = 16_383  # the format holds no more


class Embedded(NamedTuple):
    """Both are by the position of the picture."""

    addresses: dict[int, str]
    frames: Frames


def embed_pictures(listing: Listing, pictures: Ints, log: Log) -> Embedded:
    frames = listing.album.frames(pictures)
    sides = _longest_sides(listing, frames)
    addresses, troubles = _encode(listing.album, sides, log, lossless=False)
    remarked = {picture: _with_remark(frame, sides[picture]) for picture, frame in frames.items()}
    return Embedded(addresses, remarked | troubles)


def embed_masks(masks: Album, pictures: Ints, log: Log) -> dict[int, str]:
    """The address of each mask that can be read."""
    at_hand = pictures[masks.labels.pictures.picture.present[pictures]]
    addresses, _ = _encode(masks, dict.fromkeys(at_hand.tolist(), USUAL_SIDE), log, lossless=True)
    return addresses


def _longest_sides(listing: Listing, frames: Frames) -> dict[int, int]:
    """What each picture is shrunk to, if it is larger. The earlier pictures are the first to get the spare pixels."""
    sides = dict.fromkeys(frames, USUAL_SIDE)
    spare = float(SPARE_PIXELS)
    for picture, frame in frames.items():
        if isinstance(frame, NoPixels):
            continue
        shortest, longest = sorted([frame.width, frame.height])
        wanted = max(_legible_side(listing, picture, longest), USUAL_SIDE)
        extra = (wanted**2 - USUAL_SIDE**2) * shortest / longest
        if extra <= spare:
            spare -= extra
            sides[picture] = wanted
    return sides


def _with_remark(frame: Frame | NoPixels, side: int) -> Frame | NoPixels:
    """A picture that was shrunk says so."""
    if isinstance(frame, NoPixels):
        return frame
    share = side / max(frame.width, frame.height)
    if round(share, 2) >= 1:
        return frame
    shrunk = f"This file holds it at {share:.0%} of its size. rrcdata view shows every pixel."
    return frame._replace(remark=f"{frame.remark} {shrunk}" if frame.remark else shrunk)


def _legible_side(listing: Listing, picture: int, longest: int) -> int:
    rows = listing.rows_in(np.array([picture]))
    counted = rows[~listing.rows.regions.ignore[rows]]
    heights = text_heights(listing.rows.regions.shapes.take(counted))
    smallest = heights[heights > 0].min(initial=np.inf)
    return min(round(longest * LEGIBLE / smallest), longest, _WEBP_SIDE)


def _encode(
    album: Album, sides: dict[int, int], log: Log, *, lossless: bool
) -> tuple[dict[int, str], dict[int, NoPixels]]:
    """The address of each picture that decodes, and the reason for each that does not."""
    addresses = {}
    troubles = {}
    encoded = spread(partial(_address, album, lossless), sides.items(), len(sides), "drawing")
    for picture, result in zip(sides, encoded, strict=True):
        if isinstance(result, NoPixels):
            troubles[picture] = result
            place = Place(album.labels.pictures.picture[picture].where, detail=str(result))
            log.add("corrupt-picture", place, severity="warning")
        else:
            addresses[picture] = result
    return addresses, troubles


def _address(album: Album, lossless: bool, order: tuple[int, int]) -> str | NoPixels:
    picture, side = order
    try:
        image = album.pixels(picture, side)
    except NoPixels as reason:
        return reason
    if lossless:
        return data_address(*as_png(image))
    is_small = image.width * image.height < 100_000  # such as a crop, whose few pixels all count
    return data_address(*as_webp(image, 90 if is_small else QUALITY))
