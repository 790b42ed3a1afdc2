"""The results of scoring, as users get them."""

from dataclasses import dataclass, field
from typing import Any

from rrcdata.core.findings import (
    NOT_JSON,
    Result,
    misuse,
)
from rrcdata.releases.status import ReleaseStatus
from rrcdata.scoring.edits import Confusion
from rrcdata.scoring.per_image import per_image_rows
from rrcdata.scoring.running import Run


@dataclass(frozen=True)
class Score:
    """The result under one protocol, in an `Evaluation`.

    Attributes:
        signature: The protocol, with all that changed the score. Give it as the `protocol` to score in the same way
            again.
        metrics: The figures, by name. Many protocols have `precision`, the share of the predictions that are right,
            `recall`, the share of the true words that were found, and `hmean`, the harmonic mean of those two.
        confusions: The commonest misreadings, under the protocols that compare whole texts.
        images: The number of pictures that were scored.

    Example:
        >>> (score,) = rrcdata.evaluate("gt", "pred", protocol="iou").results
        >>> score.signature
        'iou:iou_threshold=0.5,dont_care_threshold=0.5,confidences=true'
    """

    signature: str
    metrics: dict[str, float]
    confusions: tuple[Confusion, ...]
    images: int
    _run: Run = field(repr=False, compare=False, metadata=NOT_JSON)

    def per_image(self) -> list[dict[str, Any]]:
        """Give the figures of each picture or, under a protocol for videos, of each video.

        Returns:
            A dictionary for each, with its `id`, its own figures, and the counts that add up to `metrics`.

        Example:
            >>> (score,) = rrcdata.evaluate("gt", "pred", protocol="iou").results
            >>> [(row["id"], row["recall"]) for row in score.per_image()]
            [('img_1', 0.75), ('img_2', 1.0), ('img_3', 0.5), ('img_4', 1.0)]
        """
        return per_image_rows(self._run)

    def matches(self) -> list[tuple[str, int, int, bool]]:
        """List which prediction was matched with which true region.

        This is refused under a protocol that compares the texts of whole scenes, since that matches no regions.

        Returns:
            A tuple for each match. It holds the picture's id, the region's position in the truth, its position in the
            predictions, and whether the text or script is right. Positions count from 0 within the picture, and include
            any regions that the score left out.

        Example:
            >>> (score,) = rrcdata.evaluate("gt", "pred", protocol="e2e").results
            >>> score.matches()[:2]
            [('img_1', 0, 0, True), ('img_1', 2, 2, False)]
        """
        truth = self._run.paired.truth
        protocol = self._run.protocol
        if protocol.kind == "text" and (truth.pictures.kind == "scene").any():
            cause = f"{protocol.name} compares the texts of whole pictures, and matches no regions"
            raise misuse(cause, "per_image() has each picture's figures. For matches, use e2e or cleval.")
        found = self._run.paired.found
        word, detection, correct = self._run.tally.matches
        columns = truth.pictures.id[truth.owner[word]], truth.positions()[word], found.positions()[detection], correct
        return list(zip(*(column.tolist() for column in columns), strict=True))


@dataclass(frozen=True)
class Slice:
    """The result under one protocol on a part of the data, in an `Evaluation`.

    Attributes:
        by: What the data was sliced by, such as `"height"`.
        value: What this part has in common, or `None` for the part where that is not known.
        signature: The signature of the score that this is a slice of.
        metrics: The figures of this part, by name.

    Example:
        >>> for part in rrcdata.evaluate("gt", "pred", protocol="iou", by="length").slices:
        ...     print(part.value, round(part.metrics["recall"], 3))
        2 1.0
        3-4 0.75
        5-7 0.714
        8-11 1.0
    """

    by: str
    value: str | None
    signature: str
    metrics: dict[str, float]


@dataclass(frozen=True)
class Requirement:
    """The outcome of one condition under one protocol, in an `Evaluation`.

    Attributes:
        condition: The condition, such as `"hmean>=0.8"`.
        signature: The signature of the score that was tested.
        value: The figure that was reached, or `None` if these predictions do not give it.
        met: Whether the condition holds.

    Example:
        >>> (outcome,) = rrcdata.evaluate("gt", "pred", protocol="iou", require="recall>=0.9").requirements
        >>> round(outcome.value, 3), outcome.met
        (0.8, False)
    """

    condition: str
    signature: str
    value: float | None
    met: bool


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    """What `evaluate()` or a `Scorer` found. Its first four fields repeat those of the first protocol's `Score`.

    Attributes:
        signature: The first protocol, with all that changed its score.
        metrics: The figures under the first protocol, by name.
        confusions: The commonest misreadings under the first protocol.
        images: The number of pictures that the first protocol scored.
        gt_images: The number of pictures that could have been scored.
        results: The score under each protocol, in the order in which they were named.
        slices: The scores of the slices that `by` asked for.
        requirements: The outcome of each condition in `require`.
        gt_format: The format that the truth was read as, or `None` if it was built in memory.
        pred_format: The same for the predictions.
        lexicon: The name of the lexicon that corrected the predicted texts, or `None`.
        release: The standard release that the truth is from, or `None` if it is from no known one.

    Example:
        >>> result = rrcdata.evaluate("gt", "pred", protocol=["iou", "e2e"])
        >>> [round(score.metrics["hmean"], 3) for score in result.results]
        [0.774, 0.71]
    """

    signature: str
    metrics: dict[str, float]
    confusions: tuple[Confusion, ...]
    images: int
    gt_images: int
    results: tuple[Score, ...]
    slices: tuple[Slice, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    gt_format: str | None
    pred_format: str | None
    lexicon: str | None
    release: ReleaseStatus | None


def score_of(finished: Run) -> Score:
    return Score(
        finished.signature, finished.metrics, finished.confusions, len(finished.paired.truth.pictures), finished
    )
