"""The command pseudo-label."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import what_was_written
from rrcdata.core.findings import plural

_SIMILARITY = "How alike a keyword and a predicted text must be, up to 1 for equal texts. The default is 0.6."
PLACING: o.Shared = {
    "min_similarity": Annotated[float | None, o.option("--min-similarity", "X", _SIMILARITY)],
    "drop_unplaced": Annotated[
        bool, o.flag("--drop-unplaced", "Leave out the pictures with a keyword that found no place.")
    ],
    "weak_format": Annotated[
        str | None, o.option("--weak-from --from", "FORMAT", "The format of WEAK. By default it is recognised.")
    ],
}
WRITING = o.writing("By default it is that of WEAK, unless DST ends in .parquet.")


def _pseudo_label_lines(result: "rrcdata.PseudoLabelled") -> Iterator[str]:
    yield f"Placed {result.placed} of {plural(result.keywords, 'keyword')} in {plural(result.images, 'picture')}."
    yield what_was_written(result)


@o.command(_pseudo_label_lines, PLACING | o.PRED_FROM | o.READING | WRITING)
def pseudo_label(
    weak: Annotated[str, o.argument("WEAK", "The keywords of each picture, such as LSVT's weak labels.")],
    predictions: o.Pred,
    destination: o.Dst,
    **shared: Any,
) -> "rrcdata.PseudoLabelled":
    """Give keywords the outlines that a model found for them.

    A keyword is a text that is known to be somewhere in a picture, such as a shop's name. Each gets the outline of the
    prediction that reads most like it, which makes training data for the next model. All other predictions become
    do-not-care, so that they are learnt neither as text nor as background.

    Examples:
        # Place the keywords by a model's predictions.
        rrcdata pseudo-label weak.json pred pseudo.parquet --images images
    """
    return rrcdata.pseudo_label(weak, predictions, destination, **shared)
