"""Writing a dataset in a format, reading it back, and measuring what that cost."""

import tempfile
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.boundary import public
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.ids import pair_ids
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.formats.coco.numbering import guessed_numbers, only_numbered
from rrcdata.pipeline.gathering import gather
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load, load_what_reads
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.scoring.evaluation import Score, score_of
from rrcdata.scoring.pairing import line_up
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import run

TOLERANCE = 1e-6  # pixels; formats that store shares of the picture's size cannot give back the last bit


@dataclass(frozen=True, kw_only=True)
class RoundTrip(Counts):
    """`results` scores the copy against the original, and `baseline` the original against itself."""

    via: str
    changed: dict[str, int]  # pictures, regions, points, texts, flags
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
    """Write in the format `via`, read back and compare. `ok` is false if anything that is scored changed."""
    options = ReadOptions.of(reading)
    log = Log()
    original = load(source, options, log)
    with tempfile.TemporaryDirectory(prefix="rrcdata-") as folder:
        target = Target.of(Destination(f"{folder}/copy/", via)).with_options(splits="pool")
        if "pictures" in type(target.options).model_fields and not target.options.pictures:
            target = target.with_options(pictures="none")
        sent = fit_parts(
            {"": gather(Spool([original]), target, replace(options, skip_invalid=False), log)}, target, log
        )
        log.check()
        with staged_for(target, log, ()) as out:
            write_parts(out, sent, target, Provenance(sent[""]))
        copy = load_what_reads(target.path, ReadOptions(from_format=via), Log())
    copy = _with_ids_of(sent[""].whole(), copy)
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


def _with_ids_of(sent: Labels, copy: Labels) -> Labels:
    """Formats that rename or number their pictures have not changed them by that."""
    ids, ours = copy.pictures.id.tolist(), sent.pictures.id.tolist()
    numbers = guessed_numbers(sent, Log()) if only_numbered(copy) else None
    paired = pair_ids(ids, ours if numbers is None else list(map(str, numbers)))
    if -1 in paired and len(ids) == len(ours):
        paired = list(range(len(ids)))
    renamed = [ours[i] if i >= 0 else own for i, own in zip(paired, ids, strict=True)]
    return copy.with_pictures(id=Texts.of(renamed), extra=Texts.of([None] * len(ids)))


def _compare(original: Labels, copy: Labels, log: Log) -> dict[str, int]:
    position = {picture_id: i for i, picture_id in enumerate(copy.pictures.id)}
    row = np.array([position.get(picture_id, -1) for picture_id in original.pictures.id], np.int64)
    twin = _twins(original, copy, row)
    gone, ours = twin < 0, original.regions
    theirs = copy.regions[np.maximum(twin, 0)] if len(copy.regions) else ours
    lost = (row < 0) & ((original.counts > 0) | (original.role == "truth"))  # no results is what an absent picture has
    original.flag_pictures(log, "changed", lost, cause="the picture did not come back")
    masks = {
        "regions": (gone, "the region did not come back"),
        "points": (~gone & ours.shapes.differs(theirs.shapes, TOLERANCE), "the points changed"),
        "texts": (~gone & (ours.text != theirs.text), "the text changed"),
        "flags": (~gone & (ours.ignore != theirs.ignore), "the do-not-care flag changed"),
    }

    def texts(i: int) -> str:
        return " became ".join("no text" if text is None else excerpt(text) for text in (ours.text[i], theirs.text[i]))

    for name, (mask, cause) in masks.items():
        original.flag_regions(log, "changed", mask, texts if name == "texts" else None, cause=cause)
    return {"pictures": int(lost.sum())} | {name: int(mask.sum()) for name, (mask, _) in masks.items()}


def _twins(original: Labels, copy: Labels, row: Ints) -> Ints:
    """For each region, the index of its copy or -1. Writers keep the order, and may leave regions out."""
    twin = np.full(len(original.regions), -1)
    places = [np.nan_to_num(labels.regions.shapes.bounds()) for labels in (original, copy)]
    for picture, other in enumerate(row.tolist()):
        if other >= 0:
            ours, theirs = (
                np.arange(*original.offsets[picture : picture + 2]),
                np.arange(*copy.offsets[other : other + 2]),
            )
            theirs = theirs[: len(ours)]
            twin[ours if len(ours) == len(theirs) else ours[_nearest_in_order(places[0][ours], places[1][theirs])]] = (
                theirs
            )
    return twin


def _nearest_in_order(many: Floats, few: Floats) -> list[int]:
    chosen: list[int] = []
    for i, bounds in enumerate(few):
        start = chosen[-1] + 1 if chosen else 0
        chosen.append(start + int(np.abs(many[start : len(many) - len(few) + i + 1] - bounds).sum(axis=1).argmin()))
    return chosen


def _scores(original: Labels, copy: Labels) -> tuple[Score, ...]:
    kinds = set(original.pictures.kind) - {"weak"}
    claims = copy.keep_regions(~copy.regions.ignore)
    known = set(original.pictures.id.tolist())  # np.isin would compare every pair of strings
    claims = claims.keep_pictures(np.array([picture_id in known for picture_id in claims.pictures.id], bool))
    texts = claims.regions.text.present.any()
    specs = ["iou:confidences=false", "e2e:confidences=false"][: 1 + texts] if kinds == {"scene"} else []
    specs += ["words"] if kinds == {"word"} and texts else []
    return tuple(score_of(run(line_up(original, claims, Log()), *resolve_protocol(spec), Log())) for spec in specs)
