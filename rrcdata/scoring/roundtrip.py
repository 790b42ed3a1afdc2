"""Writing a dataset in a format, reading it back, and measuring what that cost."""

import tempfile
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.ids import pair_ids
from rrcdata.core.labels import LEVELS, Labels
from rrcdata.files.spool import Spool
from rrcdata.formats.coco.numbering import guessed_numbers, only_numbered
from rrcdata.formats.registry import ENGINES
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.pipeline.gathering import gather
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load, load_what_reads
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.scoring.evaluation import Score, score_of
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import run

TOLERANCE = 1e-6  # pixels; formats that store shares of the picture's size cannot give back the last bit


@dataclass(frozen=True, kw_only=True)
class RoundTrip(Counts):
    """What `roundtrip()` found. Its `findings` name the places that changed.

    Attributes:
        via: The name of the format that was tried.
        changed: The numbers of `pictures` and `regions` that did not come back, and of the regions whose `points`,
            `texts` or do-not-care `flags` changed.
        signature: The signature of the first score, or `None` if the labels cannot be scored.
        metrics: The figures of the first score.
        results: The scores of the copy against the original.
        baseline: The scores of the original against itself, to compare those with.

    Example:
        >>> rrcdata.roundtrip("gt", via="ic13").changed
        {'pictures': 0, 'regions': 0, 'points': 11, 'texts': 0, 'flags': 0}
    """

    via: str
    changed: dict[str, int]
    signature: str | None
    metrics: dict[str, float]
    results: tuple[Score, ...]
    baseline: tuple[Score, ...]


@public
def roundtrip(
    source: Input,
    *,
    via: str,
    **reading: Unpack[SourceKeywords],
) -> RoundTrip:
    """Find out what a format would lose, by writing the labels in it and reading them back.

    The copy goes to a temporary folder, and is removed again.

    Args:
        source: The labels to try.
        via: The name of the format, perhaps with options.

    Returns:
        A `RoundTrip`. Its `ok` is false if a picture, a region, a point, a text or a do-not-care flag changed.

    Example:
        >>> rrcdata.roundtrip("gt", via="lsvt").ok
        True
        >>> rrcdata.roundtrip("gt", via="ic13").ok
        False
    """
    options = ReadOptions.of(reading)
    log = Log()
    original = load(source, options, log)
    with tempfile.TemporaryDirectory(prefix="rrcdata-") as folder:
        target = _target(f"{folder}/copy/", via)
        sent = _write(original, target, options, log)
        copy = load_what_reads(target.path, ReadOptions(from_format=via), Log())
    copy = _with_ids_of(sent.whole(), copy)
    changed = _compare(original, copy, log)
    results = _scores(original, copy)
    return RoundTrip(
        findings=log.findings,
        **counts(original),
        via=target.format.name,
        changed=changed,
        signature=results[0].signature if results else None,
        metrics=results[0].metrics if results else {},
        results=results,
        baseline=_scores(original, original),
    )


def _target(path: str, via: str) -> Target:
    """All the splits in one, and no pictures unless they are asked for."""
    target = Target.of(Destination(path, via)).with_options(splits="pool")
    if "pictures" in type(target.options).model_fields and not target.options.pictures:
        return target.with_options(pictures="none")
    return target


def _write(original: Labels, target: Target, options: ReadOptions, log: Log) -> Spool:
    """Returns the labels as the writer got them."""
    gathered = gather(Spool([original]), target, replace(options, skip_invalid=False), log)
    parts = fit_parts({"": gathered}, target, log)
    log.check()
    with staged_for(target, log, ()) as out:
        write_parts(out, parts, target, Provenance(parts[""]))
    return parts[""]


def _with_ids_of(sent: Labels, copy: Labels) -> Labels:
    """Formats that rename or number their pictures have not changed them by that."""
    sent_ids = sent.pictures.id.tolist()
    copy_ids = copy.pictures.id.tolist()
    numbers = guessed_numbers(sent, Log()) if only_numbered(copy) else None
    paired = pair_ids(copy_ids, sent_ids if numbers is None else list(map(str, numbers)))
    if -1 in paired and len(copy_ids) == len(sent_ids):
        paired = list(range(len(copy_ids)))
    renamed = [sent_ids[i] if i >= 0 else own for i, own in zip(paired, copy_ids, strict=True)]
    return copy.with_pictures(id=renamed, extra=None)


def _compare(original: Labels, copy: Labels, log: Log) -> dict[str, int]:
    """Reports what changed, and counts it."""
    position = {picture_id: i for i, picture_id in enumerate(copy.pictures.id)}
    rows = np.array([position.get(picture_id, -1) for picture_id in original.pictures.id], np.int64)
    lost = (rows < 0) & ((original.counts > 0) | (original.role == "truth"))  # no results is what an absent picture has
    original.flag_pictures(log, "changed", lost, cause="the picture did not come back")

    # An engine's format is a tree even where reading has left out its made-up paragraphs.
    is_tree = (copy.regions.level == "paragraph").any() or copy.format in ENGINES
    twins = _twins_by_level(original, copy, rows) if is_tree else _twins(original, copy, rows)
    came_back = twins >= 0
    before = original.regions
    after = copy.regions[np.maximum(twins, 0)] if len(copy.regions) else before
    moved = came_back & before.shapes.differs(after.shapes, TOLERANCE)
    reworded = came_back & (before.text != after.text)
    reflagged = came_back & (before.ignore != after.ignore)

    def both_texts(i: int) -> str:
        return f"{_quoted(before.text[i])} became {_quoted(after.text[i])}"

    original.flag_regions(log, "changed", ~came_back, cause="the region did not come back")
    original.flag_regions(log, "changed", moved, cause="the points changed")
    original.flag_regions(log, "changed", reworded, both_texts, cause="the text changed")
    original.flag_regions(log, "changed", reflagged, cause="the do-not-care flag changed")
    changes = {"pictures": lost, "regions": ~came_back, "points": moved, "texts": reworded, "flags": reflagged}
    return {name: int(mask.sum()) for name, mask in changes.items()}


