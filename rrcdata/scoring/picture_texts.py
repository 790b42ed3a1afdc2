"""The two texts of each picture, for the protocols that compare texts and match no places."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.straightening import refuse_straightened
from rrcdata.geometry.overlaps import overlaps
from rrcdata.geometry.rows import in_rows
from rrcdata.scoring.answers import answers_of, joined, not_blank, written
from rrcdata.scoring.matching import kept_detections, require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Matches

Order = Literal["file", "position"]


@dataclass(frozen=True)
class PictureTexts:
    truth: Texts
    predicted: Texts
    cared: Mask  # the regions that went into them
    kept: Mask


def picture_texts(paired: PairedLabels, order: Order, dont_care_threshold: float, log: Log) -> PictureTexts:
    """A crop's texts are taken as read. A whole picture's are put in order, with one space between any two words."""
    require_texts(paired, log)
    truth = paired.truth
    found = paired.found
    crops = truth.pictures.kind == "word"
    of_crops = _transcripts_as_pages(crop_texts(paired, crops, log))
    if crops.all():
        return of_crops
    scenes = ~crops
    cared = scenes[truth.owner] & paired.cared & written(truth)
    kept = scenes[found.owner] & not_blank(plain_texts(found)) & _outside_dont_care(paired, dont_care_threshold, log)
    truth.flag_pictures(log, "no-predictions", paired.missing & (truth.per_picture(cared) > 0))
    return PictureTexts(
        _page_texts(truth, cared, order).replaced(crops, of_crops.truth),
        _page_texts(found, kept, order).replaced(crops, of_crops.predicted),
        cared | of_crops.cared,
        kept | of_crops.kept,
    )


def _transcripts_as_pages(texts: PictureTexts) -> PictureTexts:
    """A true text of several lines is the transcript of a page, whose line ends an engine need not print."""
    pages = texts.truth.contains("\n")
    if not pages.any():
        return texts
    truth = texts.truth.changed(pages, map(_single_spaced, texts.truth[pages]))
    predicted = texts.predicted.changed(pages, map(_single_spaced, texts.predicted[pages]))
    return replace(texts, truth=truth, predicted=predicted)


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def crop_texts(paired: PairedLabels, crops: Mask, log: Log) -> PictureTexts:
    """The texts of these pictures. Those of the others, and of do-not-care crops, are empty."""
    truth = paired.truth
    found = paired.found
    cared = crops[truth.owner] & ~truth.regions.ignore
    left_out = crops & (truth.counts > 0) & (truth.per_picture(cared) == 0)
    cause = "a do-not-care crop, so left out of the score"
    truth.flag_pictures(log, "not-scored", left_out, cause=cause, cure="Transcribe it to have it scored.")
    cure = "If only some crops were run, --only-predicted scores those. If nothing was read, give an empty answer."
    truth.flag_regions(log, "no-answer", cared & paired.missing[truth.owner], cure=cure)
    kept = (crops & ~left_out)[found.owner]
    words = answers_of(truth, plain_texts(truth), cared)
    return PictureTexts(words, answers_of(found, plain_texts(found), kept), cared, kept)


def crop_matches(paired: PairedLabels, cared: Mask, kept: Mask, correct: Mask) -> Matches:
    """Each part of a crop's answer, with the crop's word. `correct` is for each picture."""
    truth = paired.truth
    word = np.full(len(truth.pictures), -1)
    of_crops = np.flatnonzero(cared & (truth.pictures.kind == "word")[truth.owner])
    word[truth.owner[of_crops]] = of_crops
    parts = np.flatnonzero(kept & (word >= 0)[paired.found.owner])
    pictures = paired.found.owner[parts]
    return Matches(word[pictures], parts, correct[pictures])


def require_texts(paired: PairedLabels, log: Log) -> None:
    require(paired, "text", log)
    found = paired.found
    if len(found.regions) and not written(found).any():
        cause = "every predicted text is blank, as a detector's would be, so all of the truth counts as missed"
        cure = "To score places only, use iou."
        log.add("detection-only", *found.source_places, cause=cause, cure=cure, severity="warning")


def _outside_dont_care(paired: PairedLabels, threshold: float, log: Log) -> Mask:
    """The predictions that no do-not-care region discards. Nothing else needs the two sides' outlines to agree."""
    truth = paired.truth
    found = paired.found
    hiding = truth.keep_regions(~paired.cared & (truth.regions.shapes.counts > 2))
    if threshold == 1 or not len(hiding.regions):
        return np.ones(len(found.regions), bool)
    refuse_straightened(found.keep_pictures(hiding.counts > 0))
    placeless = (found.regions.shapes.counts < 3) & (hiding.counts > 0)[found.owner]
    cause = "it has no outline, so whatever it read in a do-not-care region counts against it"
    cure = "Give the predictions their outlines. A box needs its four corners, which Region.from_box makes."
    found.flag_regions(log, "dont-care-counted", placeless, cause=cause, cure=cure)
    pairs = overlaps(hiding.regions.shapes, hiding.offsets, found.regions.shapes, found.offsets, thresholds=[threshold])
    return kept_detections(pairs, np.zeros(len(hiding.regions), bool), pairs.precision > threshold)


def _page_texts(labels: Labels, chosen: Mask, order: Order) -> Texts:
    index = np.flatnonzero(chosen)
    if order == "position":
        index = _by_position(labels, index)
    return joined(labels, plain_texts(labels), index).map(_single_spaced)


def _by_position(labels: Labels, index: Ints) -> Ints:
    """A picture in which an outline is lacking stays as stored."""
    shapes = labels.regions.shapes.take(index)
    picture = labels.owner[index]
    bounds = shapes.bounds()
    bounds[np.isin(picture, picture[shapes.counts == 0])] = 0
    return index[in_rows(bounds, picture)]
