"""The pixels that go into a single file."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Log, Place
from rrcdata.files.workers import spread
from rrcdata.geometry.heights import text_heights
from rrcdata.viewer.album import Album, NoPixels
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.markup import data_address
from rrcdata.viewer.pixels import as_png, as_webp

USUAL_SIDE = 2400  # a larger picture is shrunk to this, unless its text would then be too small
LEGIBLE = 16  # the height that the smallest text should keep
SPARE_PIXELS = 200_000_000  # that a file spends on that, in all
QUALITY = 65
_WEBP_SIDE = 16_383  # the format holds no more


@dataclass
class Embedded:
    """Each by the position of its picture."""

    addresses: dict[int, str] = field(default_factory=dict)
    troubles: dict[int, str] = field(default_factory=dict)
    remarks: dict[int, str] = field(default_factory=dict)


def embed_pictures(listing: Listing, pictures: Ints, log: Log) -> Embedded:
    """The earlier pictures are the first to get the spare pixels."""
    sides = dict.fromkeys(pictures.tolist(), USUAL_SIDE)
    remarks = {}
    spare = float(SPARE_PIXELS)
    for picture in sides:
        with suppress(NoPixels):  # encoding it will tell
            width, height, _, _ = listing.album.frame(picture)
            longest = max(width, height)
            wanted = _legible_side(listing, picture, longest)
            extra = max(0, wanted**2 - USUAL_SIDE**2) * min(width, height) / longest
            if extra <= spare:
                spare -= extra
                sides[picture] = max(wanted, USUAL_SIDE)
            share = sides[picture] / longest
            if round(share, 2) < 1:
                remarks[picture] = f"This file holds it at {share:.0%} of its size. rrcdata view shows every pixel."
    embedded = _embed(listing.album, sides, log, lossless=False)
    embedded.remarks = remarks
    return embedded


def embed_masks(masks: Album, pictures: Ints, log: Log) -> Embedded:
    at_hand = pictures[masks.labels.pictures.picture.present[pictures]]
    return _embed(masks, dict.fromkeys(at_hand.tolist(), USUAL_SIDE), log, lossless=True)


def _legible_side(listing: Listing, picture: int, longest: int) -> int:
    rows = listing.rows_in(np.array([picture]))
    counted = rows[~listing.rows.regions.ignore[rows]]
    heights = text_heights(listing.rows.regions.shapes.take(counted))
    smallest = heights[heights > 0].min(initial=np.inf)
    return min(round(longest * LEGIBLE / smallest), longest, _WEBP_SIDE)


def _embed(album: Album, sides: dict[int, int], log: Log, *, lossless: bool) -> Embedded:
    embedded = Embedded()
    encoded = spread(partial(_address, album, lossless), sides.items(), len(sides), "drawing")
    for picture, address in zip(sides, encoded, strict=True):
        if isinstance(address, str):
            embedded.addresses[picture] = address
        else:
            embedded.troubles[picture] = str(address)
            place = Place(album.labels.pictures.picture[picture].where, detail=str(address))
            log.add("corrupt-picture", place, severity="warning")
    return embedded


def _address(album: Album, lossless: bool, order: tuple[int, int]) -> str | NoPixels:
    try:
        image = album.pixels(*order)
    except NoPixels as reason:
        return reason
    is_small = image.width * image.height < 100_000  # such as a crop, whose few pixels all count
    return data_address(*as_png(image) if lossless else as_webp(image, 90 if is_small else QUALITY))
