"""Cutting and joining a method's regions, so that they divide the text as the truth does."""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from rrcdata.core.arrays import Floats, Ints, Mask, marked, offsets_of
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.bands import Band
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.geometry.polygons import hulls
from rrcdata.tools.differences.habits import bare
from rrcdata.tools.differences.matching import SAME_PLACE
from rrcdata.tools.differences.measures import bare_likeness, centres, overlaps_of
from rrcdata.tools.transform.levelling import bands_at
from rrcdata.tools.transform.typesetting import other_order, word_outlines

_INSIDE = 0.6  # the share of a region that lies in another
_CLOSE = 0.8  # an intersection over union that leaves no room for a further word
_ROOM = 0.75  # a whole has at least this share of its parts' areas, or they are stacked and not side by side


class Recut(NamedTuple):
    found: Labels
    estimated: Mask  # its regions whose outlines are not the method's own
    covered: Mask  # the labels that lie mostly within the method's own outlines, or hold them


def recut(truth: Labels, found: Labels) -> Recut:
    """Both have outlines with areas, or none."""
    pairs = overlaps_of(truth, found)
    covered = marked(pairs.word[(pairs.recall >= _INSIDE) | (pairs.precision >= _INSIDE)], len(truth.regions))
    given = Recut(found, np.zeros(len(found.regions), bool), covered)
    cut = _with_lines_cut(truth, given, pairs)
    return _with_parts_joined(truth, cut, pairs if cut is given else overlaps_of(truth, cut.found))


def _read_as_labelled(truth: Labels, found: Labels, pairs: Overlaps) -> Mask:
    """The pairs in which the method has the label's text in the label's place."""
    alike = bare_likeness(found.regions.text[pairs.detection], truth.regions.text[pairs.word])
    in_place = (pairs.iou >= SAME_PLACE) | (pairs.recall >= _INSIDE)  # a wide margin may take in a neighbour too
    as_labelled: Mask = in_place & (alike == 1)
    return as_labelled


def _with_lines_cut(truth: Labels, given: Recut, pairs: Overlaps) -> Recut:
    """A region over several labels becomes its words. Without spaces to cut it at, it says nothing of any."""
    found = given.found
    inside = pairs.where(pairs.recall >= _INSIDE)
    several = _have_several_parts(inside.detection, inside.shared, pairs.detection_area)
    spaced = found.regions.text.contains(" ") & (found.regions.shapes.counts > 0)
    spaced &= several | ~_no_longer_than_labelled(truth, found, pairs.where(spaced[pairs.detection]))
    settled = _read_as_labelled(truth, found, pairs) | ((pairs.iou >= _CLOSE) & ~spaced[pairs.detection])
    lines = several | (spaced & marked(pairs.detection, len(spaced)))
    lines[pairs.detection[settled]] = False
    if not lines.any():
        return given
    words, line = _words(truth, found, bands_at(found, lines & spaced), inside)
    return _exchanged(given, lines, words, found.owner[line])


def _have_several_parts(wholes: Ints, shared: Floats, areas: Floats) -> Mask:
    """The regions with several parts side by side. Each part comes as its whole, and the area that the two share."""
    roomy = areas >= _ROOM * np.bincount(wholes, shared, len(areas))
    several: Mask = roomy & (np.bincount(wholes, minlength=len(areas)) > 1)
    return several


def _no_longer_than_labelled(truth: Labels, found: Labels, pairs: Overlaps) -> Mask:
    """A line that has a label's place and no more words than it is that label, misread or not."""
    near = pairs.where(pairs.iou >= SAME_PLACE)
    texts = zip(truth.regions.text[near.word], found.regions.text[near.detection], strict=True)
    whole = np.array([label is None or label.count(" ") >= text.count(" ") for label, text in texts], bool)
    return marked(near.detection[whole], len(found.regions))


def _members(members: Ints, wholes: Ints, index: Ints) -> list[Ints]:
    """For each of the wholes at `index`, its members."""
    order = np.argsort(wholes, kind="stable")
    starts = np.searchsorted(wholes[order], index, side="left").tolist()
    stops = np.searchsorted(wholes[order], index, side="right").tolist()
    members = members[order]
    return [members[start:stop] for start, stop in zip(starts, stops, strict=True)]


def _along(band: Band, middles: Floats) -> Floats:
    """How far each of these points lies in the direction of the text."""
    distances: Floats = middles @ [band.way.real, band.way.imag]
    return distances


