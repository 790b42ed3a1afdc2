"""What one method says of each label, what it finds besides, and how far it can be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rrcdata.core.arrays import Floats, Mask, marked, offsets_of
from rrcdata.core.columns import Decimals, Texts
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import typed_marks
from rrcdata.scoring.answers import answers_of
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.tools.differences.cutting import recut
from rrcdata.tools.differences.habits import Habits, folded, plain
from rrcdata.tools.differences.matching import SAME_PLACE, match
from rrcdata.tools.differences.measures import areas, fit_of, overlaps_of, with_areas

_PRIOR_ERRORS = 0.2  # what is assumed of a method until its own results say more
_PRIOR_WEIGHT = 5  # as so many results
_BIN = 150  # the fewest results that tell what a range of confidences is worth
_USUAL = 10  # the fewest outlines that tell how a method usually draws them
_ON_LABELS = 0.5  # the share of a detection that makes it a part of what is labelled
_ON_DONT_CARE = 0.25


@dataclass(frozen=True)
class Witness:
    """One method's evidence. Unless a comment says otherwise, an array has a row for each label."""

    name: str
    answered: Mask  # the pictures that it has a result for
    habits: Habits
    text: Texts  # null where it read nothing
    confirms_text: Mask
    text_errors: Floats  # the chance that it misread
    shapes: Shapes
    size: float  # the usual area of those, over their labels'
    fit: Floats  # of those and the labels' outlines, from 0 to 1; NaN where it has nothing to say of one
    encloses: Mask  # the labels that lie in one of its lines, which says only roughly where they are
    strays: Labels  # what it found where nothing is labelled
    stray_errors: Floats  # for each of those, the chance that it is no text
    missed: Mask  # the labels of its pictures where it found nothing
    misses: float  # the share of the labels that it does not find

    @cached_property
    def fits_from(self) -> float:
        """The fit that counts as agreement. A method with steady outlines can tell a smaller displacement."""
        known = self.fit[~np.isnan(self.fit)]
        return float(np.clip(np.median(known) - 0.25, 0.3, 0.7)) if len(known) >= _USUAL else SAME_PLACE

    @cached_property
    def outline_errors(self) -> Floats:
        """The chance that it is so far off by itself: the share of its outlines that fit their labels no better."""
        known = np.sort(self.fit[~np.isnan(self.fit)])
        as_bad = np.searchsorted(known, np.minimum(self.fit, self.fits_from), side="left")
        errors: Floats = (as_bad + 1 + 0.01 * len(known)) / (len(known) + 2 * _PRIOR_WEIGHT)
        return np.minimum(errors, 0.9)

    @property
    def other_text(self) -> Mask:
        return self.text.present & ~self.confirms_text

    @property
    def other_place(self) -> Mask:
        return self.fit < self.fits_from

    @property
    def dissents(self) -> Mask:
        return self.other_text | self.other_place | self.missed

    @property
    def disagreement(self) -> float:
        """The share of its texts that are not the label's, and of the labels that it misses."""
        return float(self.other_text.sum() / max(int(self.text.present.sum()), 1)) + self.misses


def judged_labels(truth: Labels) -> Labels:
    """The truth as it is compared. A label that is not to be judged by its text has none."""
    regions = truth.regions
    cared = regions.cared
    text = regions.text.map(plain).replaced(~cared, None)
    crop = (truth.pictures.kind == "word")[truth.owner]
    # Texts that are all empty were filled in by a format, and a crop's answer is for all its regions together.
    unjudged = (crop & (truth.counts > 1)[truth.owner]) | (not text.sizes().any())
    return truth.with_regions(
        shapes=_outlines(regions, crop), text=text.replaced(unjudged, None), ignore=~cared, level=None
    )


def hear(name: str, truth: Labels, paired: PairedLabels) -> Witness:
    """Holds one method's results against the `truth`, which is from `judged_labels`."""
    found, estimated, covered = recut(truth, _as_compared(paired.found, truth))
    table = match(truth, found, far=True)
    cared = ~truth.regions.ignore
    theirs = table.partners
    guessed = np.append(estimated, False)[table.partner]
    outlines = with_areas(theirs.shapes)
    size = _usual_size(truth.regions.shapes, outlines, cared & ~guessed)
    fit = fit_of(truth.regions.shapes, outlines, size)

    habits = Habits.of(truth.regions.text, theirs.text)
    same = folded(habits.sure, truth.regions.text) == folded(habits.sure, theirs.text)
    # What a method reads in half of a word, or beside it, is nothing against the label's text.
    beside = (fit < SAME_PLACE) & ~guessed
    read = truth.regions.text.present & theirs.text.present & (same | ~beside)
    text_errors = np.full(len(read), np.nan)
    text_errors[read] = _error_rates(~same[read], theirs.confidence[read])
    fit[~cared | (guessed & covered)] = np.nan

    stray = table.added & (found.regions.shapes.counts > 0) & ~_on_labels(truth, found, table.removed, estimated)
    asked = cared & ~paired.missing[truth.owner]
    missed = asked & table.removed & ~covered
    return Witness(
        name=name,
        answered=~paired.missing,
        habits=habits,
        text=theirs.text.replaced(~read, None),
        confirms_text=read & same,
        text_errors=text_errors,
        shapes=theirs.shapes,
        size=size,
        fit=fit,
        encloses=covered & np.isnan(fit),
        strays=found.keep_regions(stray),
        stray_errors=_error_rates(stray, found.regions.confidence)[stray],
        missed=missed,
        misses=_smoothed(missed[asked]),
    )


