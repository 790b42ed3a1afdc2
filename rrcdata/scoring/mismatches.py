"""Truth and predictions that can be paired, and whose score would not mean what it seems to."""

import os
import re
from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.hierarchy import placed_by_contents
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.files.frames import with_slack
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import parse_size, read_headers
from rrcdata.files.resizing import outgrown
from rrcdata.formats.registry import resolve
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.results import Input, dataset_or_path

Side = tuple[Input, str | None]  # a source and its format
# How much labels look like results. Files and confidences say more than the name that a user gave the source.
_SURELY_TRUTH = -2
_LIKELY_TRUTH = -1
_NO_SIGN = 0
_LIKELY_RESULTS = 1
_SURELY_RESULTS = 2
_RESULTS_NAME = re.compile(r"(?:res|results|preds?|predictions?|predicted|submit|submission)(?![a-z])", re.IGNORECASE)
_TRUTH_NAME = re.compile(r"(?<![a-z])gts?(?![a-z])|truth", re.IGNORECASE)


def check_sides(truth: Labels, found: Labels, side: Side, log: Log) -> None:
    """Refuses truth and predictions that were swapped. `side` is how the truth was given.

    One model may well be scored against another, so it takes both sides to show a swap.
    """
    of_truth = _NO_SIGN if _is_declared_truth(side) else _leaning(truth)
    if of_truth <= _NO_SIGN:
        return
    of_found = _leaning(found)
    if of_truth - of_found < 2:  # one step apart is too little to tell
        return
    roles = [(truth, "given as the truth"), (found, "given as the predictions")]
    places = [Place(next(iter(labels.sources), None), detail=role) for labels, role in roles]
    if isinstance(dataset_or_path(side[0]), Dataset):
        cure = 'Swap them. If they are the right way round, give the truth as Dataset(..., role="truth").'
        if of_found == _NO_SIGN:  # a program's predictions often have no sign of being such
            cause = "the truth looks like a model's results, and the predictions do not"
            log.add("swapped-sides", *places, cause=cause, cure=cure, count=1, severity="warning")
            return
    else:
        cure = f"Swap them. If they are the right way round, add --gt-from {truth.format}:role=truth."
    raise refusal("swapped-sides", *places, cure=cure)


def _is_declared_truth(side: Side) -> bool:
    source, format = side
    given = dataset_or_path(source)
    if isinstance(given, Dataset):
        return given.role == "truth"
    return bool(format and resolve(format)[1].role == "truth")


def _leaning(labels: Labels) -> int:
    files = labels.pictures.file
    names = [os.path.basename(file or "").lower() for file in files[:: len(files) // 100 + 1]]
    if 2 * sum(name.startswith("res_") for name in names) > len(names):
        return _SURELY_RESULTS
    if 2 * sum(name.startswith(("gt_", "poly_gt_")) for name in names) > len(names):
        return _SURELY_TRUTH
    if _has_model_confidences(labels):
        return _SURELY_RESULTS
    source = os.path.basename(os.path.normpath(labels.sources[0])) if labels.sources else ""
    if _RESULTS_NAME.match(source) or placed_by_contents(labels).any():  # a truth outlines its lines
        return _LIKELY_RESULTS
    return _LIKELY_TRUTH if _TRUTH_NAME.search(source) or labels.regions.ignore.any() else _NO_SIGN


def _has_model_confidences(labels: Labels) -> bool:
    """Labelling programs give a score of 1, or keep a model's on the regions that nobody has corrected."""
    regions = labels.regions
    return bool(regions.predicted.all() and (regions.confidence.to_numpy(1) != 1).any())


def flag_other_units(truth: Labels, found: Labels, log: Log) -> None:
    """Shares of the picture on one side, and pixels on the other. The two have the same rows of pictures."""
    of_truth = in_shares(truth)
    of_found = in_shares(found)
    truth.flag_pictures(log, "not-pixels", of_truth & _in_pixels(found, of_found))
    found.flag_pictures(log, "not-pixels", of_found & _in_pixels(truth, of_truth))


def _in_pixels(labels: Labels, shares: Mask) -> Mask:
    """A picture without outlines counts as being in pixels, unless some other picture is in shares."""
    if not shares.any():
        return ~shares
    in_pixels: Mask = ~shares & (labels.counts > 0)
    return in_pixels


def with_given_sizes(truth: Labels, predictions: Sequence[Labels], options: ReadOptions) -> Labels:
    """The truth with the sizes that --images and --image-size tell, to hold the predicted sizes against."""
    return with_told_sizes(truth, options) if any(found.pictures.sized.any() for found in predictions) else truth


def with_told_sizes(truth: Labels, options: ReadOptions) -> Labels:
    """The truth with the sizes that --images and --image-size tell, whether or not the predictions state any."""
    unknown = ~truth.pictures.sized & (truth.pictures.kind == "scene")
    if not unknown.any():
        return truth
    sizes = np.tile(parse_size(options.image_size) if options.image_size else (0, 0), (len(unknown), 1))
    if options.images:
        headers = read_headers(find_pictures(truth, Log()), unknown, Log())
        sizes[headers.read] = headers.sizes[headers.read]
        unknown &= ~headers.swapped  # its frame would be a guess
    unknown &= (truth.reaches() <= with_slack(sizes)).all(axis=1)  # or it is a small copy, given for the report
    return truth.with_sizes(np.where(unknown[:, None], sizes, truth.pictures.sizes))


def flag_other_sizes(truth: Labels, found: Labels, positions: Ints, log: Log) -> None:
    """Predictions that were made on a resized or turned copy. `positions` has their pictures' rows in the truth."""
    if not truth.pictures.sized.any() and not found.pictures.sized.any():
        return
    truth = truth.take(positions)
    both = truth.pictures.sized & found.pictures.sized
    # Where one side states no size, only its outlines can show that it had a larger picture.
    outgrowing = _outgrows(truth, found) | _outgrows(found, truth)
    other = np.where(both, (found.pictures.sizes != truth.pictures.sizes).any(axis=1), outgrowing)
    other &= (truth.pictures.kind == "scene") & (found.counts > 0)

    def both_sizes(i: int) -> str:
        return f"{_extent(truth, i)} in the truth, {_extent(found, i)} here"

    cause = "the predictions are for a picture of another size than the truth"
    cure = "Predict on the picture that was labelled, or scale the predictions and their size to it."
    found.flag_pictures(log, "size-mismatch", other, both_sizes, cause=cause, cure=cure)


def _outgrows(labels: Labels, sized: Labels) -> Mask:
    """A size that its own outlines outgrow as well is merely wrong."""
    sizes = sized.pictures.sizes
    return outgrown(labels, sizes, lead=0) & ~outgrown(sized, sizes, lead=1)


def _extent(labels: Labels, picture: int) -> str:
    one = labels.part(picture, picture + 1)
    if one.pictures.sized[0]:
        return "{}x{}".format(*one.pictures.sizes[0])
    return "outlines up to {:.0f}x{:.0f}".format(*one.reaches()[0])
