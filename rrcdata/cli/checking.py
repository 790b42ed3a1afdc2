"""validate, repair, and the submission commands."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import amount, columns, written
from rrcdata.core.findings import plural

Task = Annotated[str, o.option("--task", "TASK", "As NAME[:key=value]; `rrcdata tasks` lists them.")]
Truth = Annotated[str | None, o.option("--gt", "GT", "The test pictures or their labels: which pictures there are.")]
_REPAIRS = "trim, clip, untangle, drop-degenerate, rewind, drop-duplicates"


def _totals(result: "rrcdata.Result") -> str:
    def total(severity: str) -> str:
        return plural(sum(finding.count for finding in result.findings if finding.severity == severity), severity)

    return f"{total('error')}, {total('warning')}"


def _checked(result: "rrcdata.Validation") -> Iterator[str]:
    if result.release:
        yield f"Release: {result.release}."
    yield f"Checked {amount(result.images, result.regions)} of {result.format}: {_totals(result)}."


@o.command(_checked, o.SOURCE | o.STRICT)
def validate(
    source: o.Src,
    charset: o.Charset = None,
    max_length: Annotated[int | None, typer.Option(min=0, metavar="N", help="The longest text allowed.")] = None,
    **shared: Any,
) -> "rrcdata.Validation":
    """List everything that is wrong with a dataset."""
    return rrcdata.validate(source, charset=charset, max_length=max_length, **shared)


def _repaired(result: "rrcdata.Repaired") -> Iterator[str]:
    yield from written(result)
    yield from columns(list(result.changes.items()), "  ")


@o.command(_repaired, o.SOURCE | o.WRITING)
def repair(
    source: o.Src,
    destination: o.Dst,
    only: Annotated[list[str] | None, o.option("--only", "REPAIRS", f"Of these, with commas: {_REPAIRS}.")] = None,
    skip: Annotated[list[str] | None, o.option("--skip", "REPAIRS", "All repairs but these.")] = None,
    **shared: Any,
) -> "rrcdata.Repaired":
    """Write a mended copy, and count each change."""
    return rrcdata.repair(source, destination, only=only, skip=skip or (), **shared)


def _compared(pictures: int | None) -> str:
    if pictures is None:
        return "Missing and unknown pictures were not looked for: name the test pictures with --gt."
    return f"Compared with the {plural(pictures, 'picture')} of --gt."


def _verdict(result: "rrcdata.SubmissionVerdict") -> Iterator[str]:
    yield f"{'Accepted' if result.accepted else 'Rejected'} as {result.task}: {_totals(result)}."
    yield _compared(result.gt_images)
    yield f"How far this task's rules are verified: {result.verified}."


@o.command(_verdict, o.TRUTH | o.STRICT)
def check(
    submission: Annotated[str, o.argument("FILE", "What you would upload.")],
    task: Task,
    gt: Truth = None,
    **shared: Any,
) -> "rrcdata.SubmissionVerdict":
    """Say whether the portal will take a file.

    The reading options apply to the truth. FILE is read as the portal reads it.
    """
    return rrcdata.submission.check(submission, task=task, gt=gt, **shared)


def _packed(result: "rrcdata.Packed") -> Iterator[str]:
    packed = amount(result.images, result.regions)
    yield f"Packed {packed} into {result.destination}, which passes the check for {result.task}."
    yield _compared(result.gt_images)


@o.command(_packed, o.GT_FROM | o.SOURCE | o.STRICT | o.FORCE)
def pack(
    predictions: o.Pred,
    destination: Annotated[str, o.argument("DST", "The file to upload.")],
    task: Task,
    gt: Truth = None,
    **shared: Any,
) -> "rrcdata.Packed":
    """Turn predictions, or a rejected zip, into the file that the portal wants."""
    return rrcdata.submission.pack(predictions, destination, task=task, gt=gt, **shared)
