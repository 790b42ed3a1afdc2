"""From words to lines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.classes import class_of
from rrcdata.core.columns import Column, Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.scripts import common_script
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.bands import Band, outline_round
from rrcdata.geometry.chains import GAP, Way, chains
from rrcdata.geometry.polygons import made_valid
from rrcdata.geometry.reading_order import from_the_top_left, rewound_from_the_start
from rrcdata.geometry.rows import in_rows
from rrcdata.geometry.untangling import untangled
from rrcdata.tools.transform import levelling
from rrcdata.tools.transform.extras import shared
from rrcdata.tools.transform.family import LINE, PARAGRAPH, WORD, Family
from rrcdata.tools.transform.remainders import remainders, with_hidden
from rrcdata.tools.transform.retexting import has_text, used_up
from rrcdata.tools.transform.stale_fields import for_new_outlines
from rrcdata.tools.transform.starts import with_plausible_starts
from rrcdata.tools.transform.stated_lines import completed_lines, mean_confidence
from rrcdata.tools.transform.typesetting import as_read

_GAP_IN_A_PARAGRAPH = 2 * GAP  # the labels say that those words belong together
_INSIDE = 0.3  # the share of an unreadable region that no line may enclose between its words


class _Line(NamedTuple):
    rows: list[int]  # its words, as they lie
    ring: Floats


def to_lines(labels: Labels, erased: Texts, log: Log, *, keeps_tracks: bool) -> levelling.Levelled:
    """`erased` has the old texts of the words that a replacement has emptied. They are still part of their lines."""
    _refuse_other_kinds(labels, log)
    if log.failed:
        return levelling.Levelled(labels)
    labels = levelling.with_marks_flagged(labels)
    family = Family(labels, LINE)
    rest = remainders(labels, family, family.depth == PARAGRAPH, log)
    if rest.rings:
        labels, rows = with_hidden(labels, rest.rings)
        erased = erased[rows]
        family = Family(labels, LINE)

    in_line = (family.depth == WORD) & family.within(family.depth == LINE)
    others = levelling.superfluous(labels, family, log)
    labels.flag_regions(log, "other-levels", others | in_line, cause="left out, since the result has lines alone")
    labels, kept, blocks = levelling.without_blocks(labels, family, ~others & ~in_line, "line", log)
    labels, incomplete = completed_lines(labels, family, in_line, erased, log)

    labels, lines = _with_lines(labels, family, kept, erased)
    joined = marked(np.array([row for line in lines for row in line.rows], np.int64), len(kept))
    if keeps_tracks:
        levelling.refuse_tracked(labels, joined, log)
    labels.flag_regions(log, "transformed", joined, cause="joined into lines by their places")
    labels = for_new_outlines(labels, joined, log)
    labels = _with_plain_outlines(labels, kept & (family.depth == WORD) & ~joined & ~labels.regions.ignore)
    labels, new_lines = _in_place_of_first_words(labels, lines)
    kept = (kept & ~joined) | new_lines

    emptied = kept & (erased.present | family.holding(erased.present))
    emptied &= ~has_text(labels.regions.text) & ~labels.regions.ignore
    labels, dropped = used_up(labels, emptied, log, erased)

    rows = np.flatnonzero(kept & ~dropped)
    result = levelling.rebuilt(labels, [(rows, labels.regions[rows])], "line")
    return levelling.Levelled(
        _in_reading_order(result, ~labels.in_pictures_with(family.depth < WORD)[rows]),
        used=int((joined | in_line).sum()),
        made=len(lines) + int(family.holding(in_line).sum()),
        left_out=int(others.sum()),
        failed=rest.failed + blocks + incomplete + int(emptied.sum()),
    )


def _refuse_other_kinds(labels: Labels, log: Log) -> None:
    cause = "crops and keywords have no places, so nothing shows which are on one line"
    cure = "Join the words of the scenes, before they are cut out or lose their outlines."
    labels.flag_pictures(log, "cannot-relevel", labels.pictures.kind != "scene", cause=cause, cure=cure)


def _in_place_of_first_words(labels: Labels, lines: list[_Line]) -> tuple[Labels, Mask]:
    """Each new line takes the row of its first word, so that every mask stays valid. Returns those rows too."""
    first_words = np.array([min(line.rows) for line in lines], np.int64)
    new = _regions_of(lines, labels.regions, first_words)
    regions = levelling.with_rows(labels.regions, first_words, new)
    return replace(labels, regions=regions), marked(first_words, len(regions))


def _with_lines(labels: Labels, family: Family, kept: Mask, erased: Texts) -> tuple[Labels, list[_Line]]:
    """The lines of the loose words, whose outlines may get other starts on the way."""
    as_pictured = labels.with_regions(text=erased.or_else(labels.regions.text))
    loose = kept & (family.depth == WORD)
    bands = levelling.bands_at(as_pictured, loose & (labels.per_picture(loose) > 1)[labels.owner])
    as_pictured, bands = with_plausible_starts(as_pictured, bands)
    lines = list(_found_lines(as_pictured, family, bands, kept))
    return labels.with_regions(shapes=as_pictured.regions.shapes), lines


def _found_lines(labels: Labels, family: Family, bands: dict[int, Band], kept: Mask) -> Iterator[_Line]:
    """Those of two words or more. An unreadable word takes its place in a line, and so ends it."""
    regions = labels.regions
    texts = regions.text.tolist()
    ignore = regions.ignore.tolist()
    classes = regions.extra.map(lambda packed: str(class_of(packed))).or_else(str(None)).numbered()
    # One number for each pair of a paragraph and a class.
    groups = ((family.holder + 1) * (classes.max(initial=0) + 1) + classes).tolist()
    gaps = np.where(family.holder >= 0, _GAP_IN_A_PARAGRAPH, GAP).tolist()
    has_texts = labels.per_picture(regions.text.present & ~regions.ignore) > 0
    # Among words with texts, one without is as good as unreadable.
    unreadable = kept & (regions.ignore | ((regions.text.sizes() == 0) & has_texts[labels.owner]))

    for picture, rows in groupby(bands, labels.owner.__getitem__):
        ways: list[Way] = []
        for row in rows:
            ways += levelling.ways_of(Way(row, bands[row], groups[row], gaps[row]), texts[row])
        start, stop = labels.offsets[picture : picture + 2]
        obstacles = _Obstacles(regions.shapes, start + np.flatnonzero(unreadable[start:stop]))
        for line in chains(ways):
            for (is_ignored, _), run in groupby(line, lambda way: (ignore[way.word], not texts[way.word])):
                if not is_ignored:
                    yield from _clear_of(obstacles, list(run), regions.shapes)


class _Obstacles:
    """The unreadable regions of one picture."""

    def __init__(self, shapes: Shapes, rows: Ints) -> None:
        self._rows = rows
        self._shapes = shapes
        self._bounds = shapes.take(rows).bounds()

    def enclosed(self, line: _Line) -> complex | None:
        """The middle of one that lies in the line's outline, though not on its words."""
        low = line.ring.min(axis=0)
        high = line.ring.max(axis=0)
        touching = ((self._bounds[:, :2] < high) & (self._bounds[:, 2:] > low)).all(axis=1)
        near = [row for row in self._rows[touching].tolist() if row not in line.rows]
        if not near:
            return None
        words = shapely.union_all(made_valid(self._shapes.take(np.array(line.rows))))
        between = shapely.make_valid(shapely.Polygon(line.ring)).difference(words)
        for obstacle in made_valid(self._shapes.take(np.array(near))):
            if obstacle.intersection(between).area > _INSIDE * obstacle.area:
                return complex(obstacle.centroid.x, obstacle.centroid.y)
        return None


