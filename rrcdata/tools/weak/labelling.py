"""`pseudo_label`: weak labels and predictions in, a training set out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Unpack

import numpy as np
from pydantic import Field

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.integrity import refuse_shares
from rrcdata.core.labels import Labels
from rrcdata.core.straightening import refuse_straightened
from rrcdata.core.transcriptions import typed_marks
from rrcdata.files.locating import may_find
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.options import Destination, ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import BatchOutcome, run_with_aids
from rrcdata.scoring.mismatches import flag_other_sizes
from rrcdata.tools.weak.pictures import check_sides, fully_labelled, joint_pictures, predicted_rows
from rrcdata.tools.weak.placing import Unplaced
from rrcdata.tools.weak.regions import at_one_level, with_keywords

MIN_SIMILARITY = 0.6  # scripts/measure_pseudo_labels.py shows what others give
_CAUSES = {
    Unplaced.EMPTY: "not placed, since it has no letter or digit to compare",
    Unplaced.UNLIKE: "not placed, since no predicted text is alike enough",
    Unplaced.TIED: "not placed, since it fits several places equally well",
    Unplaced.TAKEN: "not placed, since another keyword fits its place at least as well",
    Unplaced.UNPREDICTED: "not placed, since nothing was detected in its picture",
}


@dataclass(frozen=True, kw_only=True)
class PseudoLabelled(Changed):
    """What `pseudo_label()` made. The counts of the source are those of the weak labels.

    Attributes:
        keywords: The number of keywords.
        placed: The number of those that got an outline.

    Example:
        >>> pseudo = rrcdata.pseudo_label("weak.json", "pred")
        >>> pseudo.keywords, pseudo.placed
        (4, 4)
    """

    keywords: int
    placed: int


@public
def pseudo_label(
    weak: Input,
    predictions: Input,
    destination: StrPath | None = None,
    *,
    min_similarity: Annotated[float, Field(ge=0, le=1)] = MIN_SIMILARITY,
    drop_unplaced: bool = False,
    weak_format: str | None = None,
    pred_format: str | None = None,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> PseudoLabelled:
    """Make a training set from weak labels, which say what text a picture shows but not where.

    Each such text, called a keyword, gets the predicted outline whose text is most like it. All other predictions
    become do-not-care. A picture in which nothing was detected is left out.

    Args:
        weak: The weak labels.
        predictions: The outlines and texts that a model found in the same pictures.
        destination: Where to write the result, by default in the format of the weak labels. Without it, nothing is
            written.
        min_similarity: How alike the two texts must be, from 0 to 1. Their similarity is 1 minus the number of edits
            between them, divided by the longer length.
        drop_unplaced: Also leaves out the pictures with a keyword that got no outline.
        weak_format: The format of `weak`, if it is not to be recognised from the content.

    Returns:
        A `PseudoLabelled`, whose `dataset` is the training set.

    Example:
        >>> pseudo = rrcdata.pseudo_label("weak.json", "pred")
        >>> [region.text for region in pseudo.dataset["img_1"].regions if not region.ignore]
        ['Bakery']
    """
    options = ReadOptions.of(reading)

    def operation(sources: list[Spool], log: Log) -> BatchOutcome:
        labelling = _Labelling(min_similarity, drop_unplaced, options, log)
        batches = Spool(labelling.batches(sources[0].whole(), sources[1]))
        return BatchOutcome(batches, {"keywords": labelling.keywords, "placed": labelling.placed})

    sources = {
        "--weak-from": (weak, replace(options, from_format=weak_format, level=None, of_keywords=True)),
        "--pred-from": (predictions, replace(options, from_format=pred_format, role="results")),
    }
    return run_with_aids(PseudoLabelled, operation, sources, Destination(destination, to_format, strict, force))


@dataclass
class _Labelling:
    minimum: float
    drop_unplaced: bool
    options: ReadOptions
    log: Log
    keywords: int = 0
    placed: int = 0

    def batches(self, weak: Labels, found: Spool) -> Iterator[Labels]:
        """The pictures that had full labels already, and then the others in the order of the weak labels."""
        check_sides(weak, found)
        rows = predicted_rows(weak, found, self.log, skip_invalid=self.options.skip_invalid)
        weak = replace(weak, role="truth", inputs=weak.inputs + found.profile.paths)
        full = fully_labelled(weak)
        yield weak.keep_pictures(full)

        weak = weak.keep_pictures(~full)
        weak = weak.keep_regions(~weak.regions.ignore & ~typed_marks(weak.regions.text))
        rows = rows[~full]
        self.keywords = len(weak.regions)
        self._leave_out(weak, rows < 0, missing=True)
        yield from self._labelled(weak.keep_pictures(rows >= 0), found, rows[rows >= 0])
        self.log.check()
        if 20 * self.placed <= self.keywords:  # so many may fit by chance, as in another set that is numbered alike
            cause = "hardly any keyword was placed" if self.placed else "no keyword was placed"
            cure = "Check that the predictions are for these pictures, or lower --min-similarity."
            self.log.add("nothing-left", *weak.source_places, cause=cause, cure=cure)

    def _labelled(self, weak: Labels, found: Spool, rows: Ints) -> Iterator[Labels]:
        predicted_files = not self.options.images and may_find(found) and not may_find(Spool([weak]))
        start = 0
        for run in found.taken(rows):
            for batch in run.batches(limits.BATCH_REGIONS):
                own = weak.part(start, start + len(batch.pictures))
                start += len(batch.pictures)
                flag_other_sizes(own.with_pictures(kind="scene"), batch, np.arange(len(batch.pictures)), self.log)
                pictures = joint_pictures(own, batch, self.log, predicted_files=predicted_files)
                yield self._with_regions(replace(own, pictures=pictures), self._usable(batch))

    def _usable(self, found: Labels) -> Labels:
        refuse_straightened(found)
        refuse_shares(found)
        outlined = found.regions.shapes.counts >= 3
        cause = "a prediction without an outline, so left out"
        found.flag_regions(self.log, "lost-regions", ~outlined, cause=cause, cure="Give it three points or more.")
        found = found.keep_regions(outlined)
        return found if self.options.level else at_one_level(found, self.log)

    def _with_regions(self, weak: Labels, found: Labels) -> Labels:
        detected = found.counts > 0
        self._leave_out(weak, ~detected, missing=False)
        weak = weak.keep_pictures(detected)
        found = found.keep_pictures(detected)
        labels, causes, repeats = with_keywords(weak, found, self.minimum)
        self.placed += causes.count(None)
        for cause in set(filter(None, causes)):
            self._flag_keywords(weak, np.array([own is cause for own in causes]), cause)
        repeat = "left out, since it repeats the place and the text of a detection that got a keyword"
        found.flag_regions(self.log, "lost-regions", repeats, cause=repeat, cure="", severity="info")
        labelled = replace(weak, regions=labels.regions, offsets=labels.offsets)
        dropped = (labelled.per_picture(~labelled.regions.ignore) < weak.counts) & self.drop_unplaced
        unplaced = "left out, since a keyword was not placed"
        weak.flag_pictures(self.log, "lost-pictures", dropped, cause=unplaced, cure="", severity="info")
        return labelled.keep_pictures(~dropped)

    def _leave_out(self, weak: Labels, pictures: Mask, *, missing: bool) -> None:
        """Weak labels never say that a picture has no text, and without regions it would be taught as background."""
        self._flag_keywords(weak, pictures[weak.owner], Unplaced.UNPREDICTED)
        if missing:
            cause = "not in the predictions, so left out"
            weak.flag_pictures(self.log, "no-predictions", pictures, cause=cause, cure="Run the model on it too.")
        else:
            cause = "without any detection, so left out: its text would be taught as background"
            weak.flag_pictures(self.log, "no-predictions", pictures, cause=cause, cure="", severity="info")

    def _flag_keywords(self, weak: Labels, keywords: Mask, cause: Unplaced) -> None:
        def text(index: int) -> str:
            return excerpt(weak.regions.text[index] or "")

        weak.flag_regions(self.log, "not-placed", keywords, text, cause=_CAUSES[cause], variant=cause.name.lower())
