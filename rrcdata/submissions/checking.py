"""Will the portal take this file?"""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from rrcdata.core.boundary import public
from rrcdata.core.codes import PACK_MENDS
from rrcdata.core.findings import Finding, Log, Place, Result, RrcdataError, as_errors, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import look_up, parse_options, signature
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import wrap
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.submissions.packing import pack
from rrcdata.submissions.registry import TASKS
from rrcdata.submissions.task import Task
from rrcdata.submissions.truth import known_pictures, load_truth


@dataclass(frozen=True, kw_only=True)
class SubmissionVerdict(Result):
    """What `submission.check()` found. The faults are in `findings`.

    Attributes:
        task: The task, with its options.
        accepted: Whether the competition's website would accept the file, whatever `strict` makes of the warnings.
        verified: What rrcdata's rules for this task were checked against.
        gt_images: The number of pictures in the test set, or `None` if nothing told which there are.

    Example:
        >>> packed = rrcdata.submission.pack("word_results.txt", "entry.txt", task="ic15-words")
        >>> verdict = rrcdata.submission.check("entry.txt", task="ic15-words", gt="test_words")
        >>> verdict.accepted, verdict.gt_images
        (True, 4)
    """

    task: str
    accepted: bool
    verified: str
    gt_images: int | None


@public
def check(
    submission: StrPath,
    *,
    task: str,
    gt: Input | None = None,
    gt_format: str | None = None,
    strict: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> SubmissionVerdict:
    """Check whether a competition's website, its portal, will accept a file of results.

    An error is what the portal rejects, and a warning is what it accepts at a cost. The reading keywords apply to `gt`.

    Args:
        submission: The file to check.
        task: The competition's task, such as `"ic15-e2e"`. The command `rrcdata tasks` lists them.
        gt: The test set, as its labels, its pictures or a list of them. Only with it can missing and unknown pictures
            be told.
        strict: Makes every warning an error.

    Returns:
        A `SubmissionVerdict`.

    Example:
        >>> verdict = rrcdata.submission.check("word_results.txt", task="ic15-words", gt="test_words")
        >>> verdict.accepted, verdict.findings[0].code  # this file has not been packed yet
        (False, 'rejected-line')
    """
    options = ReadOptions.of(reading)
    chosen = look_up(task, TASKS, "task")
    settings = parse_options(task, chosen.options)
    log = Log()
    if not os.path.exists(submission):
        raise refusal("no-source", Place(os.fspath(submission)))
    truth = None if gt is None else load_truth(gt, gt_format, options, log, skips_labels=True)
    known = None if truth is None else known_pictures(chosen, truth, options)
    try:
        chosen.check(Path(submission), known, settings, log)
    except RrcdataError as error:
        log.extend(error.findings)
    findings = _with_honest_cures(log.findings, submission, chosen, task, truth)
    return SubmissionVerdict(
        findings=as_errors(findings) if strict else findings,
        task=signature(chosen.name, settings),
        accepted=not log.failed,
        verified=chosen.verified,
        gt_images=None if known is None else len(known),
    )


def _with_honest_cures(
    findings: tuple[Finding, ...], submission: StrPath, chosen: Task, task: str, truth: Labels | None
) -> tuple[Finding, ...]:
    """`pack` is named as the cure only after a trial has shown that it takes the file."""
    if not any(PACK_MENDS in finding.cure for finding in findings):
        return findings
    declared = wrap(replace(truth, role="truth")) if truth else None
    try:
        with tempfile.TemporaryDirectory(prefix="rrcdata-") as folder:
            pack(submission, Path(folder, "trial" + chosen.suffix), task=task, gt=declared)
    except RrcdataError as error:
        first = error.findings[0]
        where = f" ({first.places[0]})" if first.places else ""
        cure = f"Packing cannot mend the file as it is: {first.cause}{where}. {first.cure}".strip()
        return tuple(replace(finding, cure=finding.cure.replace(PACK_MENDS, cure)) for finding in findings)
    return findings
