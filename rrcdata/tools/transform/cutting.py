"""From lines to words."""

from collections import Counter, defaultdict, deque

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.scripts import script_of_text
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import is_mark
from rrcdata.geometry.bands import Band, outline_round
from rrcdata.tools.transform import levelling
from rrcdata.tools.transform.family import CHAR, LINE, PARAGRAPH, WORD, Family
from rrcdata.tools.transform.remainders import letters, remainders, with_hidden
from rrcdata.tools.transform.retexting import given_up, has_text
from rrcdata.tools.transform.stale_fields import for_new_outlines
from rrcdata.tools.transform.typesetting import word_outlines

Stated = dict[int, dict[int, int]]  # for the row of a line, the rows of its stated words by their positions in its text


def to_words(labels: Labels, log: Log, *, keeps_tracks: bool) -> levelling.Levelled:
    labels = levelling.with_marks_flagged(labels)
    family = Family(labels, WORD)
    stated = _partly_stated(labels, family)
    rest = remainders(labels, family, _giving_way(labels, family, stated) | (family.depth == PARAGRAPH), log)
    if rest.rings:
        labels, _ = with_hidden(labels, rest.rings)
        family = Family(labels, WORD)
        stated = _partly_stated(labels, family)

    others = levelling.superfluous(labels, family, log) | _giving_way(labels, family, stated)
    labels.flag_regions(log, "other-levels", others, cause="left out, since the result has words alone")
    _refuse_crops(labels, ~others, log)
    labels, kept, blocks = levelling.without_blocks(labels, family, ~others, "word", log)

    textless = kept & _textless_lines(labels, family)
    cause = "the line has no text that would show where its words end"
    labels, dropped = given_up(labels, textless, log, cause, "Label its text or its words.", labels.regions.text)
    kept &= ~dropped

    cut = kept & _spaced(labels)
    if keeps_tracks:
        levelling.refuse_tracked(labels, cut, log)
    outlines = _outlines_of_words(labels, family, cut, log)
    labels = for_new_outlines(labels, cut, log)
    lines, words = _words_of(labels.regions, outlines, stated)
    in_cut_line = (family.depth == WORD) & family.within(marked(np.fromiter(stated, np.int64), len(cut)))
    whole = np.flatnonzero(kept & ~cut & ~in_cut_line)
    return levelling.Levelled(
        levelling.rebuilt(labels, [(whole, labels.regions[whole]), (lines, words)], "word"),
        used=int(cut.sum()),
        made=len(words) - int(in_cut_line.sum()),
        left_out=int(others.sum()),
        failed=rest.failed + blocks + int(textless.sum()),
    )


def _textless_lines(labels: Labels, family: Family) -> Mask:
    """The lines of scenes that are readable, and have no text."""
    regions = labels.regions
    in_scene = (labels.pictures.kind == "scene")[labels.owner]
    textless: Mask = in_scene & (family.depth == LINE) & ~regions.ignore & ~has_text(regions.text)
    return textless


def _giving_way(labels: Labels, family: Family, stated: Stated) -> Mask:
    """The lines that have words and are not cut. A do-not-care region that merely lies on one is no word of it."""
    regions = labels.regions
    words = (family.depth == WORD) & (regions.parent.present | ~regions.ignore)
    lines: Mask = (family.depth == LINE) & family.holding(words)
    lines[list(stated)] = False
    return lines


def _partly_stated(labels: Labels, family: Family) -> Stated:
    """The lines of which only some words are stated, where it is plain which."""
    text = labels.regions.text
    spaced = _spaced(labels)
    lines = (family.depth == LINE) & spaced & ~family.holding(spaced) & ~levelling.has_rows(text)
    parts = family.parts((family.depth == WORD) & family.within(lines))
    if not len(parts.holders):
        return {}
    texts = text.or_else("").tolist()
    stated = {}
    for line, rows in parts.each(~parts.spell_their_holder(text)):
        words = list(map(_loosely, texts[line].split()))
        rows_of = defaultdict(list)
        for row in rows:
            rows_of[_loosely(texts[row])].append(row)
        counts = Counter(words)
        if len(rows) < len(words) and all(counts[word] == len(own) for word, own in rows_of.items()):
            stated[line] = {position: rows_of[word].pop(0) for position, word in enumerate(words) if word in rows_of}
    return stated


def _loosely(word: str) -> str:
    """A stated word may differ from its line in case and punctuation."""
    return letters(word) or word.strip()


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


def _outlines_of_words(labels: Labels, family: Family, cut: Mask, log: Log) -> dict[int, list[Floats]]:
    """For each region that is cut. Where it has no outline with an area, each word gets the same."""
    regions = labels.regions
    shapes = regions.shapes
    chars = (family.depth == CHAR) & family.within(cut) & has_text(regions.text)
    bands = levelling.bands_at(labels, cut | chars)
    chars_of = dict(family.parts(chars).each())
    texts = regions.text.tolist()
    outlines = {}
    estimated = np.zeros(len(cut), bool)
    for row in np.flatnonzero(cut).tolist():
        words = texts[row].split()
        placed = {char: texts[char].strip() for char in chars_of.get(row, ()) if char in bands}
        groups = _characters_by_word(words, placed)
        if groups:
            outlines[row] = [_round_characters(group, bands, shapes, bands.get(row)) for group in groups]
        elif row in bands:
            outlines[row] = word_outlines(bands[row], texts[row], shapes.ring(row))
            estimated[row] = True
        else:
            outlines[row] = [shapes.ring(row)] * len(words)
    labels.flag_regions(log, "estimated-outline", estimated)
    return outlines


def _characters_by_word(words: list[str], chars: dict[int, str]) -> list[list[int]] | None:
    """None unless the characters spell the words."""
    remaining = deque(chars)
    groups = []
    for word in words:
        group = []
        spelled = ""
        while remaining and len(spelled) < len(word):
            row = remaining.popleft()
            group.append(row)
            spelled += chars[row]
        if spelled != word:
            return None
        groups.append(group)
    return None if remaining else groups


def _round_characters(rows: list[int], bands: dict[int, Band], shapes: Shapes, line: Band | None) -> Floats:
    own = [bands[row].downwards() if line and line.is_column else bands[row] for row in rows]
    onwards = own[-1].middle[0] - own[0].middle[0]
    if (onwards * own[0].way.conjugate()).real < 0:  # a script that runs leftwards
        own.reverse()
    return outline_round(own, list(map(shapes.ring, rows)))


def _words_of(regions: Regions, outlines: dict[int, list[Floats]], stated: Stated) -> tuple[Ints, Regions]:
    """The words of the regions that are cut, in the order of their texts, after the row of each one's line."""
    lines = np.repeat(list(outlines), list(map(len, outlines.values()))).astype(np.int64)
    texts = [None if is_mark(word) else word for text in regions.text[list(outlines)] for word in text.split()]
    shapes = Shapes.of([ring for rings in outlines.values() for ring in rings])
    words = regions[lines].with_columns(shapes=shapes, text=texts)
    mixed = words.script == "Mixed"
    scripts = words.script.changed(mixed, words.text[mixed].map(script_of_text))
    words = words.with_columns(ignore=~words.text.present, script=scripts)

    # A stated word takes the place of its estimate.
    places = [np.searchsorted(lines, line) + position for line, own in stated.items() for position in own]
    rows = [row for own in stated.values() for row in own.values()]
    return lines, levelling.with_rows(words, np.array(places, np.int64), regions[np.array(rows, np.int64)])
