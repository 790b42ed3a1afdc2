"""From lines to words."""

from itertools import accumulate, pairwise

import numpy as np

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.scripts import script_of_text
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import is_mark
from rrcdata.geometry.bands import Band, is_sound, outline_round, pieces, rectangle_along, rounded_like
from rrcdata.scoring.matching import marked
from rrcdata.tools.transform import levelling
from rrcdata.tools.transform.extras import for_new_outlines
from rrcdata.tools.transform.family import CHAR, LINE, WORD, Family
from rrcdata.tools.transform.retexting import given_up
from rrcdata.tools.transform.typesetting import word_spans


def to_words(labels: Labels, log: Log, *, keeps_tracks: bool) -> levelling.Levelled:
    labels = levelling.with_marks_flagged(labels)
    family = Family(labels)
    with_words = _has_its_words(labels, family)
    stated = _partly_stated(labels, family, with_words)
    with_words[list(stated)] = False
    others = levelling.superfluous(labels, family, log) | with_words
    labels.flag_regions(log, "other-levels", others, cause="left out, since the result has words alone")
    _refuse_crops(labels, ~others, log)
    labels, kept, blocks = levelling.without_blocks(labels, family, ~others, "word", log)

    regions = labels.regions
    textless = kept & (family.depth == LINE) & ~regions.ignore & ~regions.text.present
    textless &= (labels.pictures.kind == "scene")[labels.owner]
    cause = "the line has no text that would show where its words end"
    labels, dropped = given_up(labels, textless, log, cause, "Label its text or its words.", regions.text)
    kept &= ~dropped

    cut = kept & _spaced(labels)
    if keeps_tracks:
        levelling.refuse_tracked(labels, cut, log)
    rings = _outlines_of_words(labels, family, cut, log)
    labels = for_new_outlines(labels, cut, log)
    whole = np.flatnonzero(kept & ~cut)
    lines = np.repeat(np.flatnonzero(cut), [len(own) for own in rings]).astype(np.int64)
    words = _as_words(labels.regions[lines], labels.regions.text[cut].tolist(), rings)
    positions = (position for own in rings for position in range(len(own)))
    new = np.flatnonzero([own not in stated.get(line, ()) for line, own in zip(lines.tolist(), positions, strict=True)])
    result, _ = levelling.rebuilt(labels, [(whole, labels.regions[whole]), (lines[new], words[new])], "word")
    return levelling.Levelled(result, int(cut.sum()), len(new), blocks + int(textless.sum()))


def _has_its_words(labels: Labels, family: Family) -> Mask:
    """A do-not-care region that merely lies on a line is not the line's word."""
    regions = labels.regions
    words = (family.depth == WORD) & (regions.parent.present | ~regions.ignore)
    lines: Mask = (family.depth == LINE) & family.holding(words)
    return lines


def _partly_stated(labels: Labels, family: Family, lines: Mask) -> dict[int, set[int]]:
    """The lines of which only some words are stated, with the positions of those. The rest must not be lost."""
    regions = labels.regions
    lines = lines & _spaced(labels) & ~family.holding(regions.ignore)
    texts = regions.text.or_else("").tolist() if lines.any() else []
    stated = {}
    for line, rows in family.parts((family.depth == WORD) & family.within(lines)).each():
        words = texts[line].split()
        remaining = enumerate(words)
        found = [next((i for i, word in remaining if word == texts[row].strip()), -1) for row in rows]
        if len(rows) < len(words) and -1 not in found:
            stated[line] = set(found)
    return stated


def _spaced(labels: Labels) -> Mask:
    text = labels.regions.text
    has_blanks = text.matches(r"[\s\pZ\pC]") & ~labels.regions.ignore
    return text.where(lambda own: len(own.split()) > 1, among=has_blanks)


def _refuse_crops(labels: Labels, kept: Mask, log: Log) -> None:
    crops = kept & _spaced(labels) & (labels.pictures.kind == "word")[labels.owner]
    cause = "the crop has several words, and its picture would have to be cut"
    cure = r"Cut the lines of the scenes before `crop`, or leave such crops out with `filter --text '^\S+$'`."
    text = labels.regions.text
    labels.flag_regions(log, "cannot-relevel", crops, lambda row: excerpt(text[row]), cause=cause, cure=cure)


def _outlines_of_words(labels: Labels, family: Family, cut: Mask, log: Log) -> list[list[Floats]]:
    """For each region that is cut. Where it has no outline with an area, each word gets the same."""
    regions = labels.regions
    shapes = regions.shapes
    chars = (family.depth == CHAR) & family.within(cut)
    bands = levelling.bands_at(labels, cut | chars)
    chars_of = dict(family.parts(chars).each())
    spellings = dict(zip(np.flatnonzero(chars).tolist(), regions.text[chars].or_else(""), strict=True))
    outlines = []
    estimated = []
    for row, text in zip(np.flatnonzero(cut).tolist(), regions.text[cut], strict=True):
        words = text.split()
        own = {char: spellings[char].strip() for char in chars_of.get(row, ()) if spellings[char].strip()}
        groups = _characters_by_word(words, own) if own.keys() <= bands.keys() else None
        if groups:
            outlines.append([_round_characters(group, bands, shapes, bands.get(row)) for group in groups])
        elif row in bands:
            outlines.append(_estimates(bands[row], text, shapes.ring(row)))
            estimated.append(row)
        else:
            outlines.append([shapes.ring(row)] * len(words))
    labels.flag_regions(log, "estimated-outline", marked(np.array(estimated, np.int64), len(cut)))
    return outlines


def _characters_by_word(words: list[str], chars: dict[int, str]) -> list[list[int]] | None:
    """None unless the characters spell the words."""
    counts = {length: count for count, length in enumerate(accumulate(map(len, chars.values())), 1)}
    ends = list(accumulate(map(len, words)))
    if "".join(chars.values()) != "".join(words) or not all(end in counts for end in ends):
        return None
    rows = list(chars)
    return [rows[start:stop] for start, stop in pairwise([0, *map(counts.__getitem__, ends)])]


def _round_characters(rows: list[int], bands: dict[int, Band], shapes: Shapes, line: Band | None) -> Floats:
    own = [bands[row].downwards() if line and line.is_column else bands[row] for row in rows]
    if ((own[-1].middle[0] - own[0].middle[0]) * own[0].way.conjugate()).real < 0:  # a script that runs leftwards
        own.reverse()
    return outline_round(own, list(map(shapes.ring, rows)))


def _estimates(band: Band, text: str, ring: Floats) -> list[Floats]:
    """An outline too ragged to have a top and a bottom is cut like the rectangle round it."""
    spans = word_spans(text)
    rings = [rounded_like(piece.ring(), ring) for piece in pieces(band, spans)]
    if all(map(is_sound, rings)):
        return rings
    return [rounded_like(piece.ring(), ring) for piece in pieces(rectangle_along([band], ring), spans)]


def _as_words(lines: Regions, texts: list[str], rings: list[list[Floats]]) -> Regions:
    """`lines` has each line once for each of its words."""
    words = [word for text in texts for word in text.split()]
    marks = np.array(list(map(is_mark, words)), bool)
    lines = lines.with_columns(shapes=Shapes.of([ring for own in rings for ring in own]), text=words, ignore=marks)
    mixed = lines.script == "Mixed"
    scripts = lines.script.changed(mixed, lines.text[mixed].map(script_of_text))
    return lines.with_columns(text=lines.text.replaced(marks, None), script=scripts)
