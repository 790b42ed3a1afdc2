"""Each picture's errors and score, and the order from the worst to the best."""

from dataclasses import dataclass, replace

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.causes import Cause, edit_causes
from rrcdata.viewer.judging.verdicts import Verdicts


@dataclass(frozen=True, eq=False)
class PictureVerdicts:
    metric: str  # the one that ranks
    lower_is_better: bool
    errors: Ints
    costs: Floats  # what they cost in recall and precision together, in the protocol's own unit
    scores: Floats  # of that metric; NaN for a frame of a video, and for a picture in which no text counts
    rank: Ints  # 0 for the highest cost; of equal costs, the worst score comes first
    causes: list[tuple[Cause, Mask]]  # for each kind of error that can occur, the pictures that have it

    def take(self, index: Ints) -> "PictureVerdicts":
        columns = {name: getattr(self, name)[index] for name in ("errors", "costs", "scores", "rank")}
        return replace(self, **columns, causes=[(cause, having[index]) for cause, having in self.causes])


def judge_pictures(run: Run, verdicts: Verdicts) -> PictureVerdicts:
    edits = run.tally.edits
    if edits:
        counts = edits.counts()
        errors = counts["errors"]
        causes = [(cause, counts[cause.key] > 0) for cause in edit_causes(edits)]
    else:
        errors = _errors(run, verdicts)
        causes = _causes(run, verdicts)
    if run.tally.videos:
        costs = errors.astype(float)
        scores = np.full(len(errors), np.nan)
    else:
        costs = run.lost
        scores = _scores(run, errors)
    worst_first = np.lexsort((run.goodness(scores), -costs))  # NaN sorts last
    rank = np.argsort(worst_first)
    return PictureVerdicts(run.ranking, run.protocol.lower_is_better, errors, costs, scores, rank, causes)


def _scores(run: Run, errors: Ints) -> Floats:
    """A picture in which no text counts scores 0, and yet it is no worse than one that is all right."""
    counted = np.ones(len(errors), bool)
    if run.protocol.kind in ("text", "word"):
        counted = run.paired.truth.per_picture(run.tally.cared) + errors > 0
    scores: Floats = np.where(counted, run.per_picture[run.ranking], np.nan)
    return scores


def _errors(run: Run, verdicts: Verdicts) -> Ints:
    """An error that has a word counts once, on the word's side."""
    is_error = verdicts.with_outcome("error")
    word, detection = verdicts.pairs
    with_word = marked(detection[verdicts.words[word] == verdicts.detections[detection]], len(verdicts.detections))
    wordless = (is_error & verdicts.with_keys(["false", "duplicate"]))[verdicts.detections] & ~with_word
    of_words: Ints = run.paired.truth.per_picture(is_error[verdicts.words])
    of_detections: Ints = run.paired.found.per_picture(wordless)
    return of_words + of_detections


def _causes(run: Run, verdicts: Verdicts) -> list[tuple[Cause, Mask]]:
    has = np.zeros((len(verdicts.causes), len(run.paired.truth.pictures)), bool)
    has[verdicts.words, run.paired.truth.owner] = True
    has[verdicts.detections, run.paired.found.owner] = True
    return [(cause, pictures) for cause, pictures in zip(verdicts.causes, has, strict=True) if cause.outcome == "error"]
