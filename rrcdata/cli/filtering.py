"""The command filter."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import ROWS_SHOWN, the_rest, what_was_read, what_was_written
from rrcdata.core.findings import plural


def _names(flag: str, help: str) -> Any:
    return Annotated[list[str] | None, o.option(flag, "NAMES", help)]


def _paths(flag: str, value: str, help: str) -> Any:
    return Annotated[list[Path] | None, o.path_option(flag, value, help)]


def _length(flag: str, help: str) -> Any:
    return Annotated[int | None, o.option(flag, "N", help, min=0)]


def _pixels(flag: str, help: str) -> Any:
    return Annotated[float | None, o.option(flag, "PIXELS", help, min=0)]


PICTURES: o.Shared = {
    "split": _names("--split", "Keep the pictures of these splits, as in train,val."),
    "sources": _names("--source", "Keep the pictures that `merge` took from these datasets."),
    "ids": _paths("--ids", "FILE", "Keep the pictures that this file lists."),
    "exclude_ids": _paths("--exclude-ids", "FILE", "Leave out the pictures that this file lists."),
}
_FAILING = (
    "What becomes of a region that fails. By default a word of the ground truth becomes do-not-care, "
    "and a prediction or a crop is dropped."
)
REGIONS: o.Shared = {
    "text": Annotated[
        str | None, o.option("--text", "REGEX", "Keep texts in which this regular expression finds a match.")
    ],
    "charset": o.Charset,
    "min_length": _length("--min-length", "Keep texts of at least N characters."),
    "max_length": _length("--max-length", "Keep texts of at most N characters."),
    "script": _names("--script", "Keep regions that are labelled with one of these scripts, as in Latin,Arabic."),
    "min_width": _pixels("--min-width", "Keep regions whose bounding box is at least this wide."),
    "max_width": _pixels("--max-width", "Keep regions whose bounding box is at most this wide."),
    "min_height": _pixels("--min-height", "Keep regions whose bounding box is at least this high."),
    "max_height": _pixels("--max-height", "Keep regions whose bounding box is at most this high."),
    "min_confidence": Annotated[
        float | None, o.option("--min-confidence", "X", "Keep predictions whose confidence is at least X.")
    ],
    "failing": Annotated[Literal["drop", "dont-care"] | None, o.choice("--failing", _FAILING)],
    "drop_dont_care": Annotated[
        bool, o.flag("--drop-dont-care", "Drop the source's do-not-care regions and, by default, those that fail.")
    ],
    "drop_empty": Annotated[bool, o.flag("--drop-empty", "Drop the pictures that are left with nothing to read.")],
}
_DISTANCE = "How unlike two pictures may be for --not-in, from 0 to 11, as in `duplicates`. The default is 6."
OTHER_SETS: o.Shared = {
    "not_in": _paths("--not-in", "OTHER", "Drop the pictures that look like one of this dataset's or folder's."),
    "not_in_images": _paths("--not-in-images", "DIR", "A folder or zip of OTHER's pictures."),
    "not_in_format": Annotated[
        list[str] | None, o.option("--not-in-from", "FORMAT", "OTHER's format: once for all, or once for each.")
    ],
    "distance": Annotated[int | None, o.option("--distance", "BITS", _DISTANCE)],
    "scheduler": o.Scheduler,
}
SAMPLING: o.Shared = {
    "sample": Annotated[int | None, o.option("--sample", "N", "Keep a random N of the pictures that are left.", min=1)],
    "seed": Annotated[int | None, o.option("--seed", "N", "The same seed gives the same sample. The default is 0.")],
}


def _filter_lines(result: "rrcdata.Filtered") -> Iterator[str]:
    yield what_was_read(result)
    if result.leaks:
        yield f"Left out {plural(len(result.leaks), 'picture')} that another set has too:"
        shown = result.leaks[:ROWS_SHOWN]
        yield from columns((leak.image, "identical to" if leak.identical else "like", leak.like) for leak in shown)
        yield from the_rest(len(result.leaks))
    yield what_was_written(result)


@o.command(_filter_lines, PICTURES | REGIONS | OTHER_SETS | SAMPLING | o.SOURCE | o.WRITING_A_COPY)
def filter(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Filtered":
    """Keep the pictures and regions that meet conditions.

    Every condition must hold. A word of the ground truth that fails is still in its picture, so it becomes do-not-care:
    a region that counts neither for nor against a model.

    Examples:
        # Keep the words that are at least 40 pixels high.
        rrcdata filter gt large.parquet --min-height 40

        # Keep the predictions that the model is sure of.
        rrcdata filter pred confident --min-confidence 0.7

        # Leave out the training pictures that are also among the test pictures.
        rrcdata filter sets/streets clean.parquet --not-in test_images.zip
    """
    return rrcdata.filter(source, destination, **shared)
