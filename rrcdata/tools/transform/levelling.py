"""What joining words and cutting lines have in common."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Level, Regions
from rrcdata.core.tracks import from_video, track_ids
from rrcdata.geometry.bands import Band, bands_of, solid
from rrcdata.geometry.chains import Way
from rrcdata.tools.transform.family import CHAR, LINE, PARAGRAPH, Family
from rrcdata.tools.transform.retexting import given_up
from rrcdata.tools.transform.typesetting import is_punctuation, is_wide, tallest


class Levelled(NamedTuple):
    labels: Labels
    used: int = 0  # regions that were joined or cut
    made: int = 0  # the regions that they became
    left_out: int = 0  # for being of another level
    failed: int = 0


def with_marks_flagged(labels: Labels) -> Labels:
    """Once a region has a level, Parquet would give a typed ### back as a word."""
    regions = labels.regions
    typed = ~regions.cared & ~regions.ignore
    return labels.with_regions(text=regions.text.replaced(typed, None), ignore=regions.ignore | typed)


def bands_at(labels: Labels, chosen: Mask) -> dict[int, Band]:
    """By their rows, for those of the chosen regions whose outlines have an area."""
    rows = np.flatnonzero(chosen)
    rows = rows[solid(labels.regions.shapes.take(rows))]
    limits = np.array(list(map(tallest, labels.regions.text[rows])), np.float64)
    bands = bands_of(labels.regions.shapes.take(rows), limits, predicted=labels.role == "results")
    return dict(zip(rows.tolist(), bands, strict=True))


def ways_of(way: Way, text: str | None) -> Iterator[Way]:
    """The ways in which a word with this text may be read."""
    text = (text or "").strip()
    way = way._replace(is_small=bool(text) and is_punctuation(text))
    yield way
    if len(text) == 1 and is_wide(text) and len(way.band.top) == 2:
        yield way._replace(band=way.band.downwards(), is_second=True)


def superfluous(labels: Labels, family: Family, log: Log) -> Mask:
    """The characters that have a holder, and the paragraphs that hold anything else."""
    chars = family.depth == CHAR
    ignore = labels.regions.ignore
    alone = chars & ~ignore & ~labels.in_pictures_with(~chars)
    cause = "the picture has only single characters, which do not show where its words end"
    cure = "Use labels that have words or lines, or leave out --to-level."
    labels.flag_pictures(log, "cannot-relevel", labels.per_picture(alone) > 0, cause=cause, cure=cure)
    mask: Mask = (chars & (family.holder >= 0)) | ((family.depth == PARAGRAPH) & family.holding(~chars))
    return mask


def without_blocks(labels: Labels, family: Family, kept: Mask, level: Level, log: Log) -> tuple[Labels, Mask, int]:
    """Gives up what is neither a word nor one line. Returns the regions that are still kept, and how many failed."""
    regions = labels.regions
    text = regions.text
    is_one_word = text.where(lambda own: len(own.split()) == 1, among=family.depth == PARAGRAPH)
    is_wanted_line = (family.depth == LINE) & (level == "line")  # which stays, whatever its text
    blocks = (has_rows(text) & ~is_wanted_line) | ((family.depth == PARAGRAPH) & ~is_one_word)
    blocks &= kept & ~regions.ignore & (regions.shapes.counts > 0)
    cause = "the text may have several rows, and nothing shows where they lie"
    labels, dropped = given_up(labels, blocks, log, cause, "Label its lines or its words.", text)
    strays = kept & ~regions.ignore & (family.depth == CHAR)
    labels, astray = given_up(labels, strays, log, "the character belongs to no word or line", "", text)
    return labels, kept & ~dropped & ~astray, int(blocks.sum() + strays.sum())


def has_rows(texts: Texts) -> Mask:
    return texts.where(lambda text: len(text.strip().splitlines()) > 1, among=texts.matches(r"[\n\r]"))


def refuse_tracked(labels: Labels, changing: Mask, log: Log) -> None:
    """A track is one text in many frames, and nothing tells which line or word of the next frame is the same."""
    if (changing & from_video(labels)).any():
        cause = "joining or cutting would break a track of a video"
        cure = "To use the frames as single pictures, write a format without tracks, as with --to ic15."
        labels.flag_regions(log, "cannot-relevel", changing & track_ids(labels).present, cause=cause, cure=cure)


def with_rows(regions: Regions, rows: Ints, new: Regions) -> Regions:
    """With new regions in these rows."""
    order = np.arange(len(regions))
    order[rows] = len(regions) + np.arange(len(rows))
    return Regions.concat([regions, new])[order]


def rebuilt(labels: Labels, parts: Sequence[tuple[Ints, Regions]], level: Level) -> Labels:
    """With these regions alone, each at the place of a row of the old ones."""
    rows = np.concatenate([own for own, _ in parts])
    order = np.argsort(rows, kind="stable")
    regions = Regions.concat([own for _, own in parts])[order]
    regions = regions.with_columns(level=level, parent=None, position=-1)
    return labels.with_other_regions(regions, labels.owner[rows[order]])