def _words(truth: Labels, found: Labels, bands: dict[int, Band], inside: Overlaps) -> tuple[Regions, Ints]:
    """The words of the lines that have these bands, and the row of each one's line.

    Words take the outlines of as many labels `inside` their line. Otherwise they get the estimates of `transform`.
    """
    rows = np.fromiter(bands, np.int64)
    members = _members(inside.word, inside.detection, rows)
    middles = centres(truth.regions.shapes)
    true_texts = truth.regions.text.tolist()
    texts: list[str] = []
    rings: list[Floats] = []
    lines: list[int] = []
    for (row, band), text, labels in zip(bands.items(), found.regions.text[rows], members, strict=True):
        words = text.split()
        order = other_order(words)
        lying = labels[np.argsort(_along(band, middles[labels]))].tolist()
        if _lie_backwards([words[position] for position in order], [true_texts[label] for label in lying]):
            band = band.reversed()
            lying.reverse()
        if len(lying) == len(words):
            rings += [truth.regions.shapes.ring(lying[place]) for place in np.argsort(order)]
        else:
            rings += word_outlines(band, text, found.regions.shapes.ring(row))
        texts += words
        lines += [row] * len(words)
    line = np.array(lines, np.int64)
    return found.regions[line].with_columns(shapes=Shapes.of(rings), text=texts), line


def _lie_backwards(words: list[str], labels: list[str | None]) -> bool:
    """Whether the words are more like the labels in the opposite order, as in a line that is upside down."""
    read = list(map(bare, words))
    labelled = [bare(label or "") for label in labels]
    return Levenshtein.similarity(read[::-1], labelled) > Levenshtein.similarity(read, labelled)


def _with_parts_joined(truth: Labels, given: Recut, pairs: Overlaps) -> Recut:
    """Several regions side by side in one label become one."""
    regions = given.found.regions
    settled = pairs.where(_read_as_labelled(truth, given.found, pairs) | (pairs.iou >= _CLOSE))
    free_labels = ~marked(settled.word, len(truth.regions))
    free_parts = ~marked(settled.detection, len(regions))
    inside = pairs.where(free_labels[pairs.word] & free_parts[pairs.detection] & (pairs.precision >= _INSIDE))
    inside = inside.where(np.bincount(inside.detection)[inside.detection] == 1)
    bands = bands_at(truth, _have_several_parts(inside.word, inside.shared, pairs.word_area))
    if not bands:
        return given
    wholes = np.fromiter(bands, np.int64)
    members = _members(inside.detection, inside.word, wholes)
    middles = centres(regions.shapes)
    read = regions.text.tolist()
    texts = []
    for band, label, rows in zip(bands.values(), truth.regions.text[wholes], members, strict=True):
        places = _along(band, middles[rows]).tolist()
        texts.append(_joined(label or "", [(place, read[row]) for place, row in zip(places, rows, strict=True)]))
    index = np.concatenate(members)
    offsets = offsets_of(list(map(len, members)))
    parts = regions[index]
    outlines = hulls(Shapes(parts.shapes.xy, parts.shapes.offsets[offsets]))
    joined = parts[offsets[:-1]].with_columns(shapes=outlines, text=texts)
    return _exchanged(given, marked(index, len(regions)), joined, truth.owner[wholes])


def _joined(label: str, parts: list[tuple[float, str | None]]) -> str | None:
    """Where a method cuts a text, and in which order it lists the parts, is nothing against the label."""
    written = [(place, text) for place, text in parts if text]
    forwards = [text for _, text in sorted(written)]
    orders = [forwards, forwards[::-1], [text for _, text in written]]
    due = label.replace(" ", "")
    for order in orders:
        letters = "".join(order).replace(" ", "")
        if len(letters) == len(due) and letters.casefold() == due.casefold():
            return _spaced_as(label, letters) or None
    texts = [gap.join(order) for order in orders for gap in (" ", "")]
    return max(texts, key=lambda text: Levenshtein.normalized_similarity(text, label, processor=str.casefold)) or None


def _spaced_as(label: str, letters: str) -> str:
    remaining = iter(letters)
    return "".join(sign if sign == " " else next(remaining) for sign in label)


def _exchanged(given: Recut, gone: Mask, others: Regions, pictures: Ints) -> Recut:
    """With other regions, which lie in these pictures, in place of some."""
    found = given.found
    kept = np.flatnonzero(~gone)
    owner = np.concatenate([found.owner[kept], pictures])
    order = np.argsort(owner, kind="stable")
    regions = Regions.concat([found.regions[kept], others])[order]
    estimated = np.concatenate([given.estimated[kept], np.ones(len(others), bool)])[order]
    return Recut(found.with_other_regions(regions, owner[order]), estimated, given.covered)
