"""The command crop."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import beside_it, what_was_read
from rrcdata.core.findings import plural

REASONS = {
    "dont_care": "do-not-care",
    "outside": "outside the picture",
    "no_picture": "without a picture",
    "unlearnable": "that the trainer cannot learn",
}


def _crop_lines(result: "rrcdata.Cropped") -> Iterator[str]:
    yield what_was_read(result)
    skipped = [f"{count} {REASONS.get(reason, reason)}" for reason, count in result.skipped.items() if count]
    if skipped:
        yield f"Skipped regions: {', '.join(skipped)}."
    if result.parts:
        yield "Crops in each part:"
        yield from columns(result.parts.items())
    if result.command:
        yield "To train, with the trainer's repository in this folder:"
        yield f"  {result.command}"
    crops = plural(result.crops, "crop")
    yield f"Wrote {crops} as {result.to_format} to {result.destination}{beside_it(result.beside)}."


_STYLE = (
    "`upright` straightens each word. `ic13` and `ic15` cut the box round it, as those benchmarks did. "
    "It is needed unless the words are cut out already, or --trainer is given, which takes `upright`."
)
_TRAINER = "Write all that this training program needs: a training and a validation set, characters and settings."
_PARTS = "Divide the pictures into train, val and perhaps test first, as in train=0.9,val=0.1."
_MARGIN = "Add this much on each side. By default it is 4 for the style `ic13`, and otherwise 0."
_VERTICAL = "Whether the style `upright` turns a tall crop on its side."
_NAMES = "Name a crop by a running number, as in word_1.png, or by its picture's id and its position there."


@o.command(_crop_lines, o.SOURCE | o.writing("By default it is the trainer's, or parquet for a .parquet, or `words`."))
def crop(
    source: o.Src,
    destination: o.Dst,
    style: Annotated[Literal["ic13", "ic15", "upright"] | None, o.choice("--style", _STYLE)] = None,
    trainer: Annotated[
        Literal["clovaai", "parseq", "mmocr", "doctr", "paddleocr"] | None, o.choice("--trainer", _TRAINER)
    ] = None,
    parts: Annotated[list[str] | None, o.option("--parts", "NAME=SIZE,...", _PARTS)] = None,
    seed: o.Seed = 0,
    stable: o.Stable = False,
    margin: Annotated[int | None, o.option("--margin", "PIXELS", _MARGIN)] = None,
    vertical: Annotated[Literal["rotate", "keep"], o.choice("--vertical", _VERTICAL)] = "rotate",
    names: Annotated[Literal["numbered", "source"], o.choice("--names", _NAMES)] = "numbered",
    apply_exif: o.ApplyExif = False,
    scheduler: o.Scheduler = None,
    **shared: Any,
) -> "rrcdata.Cropped":
    """Cut the words out of the pictures, to train a recogniser.

    A recogniser is a model that reads a small picture of one word, which is called a crop. This command writes the
    crops with their texts. Regions that are marked as unreadable (do-not-care) are skipped.

    Examples:
        # Write straightened crops and a list of their texts.
        rrcdata crop gt words --images images --style upright

        # Write all that PaddleOCR needs to train on them.
        rrcdata crop gt paddle_words --images images --trainer paddleocr
    """
    return rrcdata.crop(
        source,
        destination,
        style=style,
        margin=margin,
        vertical=vertical,
        names=names,
        trainer=trainer,
        parts=",".join(parts) if parts else None,
        seed=seed,
        stable=stable,
        apply_exif=apply_exif,
        scheduler=scheduler,
        **shared,
    )
