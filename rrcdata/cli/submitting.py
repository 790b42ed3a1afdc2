"""The commands submission pack and submission check."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.checking import totals
from rrcdata.cli.printing import amount
from rrcdata.core.findings import plural

Task = Annotated[
    str,
    o.option("--task", "TASK", "The contest that you enter, as NAME or NAME:key=value. `rrcdata tasks` lists them."),
]
Truth = Annotated[
    str | None, o.option("--gt", "GT", "The test pictures or their labels, to tell missing and unknown pictures by.")
]


def _compared(pictures: int | None) -> str:
    if pictures is None:
        return "To look for missing and unknown pictures too, name the test pictures with --gt."
    return f"Compared with the {plural(pictures, 'picture')} of --gt."


def _pack_lines(result: "rrcdata.Packed") -> Iterator[str]:
    yield _compared(result.gt_images)
    yield f"The file passes the check for {result.task}."
    yield f"Wrote {amount(result.images, result.regions)} to {result.destination}."


@o.command(_pack_lines, o.GT_FROM | o.SOURCE | o.STRICT | o.FORCE)
def pack(
    predictions: o.Pred,
    destination: Annotated[str, o.argument("DST", "The file to upload.")],
    task: Task,
    gt: Truth = None,
    **shared: Any,
) -> "rrcdata.Packed":
    """Turn predictions into the file that a competition wants.

    A competition's website, the portal, takes only files with exact names and an exact layout. This command writes
    such a file, reports each change that it had to make, and checks the result. PRED may also be a file that the portal
    has rejected. Nothing is uploaded.

    Examples:
        # Pack an entry for ICDAR 2015's task of finding and reading words.
        rrcdata submission pack pred submit.zip --task ic15-e2e --gt test_images.zip
    """
    return rrcdata.submission.pack(predictions, destination, task=task, gt=gt, **shared)


def _check_lines(result: "rrcdata.SubmissionVerdict") -> Iterator[str]:
    yield f"This task's rules were checked against {result.verified}."
    yield _compared(result.gt_images)
    verdict = "Accepted" if result.accepted else "Rejected"
    yield f"{verdict} as {result.task}: {totals(result)}."


@o.command(_check_lines, o.TRUTH | o.STRICT)
def check(
    submission: Annotated[str, o.argument("FILE", "What you would upload.")],
    task: Task,
    gt: Truth = None,
    **shared: Any,
) -> "rrcdata.SubmissionVerdict":
    """Say whether a competition will accept a file.

    FILE is read as strictly as the competition's website, the portal, reads it. An error is something that the portal
    rejects, and it makes the exit status 1. A warning is something that may cost you points. The options for reading,
    such as --encoding, apply to --gt alone. Nothing is uploaded.

    Examples:
        # Pack an entry, and check it against the test pictures.
        rrcdata submission pack pred entry.zip --task ic15-e2e
        rrcdata submission check entry.zip --task ic15-e2e --gt test_images.zip
    """
    return rrcdata.submission.check(submission, task=task, gt=gt, **shared)