def _quoted(text: str | None) -> str:
    return "no text" if text is None else excerpt(text)


def _twins(original: Labels, copy: Labels, rows: Ints) -> Ints:
    """For each region, the index of its copy or -1. Writers keep the order, and may leave regions out or add some.

    `rows` has each picture's position in the copy, or -1.
    """
    twins = np.full(len(original.regions), -1)
    original_bounds = np.nan_to_num(original.regions.shapes.bounds())
    copy_bounds = np.nan_to_num(copy.regions.shapes.bounds())
    for picture, row in enumerate(rows.tolist()):
        if row < 0:
            continue
        sent = np.arange(original.offsets[picture], original.offsets[picture + 1])
        returned = np.arange(copy.offsets[row], copy.offsets[row + 1])
        if len(returned) > len(sent):
            returned = returned[_nearest_in_order(copy_bounds[returned], original_bounds[sent])]
        if len(returned) < len(sent):
            sent = sent[_nearest_in_order(original_bounds[sent], copy_bounds[returned])]
        twins[sent] = returned
    return twins


def _twins_by_level(original: Labels, copy: Labels, rows: Ints) -> Ints:
    """The same for a format that keeps a tree. It puts each region after its parent, and adds the parents it lacks."""
    twins = np.full(len(original.regions), -1)
    for level in LEVELS:
        sent = original.regions.level.or_else("word") == level
        returned = copy.regions.level.or_else("word") == level
        for before, after in _in_the_same_place(original, copy, rows, sent, returned):
            twins[before] = after
            sent[before] = False
            returned[after] = False
        found = _twins(original.keep_regions(sent), copy.keep_regions(returned), rows)
        twins[sent] = np.append(np.flatnonzero(returned), -1)[found]
    return twins


def _in_the_same_place(original: Labels, copy: Labels, rows: Ints, sent: Mask, returned: Mask) -> list[tuple[int, int]]:
    """The pairs that have the same box and text, in whatever order they came back."""

    def described(labels: Labels, chosen: Mask, pictures: Ints) -> Iterator[tuple[int, Hashable]]:
        boxes = map(tuple, np.rint(np.nan_to_num(labels.regions.shapes.bounds()[chosen])).tolist())
        keys = zip(pictures[chosen].tolist(), boxes, labels.regions.text[chosen], strict=True)
        return zip(np.flatnonzero(chosen).tolist(), keys, strict=True)

    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, key in described(copy, returned, copy.owner):
        waiting[key].append(index)
    candidates = described(original, sent, rows[original.owner])
    return [(index, waiting[key].popleft()) for index, key in candidates if waiting[key]]


def _nearest_in_order(many: Floats, few: Floats) -> list[int]:
    """For each of a few boxes, the position of the nearest among many, such that the positions rise."""
    chosen = []
    start = 0
    for i, bounds in enumerate(few):
        stop = len(many) - len(few) + i + 1  # leaves one for each of the rest
        nearest = start + int(np.abs(many[start:stop] - bounds).sum(axis=1).argmin())
        chosen.append(nearest)
        start = nearest + 1
    return chosen


@dataclass(frozen=True)
class _SharingOverlaps(PairedLabels):
    """The overlaps are most of the cost of scoring, and iou and e2e ask for the same ones."""

    _known: dict[tuple[float, ...], Overlaps] = field(default_factory=dict, init=False)

    def overlaps(self, *thresholds: float) -> Overlaps:
        if thresholds not in self._known:
            self._known[thresholds] = super().overlaps(*thresholds)
        return self._known[thresholds]


def _scores(original: Labels, copy: Labels) -> tuple[Score, ...]:
    """The copy's readable regions are scored as predictions."""
    known = set(original.pictures.id.tolist())
    claims = copy.keep_regions(~copy.regions.ignore)
    claims = claims.keep_pictures(claims.pictures.id.where(known.__contains__))
    protocols = _protocols(original, has_texts=bool((claims.regions.text.present & ~claims.accompanying()).any()))
    if not protocols:
        return ()
    # Without sizes, so that a copy in another frame shows as moved outlines and is not refused.
    unsized = {"width": None, "height": None}
    paired = line_up(original.with_pictures(**unsized), claims.with_pictures(**unsized), Log())
    paired = _SharingOverlaps(paired.truth, paired.found, paired.missing)
    return tuple(score_of(run(paired, *resolve_protocol(protocol), Log())) for protocol in protocols)


def _protocols(original: Labels, *, has_texts: bool) -> list[str]:
    kinds = set(original.pictures.kind.distinct()) - {"weak"}
    if kinds == {"scene"}:
        return ["iou:confidences=false", "e2e:confidences=false"] if has_texts else ["iou:confidences=false"]
    if kinds == {"word"} and has_texts:
        return ["words"]
    return []