def _clear_of(obstacles: _Obstacles, words: list[Way], shapes: Shapes) -> Iterator[_Line]:
    """The words as one line or, where that would enclose something unreadable, as several."""
    pending = [words]
    while pending:
        words = pending.pop()
        if len(words) < 2:
            continue
        bands = [way.band for way in words]
        rows = [way.word for way in words]
        line = _Line(rows, outline_round(bands, list(map(shapes.ring, rows))))
        obstacle = obstacles.enclosed(line)
        if obstacle is None:
            yield line
            continue
        gaps = [(last.middle[-1] + band.middle[0]) / 2 for last, band in pairwise(bands)]
        cut = int(np.abs(np.array(gaps) - obstacle).argmin()) + 1
        pending += [words[:cut], words[cut:]]


def _regions_of(lines: list[_Line], words: Regions, first_words: Ints) -> Regions:
    if not lines:
        return words[first_words]

    def of_each(column: Column[Any]) -> list[list[Any]]:
        values = column.tolist()
        return [[values[row] for row in line.rows] for line in lines]

    return words[first_words].with_columns(
        shapes=Shapes.of([line.ring for line in lines]),
        text=list(map(_text_of, of_each(words.text))),
        confidence=list(map(mean_confidence, of_each(words.confidence))),
        script=list(map(_script_of, of_each(words.script))),
        extra=list(map(shared, of_each(words.extra))),
    )


def _text_of(words: list[str | None]) -> str | None:
    if not any(words):
        return words[0]
    return as_read([word or "" for word in words])


def _script_of(scripts: list[str | None]) -> str | None:
    stated = set(filter(None, scripts))
    return common_script(stated - {"None"} or stated) if stated else None


def _with_plain_outlines(labels: Labels, chosen: Mask) -> Labels:
    """A word that is a line by itself gets a valid, clockwise outline like the others."""
    shapes = labels.regions.shapes
    rows = np.flatnonzero(chosen & (shapes.counts >= 3))
    own = untangled(shapes.take(rows)).shapes
    own = from_the_top_left(own) if labels.role == "results" else rewound_from_the_start(own).shapes
    return labels.with_regions(shapes=shapes.replaced(rows, own))


def _in_reading_order(labels: Labels, chosen: Mask) -> Labels:
    """The chosen lines, which are whole pictures', go row by row. Stated lines have an order of their own."""
    order = np.arange(len(labels.regions))
    rows = np.flatnonzero(chosen & (labels.regions.shapes.counts > 0))
    order[rows] = rows[in_rows(labels.regions.shapes.take(rows).bounds(), labels.owner[rows])]
    return replace(labels, regions=labels.regions[order])
