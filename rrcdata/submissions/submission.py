"""Will the portal take this file? And making one that it will."""

import os
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from rrcdata.core.boundary import public
from rrcdata.core.codes import PACK_MENDS
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding, Log, Place, Result, RrcdataError, as_errors, misuse, refusal
from rrcdata.core.ids import last_number, pair_ids, unique_numbers
from rrcdata.core.integrity import check_integrity, refuse_shares
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.options import look_up, parse_options, signature
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged
from rrcdata.formats.coco.numbering import only_numbered
from rrcdata.pipeline.dataset import Dataset, wrap
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, dataset_or_path
from rrcdata.scoring.inferred import refuse_if_astray
from rrcdata.scoring.pairing import pair_pictures
from rrcdata.submissions.registry import TASKS
from rrcdata.submissions.task import Task

__all__ = ["check", "pack"]


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    task: str
    accepted: bool  # by the portal, whatever `strict` makes of the warnings
    verified: str


@dataclass(frozen=True, kw_only=True)
class Packed(Result):
    task: str
    format: str | None
    destination: str
    images: int
    regions: int


@public
def check(
    submission: StrPath,
    *,
    task: str,
    gt: Input | None = None,
    gt_format: str | None = None,
    strict: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Verdict:
    """Errors are what the portal rejects; warnings are what it accepts at a cost. `encoding` is the truth's."""
    options = ReadOptions.of(reading)
    chosen = look_up(task, TASKS, "task")
    settings = parse_options(task, chosen.options)
    log = Log()
    if not os.path.exists(submission):
        raise refusal("no-source", Place(os.fspath(submission)))
    truth = None if gt is None else load(gt, replace(options, from_format=gt_format), Log())
    known = None if truth is None else _truth_keys(chosen, truth)
    try:
        chosen.check(Path(submission), known, settings, log)
    except RrcdataError as error:
        log.extend(error.findings)
    findings = _with_honest_cures(log.findings, submission, chosen, task, truth)
    findings = as_errors(findings) if strict else findings
    return Verdict(
        findings=findings, task=signature(chosen.name, settings), accepted=not log.failed, verified=chosen.verified
    )


def _with_honest_cures(
    findings: tuple[Finding, ...], submission: StrPath, chosen: Task, task: str, truth: Labels | None
) -> tuple[Finding, ...]:
    """`pack` is named as the cure only after a trial has shown that it takes the file."""
    if all(finding.code in ("no-predictions", "unknown-picture") for finding in findings):  # no cure of these names it
        return findings
    try:
        with tempfile.TemporaryDirectory(prefix="rrcdata-") as folder:
            pack(submission, Path(folder, "trial" + chosen.suffix), task=task, gt=wrap(truth) if truth else None)
    except RrcdataError as error:
        first = error.findings[0]
        where = f" ({first.places[0]})" if first.places else ""
        cure = f"Packing cannot mend the file as it is: {first.cause}{where}. {first.cure}".strip()
        return tuple(replace(finding, cure=finding.cure.replace(PACK_MENDS, cure)) for finding in findings)
    return findings


@public
def pack(
    predictions: Input,
    destination: StrPath,
    *,
    task: str,
    gt: Input | None = None,
    gt_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Packed:
    """Write predictions as the file that the portal wants, and check it. `gt` gives the pictures their names."""
    options = ReadOptions.of(reading)
    chosen = look_up(task, TASKS, "task")
    settings = parse_options(task, chosen.options)
    log = Log()
    zipped = chosen.suffix == ".zip"
    if zipped != os.fspath(destination).lower().endswith(".zip"):
        raise misuse(f"{chosen.name} takes one {chosen.suffix} file", f"End the destination in {chosen.suffix}.")
    truth = None if gt is None else load(gt, replace(options, from_format=gt_format, skip_invalid=False), Log())
    found = _load(chosen, dataset_or_path(predictions), options, log)
    refuse_shares(found)
    known = None if truth is None else _truth_keys(chosen, truth)
    labels = _with_keys(chosen, found, truth, known, log)
    sources = origins([found, truth] if truth else [found])
    with staged(destination, log, single_file=not zipped, force=force, strict=strict, sources=sources) as out:
        chosen.pack(labels, out, settings)
        own, written = Log(), out.finished()
        chosen.check(written, known, settings, own)
        log.extend(replace(f, places=tuple(_moved(p, written, destination) for p in f.places)) for f in own.findings)
    return Packed(
        findings=log.findings,
        task=signature(chosen.name, settings),
        format=found.format,
        destination=os.fspath(destination),
        images=len(labels.pictures),
        regions=len(labels.regions),
    )


def _moved(place: Place, written: Path, destination: StrPath) -> Place:
    return replace(place, file=place.file and place.file.replace(str(written), os.fspath(destination)))


def _load(task: Task, source: Dataset | StrPath, options: ReadOptions, log: Log) -> Labels:
    own = (
        task.read(Path(source), options.encoding, log)
        if task.read and not options.from_format and not isinstance(source, Dataset)
        else None
    )
    if own is not None:
        own = replace(check_integrity(own, log), format=task.name)
        log.check()
        return own
    read = Log()
    labels = load(source, replace(options, role="results"), read)
    for finding in read.findings:
        if finding.code == "separator-space":
            log.add("packed", *finding.places, count=finding.count, cause="the space before the text was removed")
        elif finding.code != "numbered-pictures":
            log.extend([finding])
    return replace(labels, role="results")


def _truth_keys(task: Task, truth: Labels) -> list[str]:
    """The portal compares digits as a string, so the truth's own zeros stay."""
    keys = []
    for picture_id in truth.pictures.id:
        key, digits = task.key(picture_id), re.findall("[0-9]+", picture_id)
        keys.append(digits[-1] if key.isdecimal() else key or picture_id)
    return keys


def _with_keys(task: Task, found: Labels, truth: Labels | None, known: list[str] | None, log: Log) -> Labels:
    """The predictions under the names that the portal knows their pictures by, and with a row for each of those."""
    ids = found.pictures.id.tolist()
    if truth is None or known is None:
        if only_numbered(found):
            cure = "Name the COCO file that it was made with, as in --from coco:images=TEST.json, or give --gt."
            raise refusal("numbered-pictures", *map(Place, found.sources[:1]), cure=cure)
        keys = list(map(task.key, ids))
    else:
        names = ids if only_numbered(found) else _by_number(ids, truth.pictures.id.tolist())
        found = found.with_pictures(id=Texts.of(names))
        paired = pair_pictures(truth, found, log)
        log.check()
        if 2 * sum(map(str.__ne__, names, ids)) > len(ids):
            refuse_if_astray(truth, found, paired)
        keys = [known[i] for i in paired]
    uses = Counter(keys)
    cause, cure = "its name has no number, by which the portal knows pictures", "Rename it, as in img_1."
    found.flag_pictures(log, "wrong-name", np.array([not key for key in keys], bool), cause=cause, cure=cure)
    found.flag_pictures(
        log, "name-clash", np.array([bool(key) and uses[key] > 1 for key in keys], bool), keys.__getitem__
    )
    log.check()
    renamed = [key != own and f"_{key}" != own[-len(key) - 1 :] for key, own in zip(keys, ids, strict=True)]
    found.flag_pictures(log, "packed", np.array(renamed, bool), keys.__getitem__, cause="named by the portal's number")
    labels = found.with_pictures(
        id=Texts.of(keys), file_name=Texts.of([None] * len(keys)), labelled=np.ones(len(keys), bool)
    )
    if absent := [key for key in known or () if key not in uses]:
        log.add(
            "no-predictions",
            *(Place(image=key) for key in absent[:100]),
            count=len(absent),
            cure="An empty result was written.",
        )
        kind = labels.pictures.kind[0] if keys else truth and truth.pictures.kind[0]
        empty = Labels(
            Pictures.of(len(absent), id=absent, kind=kind), Regions.of(0), np.zeros(len(absent) + 1, np.int64)
        )
        labels = Labels.concat([labels, empty])
    return labels.in_natural_order()


def _by_number(ids: list[str], known: list[str]) -> list[str]:
    """Ids that do not pair take that of the one picture of the truth with the same number."""
    unique = {number: known[i] for number, i in unique_numbers(known).items()}
    paired = zip(ids, pair_ids(ids, known), strict=True)
    return [known[i] if i >= 0 else unique.get(last_number(own), own) for own, i in paired]
