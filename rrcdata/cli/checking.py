"""validate, repair, and the submission commands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import rrcdata
from rrcdata.cli import common as c
from rrcdata.cli.converting import written

if TYPE_CHECKING:
    from rrcdata.checks.repairing import Repaired
    from rrcdata.core.findings import Result
    from rrcdata.submissions.submission import Verdict

Task = Annotated[str, c.option("--task", "TASK", "As NAME[:key=value]; `rrcdata tasks` lists them.")]
Truth = Annotated[str | None, c.option("--gt", "GT", "The ground truth, which says which pictures there are.")]
_REPAIRS = "trim, clip, untangle, drop-degenerate, rewind, drop-duplicates"


def _totals(result: "Result") -> str:
    errors, warnings = (sum(f.count for f in result.findings if f.severity == s) for s in ("error", "warning"))
    return f"{errors} error{'s' * (errors != 1)}, {warnings} warning{'s' * (warnings != 1)}"


def validate(
    source: c.Src,
    from_format: c.From = None,
    images: c.Images = None,
    image_size: c.ImageSize = None,
    charset: c.Charset = None,
    max_length: Annotated[int | None, typer.Option(min=0, metavar="N", help="The longest text allowed.")] = None,
    encoding: c.Encoding = None,
    strict: c.Strict = False,
    json: c.Json = False,
) -> None:
    """List everything that is wrong with a dataset."""
    result = rrcdata.validate(
        source,
        from_format=from_format,
        encoding=encoding,
        images=images,
        image_size=image_size,
        charset=charset,
        max_length=max_length,
        strict=strict,
    )
    c.finish(result, json, lambda r: [f"Checked {c.amount(r.images, r.regions)} of {r.format}: {_totals(r)}."])


def repair(
    source: c.Src,
    destination: c.Dst,
    only: Annotated[list[str] | None, c.option("--only", "REPAIRS", f"Of these, with commas: {_REPAIRS}.")] = None,
    skip: Annotated[list[str] | None, c.option("--skip", "REPAIRS", "All repairs but these.")] = None,
    from_format: c.From = None,
    to: c.To = None,
    images: c.Images = None,
    image_size: c.ImageSize = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Write a mended copy, and count each change."""
    result = rrcdata.repair(
        source,
        destination,
        only=only,
        skip=skip or (),
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(result, json, _repaired)


def _repaired(result: "Repaired") -> Iterator[str]:
    yield from written(result)
    yield from c.columns(list(result.changes.items()), "  ")


def check(
    submission: Annotated[str, c.argument("FILE", "What you would upload.")],
    task: Task,
    gt: Truth = None,
    gt_from: c.OnlyGtFrom = None,
    encoding: Annotated[str | None, c.option("--encoding", "NAME", "Of the truth. The portal reads UTF-8.")] = None,
    strict: c.Strict = False,
    json: c.Json = False,
) -> None:
    """Say whether the portal will take a file."""
    result = rrcdata.submission.check(submission, task=task, gt=gt, gt_format=gt_from, encoding=encoding, strict=strict)
    c.finish(result, json, _verdict)


def _verdict(result: "Verdict") -> Iterator[str]:
    yield f"{'Accepted' if result.accepted else 'Rejected'} as {result.task}: {_totals(result)}."
    yield f"How far this task's rules are verified: {result.verified}."


def pack(
    predictions: c.Pred,
    destination: Annotated[str, c.argument("DST", "The file to upload.")],
    task: Task,
    gt: Truth = None,
    from_format: c.From = None,
    gt_from: c.GtFrom = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Turn predictions, or a rejected zip, into the file that the portal wants."""
    result = rrcdata.submission.pack(
        predictions,
        destination,
        task=task,
        gt=gt,
        from_format=from_format,
        gt_format=gt_from,
        encoding=encoding,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(
        result,
        json,
        lambda r: [
            f"Packed {c.amount(r.images, r.regions)} into {r.destination}, which passes the check for {r.task}."
        ],
    )
