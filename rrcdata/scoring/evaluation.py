"""The result of scoring, and the loading of both sides."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from rrcdata.core.findings import (
    NOT_JSON,
    Finding,
    Log,
    Result,
    gathering_faults,
    misuse,
    naming_flag,
    refusal,
    variant_of,
)
from rrcdata.core.labels import Labels, Role
from rrcdata.core.straightening import refuse_straightened
from rrcdata.core.tracks import from_video
from rrcdata.core.transcriptions import has_other_script
from rrcdata.files.source import is_archive
from rrcdata.formats.icdar.rects_results import read_rects_results
from rrcdata.pipeline.levels import at_level
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.releases.identifying import identify
from rrcdata.releases.status import ReleaseStatus
from rrcdata.scoring.bitmaps import line_up_masks
from rrcdata.scoring.edits import Confusion
from rrcdata.scoring.mismatches import Side, check_sides, with_given_sizes, with_told_sizes
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.per_image import per_image_rows
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.running import Run
from rrcdata.scoring.truth_sizes import sizes_in_truth
from rrcdata.scoring.unknown_frames import on_known_frames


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


class Loaded(NamedTuple):
    paired: list[PairedLabels]  # for each set of predictions
    release: ReleaseStatus | None  # the truth's


def load_paired(
    sides: Sequence[Side], protocols: Sequence[Protocol[Any]], options: ReadOptions, log: Log, *, has_lexicon: bool
) -> Loaded:
    """The first side is the truth. Each of the others is lined up against it."""
    of_masks = _score_masks(protocols)
    options = replace(options, track_texts=has_lexicon or not all(map(_only_tracks, protocols)))
    all_levels = any(protocol.sees_all_levels for protocol in protocols)
    truth, *found = load_sides(sides, replace(options, level=None) if all_levels else options, log, of_masks=of_masks)
    of_scenes = any(protocol.kind in ("scene", "pixels") for protocol in protocols)
    of_videos = any(protocol.unit == "video" for protocol in protocols)
    found = checked_predictions(truth, found, sides[0], log, of_scenes=of_scenes, of_videos=of_videos)
    release = identify(truth, log)
    if of_masks:
        return Loaded([line_up_masks(truth, each, options.images, log) for each in found], release)
    truth = with_told_sizes(truth, options) if all_levels else with_given_sizes(truth, found, options)
    with naming_flag("--pred-from"):
        if all_levels:
            return Loaded([_with_all_levels(truth, each, protocols, options, log) for each in found], release)
        return Loaded([line_up(truth, each, log) for each in found], release)


def checked_predictions(
    truth: Labels, methods: list[Labels], side: Side, log: Log, *, of_scenes: bool, of_videos: bool = False
) -> list[Labels]:
    """Refuses sides that are swapped or were straightened. Of videos, only the frames that the truth knows are kept.

    `side` is how the truth was given.
    """
    if of_scenes:
        for labels in (truth, *methods):
            refuse_straightened(labels)
    for found in methods:
        check_sides(truth, found, side, log)
    if of_videos or all(from_video(labels).any() for labels in (truth, *methods)):
        return [on_known_frames(truth, found, log) for found in methods]
    return methods


def _with_all_levels(
    truth: Labels, found: Labels, protocols: Sequence[Protocol[Any]], options: ReadOptions, log: Log
) -> PairedLabels:
    """The other protocols get the one level that they would get by themselves."""
    if all(protocol.sees_all_levels for protocol in protocols):
        return line_up(truth, found, log, all_levels=True)
    whole = line_up(truth, found, Log(), all_levels=True)
    if options.level:
        (truth,) = at_level([truth], options.level, log, predictions=False, required=True)
        (found,) = at_level([found], options.level, log, predictions=True, required=True)
    return replace(line_up(truth, found, log), all_levels=whole)


def _only_tracks(protocol: Protocol[Any]) -> bool:
    return protocol.unit == "video" and not protocol.reads_texts(protocol.options())


def _score_masks(protocols: Sequence[Protocol[Any]]) -> bool:
    of_masks = [protocol.name for protocol in protocols if protocol.kind == "pixels"]
    others = [protocol.name for protocol in protocols if protocol.kind != "pixels"]
    if of_masks and others:
        raise misuse(f"{of_masks[0]} scores mask pictures, and {others[0]} does not", "Run them one at a time.")
    return bool(of_masks)


def check_something_scored(finished: Run, given: Input, log: Log) -> None:
    """Refuses a truth in which the protocol counts no word. `given` is its source."""
    truth = finished.paired.truth
    all_dont_care = len(truth.regions) and not finished.paired.cared.any()
    if finished.protocol.truth_size and len(truth.pictures) and not all_dont_care:
        _note_no_text(finished, finished.protocol.truth_size, log)
        return
    counts_no_regions = "gt_pixels" in finished.tally.counts  # its truth is the bitmaps
    if finished.tally.cared.any() or (counts_no_regions and len(truth.pictures)):
        return
    if not len(truth.pictures):
        why = "no picture is left"
        cure = "Check that the truth is labelled."
    elif not len(truth.regions):
        why = "the truth has no words"
        cure = "Score pictures without text together with some that have it."
    elif not finished.paired.cared.any():
        why = "every word of the truth is do-not-care"
        cure = "If the texts are merely missing, leave the ### out: lines of points alone are valid labels."
    else:
        why = f"{finished.signature} leaves out every word of the truth"
        cure = "Change its options, or use one that takes any text: e2e or lsvt-e2e for scenes, and words for crops."
    places = truth.source_places
    cause = f"there is nothing to score: {why}"
    if not _is_one_of_many(finished.paired, given):
        raise refusal("cannot-score", *places, cause=cause, cure=cure)
    cure = "Its ratios say nothing. Add up the counts of all the pictures, or score them together."
    log.add("cannot-score", *places, cause=cause, cure=cure, severity="warning")


def _note_no_text(finished: Run, size: str, log: Log) -> None:
    """Blank pages show what an engine invents, so the counts are given. The ratios are mere conventions."""
    if not finished.metrics[size]:
        cause = f"the truth has no text that {finished.protocol.name} counts, so its ratios say nothing"
        cure = "Go by its counts, or score these pictures together with some that have text."
        places = finished.paired.truth.source_places
        log.add("cannot-score", *places, cause=cause, cure=cure, severity="warning")


def _is_one_of_many(paired: PairedLabels, given: Input) -> bool:
    """A loop over pictures meets some without a word that counts. Words of another script show an unfit protocol."""
    if len(paired.truth.pictures) != 1 or paired.words[paired.cared].where(has_other_script).any():
        return False
    return not isinstance(given, str | os.PathLike) or not (os.path.isdir(given) or is_archive(given))


def score_of(finished: Run) -> Score:
    return Score(
        finished.signature, finished.metrics, finished.confusions, len(finished.paired.truth.pictures), finished
    )


def load_sides(sides: Sequence[Side], options: ReadOptions, log: Log, *, of_masks: bool) -> list[Labels]:
    """The truth, then each set of predictions. The faults of all are reported together."""
    loaded: list[Labels] = []
    for position, (source, format) in enumerate(sides):
        role: Role = "results" if position else "truth"
        own = replace(options, from_format=format, role=role)
        if of_masks and role == "results":  # they can be nothing else, whatever --from says of the truth
            own = replace(own, from_format="masks", takes_unlabelled=True)
        if position and not log.failed:
            own = replace(own, truth_sizes=partial(sizes_in_truth, loaded[0]))
        reading = Log()
        with gathering_faults(log, "--pred-from" if position else "--gt-from"):
            loaded.append(_load_side(source, own, reading))
            _pass_on(reading.findings, role, log)
        pa.default_memory_pool().release_unused()  # the batches leave gaps that are too small for what follows
    log.check()
    return loaded


def _load_side(source: Input, options: ReadOptions, log: Log) -> Labels:
    """A ReCTS submission that found nothing is only a list of names, which recognition cannot tell from others."""
    unnamed_results = options.role == "results" and not options.from_format
    if unnamed_results and isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".txt"):
        submitted = read_rects_results(Path(source), options.encoding, log)
        if submitted is not None:
            return submitted
    return load(source, options, log)


def _pass_on(findings: Iterable[Finding], role: Role, log: Log) -> None:
    """The findings of reading, as they matter to a score."""
    for finding in findings:
        variant = variant_of(finding)
        dropped_blank = finding.code == "separator-space" or (finding.code, variant) == ("line-ending", "blank")
        if dropped_blank and role == "results":
            log.add("portal-differs", *finding.places, count=finding.count)
        elif variant == "incomplete":  # the text that is lacking would count as missed
            log.extend([replace(finding, severity="error")])
        elif finding.code != "numbered-pictures":  # the truth resolves the numbers
            log.extend([finding])