def _usual_size(labels: Shapes, found: Shapes, among: Mask) -> float:
    ours = areas(labels)
    theirs = areas(found)
    known = among & (ours > 0) & (theirs > 0)
    return float(np.median(theirs[known] / ours[known])) if known.sum() >= _USUAL else 1.0


def _outlines(regions: Regions, crop: Mask) -> Shapes:
    """A crop's outline only says where it was cut out."""
    return with_areas(regions.shapes.first_points(np.where(crop, 0, regions.shapes.counts)))


def _as_compared(found: Labels, truth: Labels) -> Labels:
    """With one region for all that was read on a crop."""
    regions = found.regions
    texts = regions.text.replaced(typed_marks(regions.text), None).or_else("")
    crops = (truth.pictures.kind == "word") & (found.counts > 0)
    crop = crops[found.owner]
    first = marked(found.offsets[:-1][crops], len(regions))
    if (crop & ~first).any():
        texts = texts.changed(first, answers_of(found, texts, crop)[crops])
    compared = Regions.of(len(regions)).with_columns(
        shapes=_outlines(regions, crop),
        text=texts.map(lambda text: plain(text) or None),
        confidence=regions.confidence,
    )
    kept = first | ~crop
    return replace(found, regions=compared[np.flatnonzero(kept)], offsets=offsets_of(kept)[found.offsets])


def _on_labels(truth: Labels, found: Labels, unfound: Mask, estimated: Mask) -> Mask:
    """The detections that are a second one of some label, a part of one, or in a do-not-care region."""
    count = len(found.regions)
    pairs = overlaps_of(truth, found)
    ignore = truth.regions.ignore[pairs.word]
    # An estimate may stray onto a neighbour, which has its own word.
    pairs = pairs.where(~estimated[pairs.detection] | unfound[pairs.word] | ignore | (pairs.precision > 0.8))
    ignore = truth.regions.ignore[pairs.word]
    on_labels = np.bincount(pairs.detection, pairs.precision, count) >= _ON_LABELS
    on_dont_care = np.bincount(pairs.detection[ignore], pairs.precision[ignore], count) >= _ON_DONT_CARE
    # Tesseract gives the pieces of a word boxes that are far too tall.
    sides = found.regions.shapes.bounds()[pairs.detection] - truth.regions.shapes.bounds()[pairs.word]
    narrower_and_taller = (sides * [1, -1, -1, 1] >= 0).all(axis=1)
    across = narrower_and_taller & (pairs.precision >= _ON_DONT_CARE)
    covering = pairs.recall >= _ON_LABELS
    return on_labels | on_dont_care | marked(pairs.detection[across | covering], count)


def _smoothed(wrong: Mask) -> float:
    return float((wrong.sum() + _PRIOR_ERRORS * _PRIOR_WEIGHT) / (len(wrong) + _PRIOR_WEIGHT))


def _error_rates(wrong: Mask, confidence: Decimals) -> Floats:
    """For each result, how often the method differs from the labels when it is about as confident.

    Only the order of the confidences counts, so their scale does not matter, and those that say nothing change nothing.
    """
    ranks = _ranks(confidence)
    if not len(ranks):
        return ranks
    # At first, the least confident result is taken to be wrong four times as often as the most confident.
    expected = _smoothed(wrong) * (1.6 - 1.2 * ranks)
    # Each range of confidences then corrects that by what it shows.
    bins = min(len(wrong) // _BIN + 1, 10)
    _, own, sizes = np.unique(np.floor(ranks * bins), return_inverse=True, return_counts=True)
    observed = np.bincount(own, wrong) + _PRIOR_WEIGHT
    assumed = np.bincount(own, expected) + _PRIOR_WEIGHT
    corrections = np.interp(ranks, np.bincount(own, ranks) / sizes, observed / assumed)
    rates: Floats = np.clip(expected * corrections, 0.005, 0.9)
    return rates


def _ranks(confidence: Decimals) -> Floats:
    """From 0 for the lowest to 1 for the highest, and a half where there is none."""
    ranks = np.full(len(confidence), 0.5)
    _, group, sizes = np.unique(confidence.to_numpy(0)[confidence.present], return_inverse=True, return_counts=True)
    ranks[confidence.present] = (np.cumsum(sizes) - sizes / 2)[group] / max(len(group), 1)
    return ranks
