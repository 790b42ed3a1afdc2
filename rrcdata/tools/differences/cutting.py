"""Cutting and joining a method's regions, so that they divide the text as the truth does."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from rrcdata.core.arrays import Floats, Ints, Mask, marked, offsets_of
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.geometry.polygons import enclosing_rectangles, hulls
from rrcdata.tools.differences.habits import bare
from rrcdata.tools.differences.matching import SAME_PLACE
from rrcdata.tools.differences.measures import bare_likeness, centres, overlaps_of

_INSIDE = 0.6  # the share of a region that lies in another
_CLOSE = 0.8  # an intersection over union that leaves no room for a further word
_ROOM = 0.75  # a whole has at least this share of its parts' areas, or they are stacked and not side by side
_WORD = re.compile(r"\S+")


class Recut(NamedTuple):
    found: Labels
    estimated: Mask  # its regions whose outlines are not the method's own
    held: Mask  # the labels that lie mostly within the method's own outlines, or hold them


def recut(truth: Labels, found: Labels) -> Recut:
    """Both have outlines with areas, or none."""
    pairs = overlaps_of(truth, found)
    held = marked(pairs.word[(pairs.recall >= _INSIDE) | (pairs.precision >= _INSIDE)], len(truth.regions))
    given = Recut(found, np.zeros(len(found.regions), bool), held)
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
    regions = given.found.regions
    count = len(regions)
    inside = pairs.where(pairs.recall >= _INSIDE)
    roomy = pairs.detection_area >= _ROOM * np.bincount(inside.detection, inside.shared, count)
    several = (np.bincount(inside.detection, minlength=count) > 1) & roomy
    spaced = regions.text.contains(" ") & (regions.shapes.counts > 0)
    # A line with as many words as its label is that label, misread or not.
    near = pairs.where((pairs.iou >= SAME_PLACE) & spaced[pairs.detection])
    texts = zip(truth.regions.text[near.word], regions.text[near.detection], strict=True)
    whole = np.array([label is None or label.count(" ") >= text.count(" ") for label, text in texts], bool)
    spaced &= several | ~marked(near.detection[whole], count)
    settled = _read_as_labelled(truth, given.found, pairs) | ((pairs.iou >= _CLOSE) & ~spaced[pairs.detection])
    lines = (several | (spaced & marked(pairs.detection, count))) & ~marked(pairs.detection[settled], count)
    if not lines.any():
        return given
    index = np.flatnonzero(lines & spaced)
    words, line = _words(truth, regions[index], _members(inside.word, inside.detection, index))
    return _exchanged(given, lines, words, given.found.owner[index[line]])


def _members(members: Ints, wholes: Ints, index: Ints) -> list[Ints]:
    """For each of the wholes at `index`, its members."""
    order = np.argsort(wholes, kind="stable")
    starts, stops = (np.searchsorted(wholes[order], index, side=side) for side in ("left", "right"))
    members = members[order]
    return [members[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def _words(truth: Labels, lines: Regions, labels: list[Ints]) -> tuple[Regions, Ints]:
    """Each word, and its line. Words take the outlines of as many labels, or else their shares of the line."""
    corners = _upright_corners(lines.shapes)
    along = corners[:, 1] - corners[:, 0]
    middles = centres(truth.regions.shapes)
    true_texts = truth.regions.text.tolist()
    texts: list[str] = []
    spans = []
    places: list[int] = []
    counts = []
    for text, own, direction in zip(lines.text, labels, along, strict=True):
        words = list(_WORD.finditer(text))
        read = [word[0] for word in words]
        order = own[np.argsort(middles[own] @ direction)].tolist()
        backwards = _same(read[::-1], order, true_texts) > _same(read, order, true_texts)
        texts += read
        shares = [(word.start() / len(text), word.end() / len(text)) for word in words]
        spans += [(1 - stop, 1 - start) for start, stop in shares] if backwards else shares
        if backwards:
            order.reverse()
        places += order if len(order) == len(read) else [-1] * len(read)
        counts.append(len(read))
    line = np.repeat(np.arange(len(lines)), counts)
    place = np.array(places, np.int64)
    shapes = _stretches(corners[line], np.reshape(spans, (-1, 2)))
    shapes = shapes.replaced(np.flatnonzero(place >= 0), truth.regions.shapes.take(place[place >= 0]))
    return lines[line].with_columns(shapes=shapes, text=texts), line


def _same(read: list[str], labels: list[int], texts: list[str | None]) -> float:
    return Levenshtein.similarity(list(map(bare, read)), [bare(texts[i] or "") for i in labels])


def _upright_corners(shapes: Shapes) -> Floats:
    """Four corners for each outline, of which the first two run along a long side, rightwards or downwards."""
    others = np.flatnonzero(shapes.counts != 4)
    if len(others):
        shapes = shapes.replaced(others, enclosing_rectangles(shapes.take(others)))
    corners = shapes.corners(np.arange(len(shapes)))
    lengths = np.linalg.norm(corners[:, 1:3] - corners[:, :2], axis=2)
    corners = np.where((lengths[:, 1] > lengths[:, 0])[:, None, None], np.roll(corners, -1, axis=1), corners)
    backwards = (corners[:, 1] - corners[:, 0]) @ [1, 0.5] < 0
    return np.where(backwards[:, None, None], np.roll(corners, 2, axis=1), corners)


def _stretches(corners: Floats, spans: Floats) -> Shapes:
    """The part of each quadrilateral between two shares of its length."""
    shares = spans[:, :, None]
    top = corners[:, :1] + shares * (corners[:, 1:2] - corners[:, :1])
    bottom = corners[:, 3:] + shares * (corners[:, 2:3] - corners[:, 3:])
    return Shapes.uniform(np.round(np.concatenate([top, bottom[:, ::-1]], axis=1), 1))


def _with_parts_joined(truth: Labels, given: Recut, pairs: Overlaps) -> Recut:
    """Several regions side by side in one label become one."""
    regions = given.found.regions
    settled = pairs.where(_read_as_labelled(truth, given.found, pairs) | (pairs.iou >= _CLOSE))
    free_labels = ~marked(settled.word, len(truth.regions))
    free_parts = ~marked(settled.detection, len(regions))
    inside = pairs.where(free_labels[pairs.word] & free_parts[pairs.detection] & (pairs.precision >= _INSIDE))
    inside = inside.where(np.bincount(inside.detection)[inside.detection] == 1)
    roomy = pairs.word_area >= _ROOM * np.bincount(inside.word, inside.shared, len(truth.regions))
    wholes = np.flatnonzero((np.bincount(inside.word, minlength=len(truth.regions)) > 1) & roomy)
    if not len(wholes):
        return given
    members = _members(inside.detection, inside.word, wholes)
    index = np.concatenate(members)
    offsets = offsets_of(list(map(len, members)))
    parts = regions[index]
    corners = _upright_corners(truth.regions.shapes.take(wholes))
    along = np.repeat(corners[:, 1] - corners[:, 0], np.diff(offsets), axis=0)
    distances = (centres(parts.shapes) * along).sum(axis=1)
    placed = list(zip(distances.tolist(), parts.text, strict=True))
    runs = zip(truth.regions.text[wholes], pairwise(offsets.tolist()), strict=True)
    joined = parts[offsets[:-1]].with_columns(
        shapes=hulls(Shapes(parts.shapes.xy, parts.shapes.offsets[offsets])),
        text=[_joined(label or "", placed[start:stop]) for label, (start, stop) in runs],
    )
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
    return Recut(found.with_other_regions(regions, owner[order]), estimated, given.held)
