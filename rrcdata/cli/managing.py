"""split, merge, filter, duplicates, crop and pseudo-label."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import amount, columns, written
from rrcdata.core.findings import plural

Scheduler = Annotated[str | None, o.option("--scheduler", "ADDRESS", "Do the work on this Dask cluster.")]
Stable = Annotated[bool, o.flag("--stable", "Added data never moves a test picture, but sizes are not exact.")]
Length = Annotated[int | None, typer.Option(min=0, metavar="N", help="Of the text, in characters.")]
Pixels = Annotated[float | None, typer.Option(min=0, metavar="PIXELS", help="Of the bounding box.")]
CONDITIONS: o.Shared = {
    "split": Annotated[list[str] | None, o.option("--split", "NAMES", "Keep the pictures of these splits.")],
    "sources": Annotated[list[str] | None, o.option("--source", "NAMES", "Keep the pictures merged from these sets.")],
    "ids": Annotated[list[Path] | None, o.path_option("--ids", "FILE", "Keep the listed pictures.")],
    "exclude_ids": Annotated[
        list[Path] | None, o.path_option("--exclude-ids", "FILE", "Leave the listed pictures out.")
    ],
    "text": Annotated[str | None, o.option("--text", "REGEX", "Texts must contain a match; anchor it with ^$.")],
    "charset": o.Charset,
    "min_length": Length,
    "max_length": Length,
    "script": Annotated[list[str] | None, o.option("--script", "NAMES", "Regions must have one of these.")],
    "min_width": Pixels,
    "min_height": Pixels,
    "max_width": Pixels,
    "max_height": Pixels,
    "min_confidence": Annotated[float | None, o.option("--min-confidence", "X", "Of a prediction.")],
    "failing": Annotated[
        Literal["drop", "dont-care"] | None,
        typer.Option(help="What becomes of regions that fail. By default, do-not-care in the truth of scenes."),
    ],
    "drop_dont_care": Annotated[bool, o.flag("--drop-dont-care", "Drop the source's do-not-care.")],
    "drop_empty": Annotated[bool, o.flag("--drop-empty", "Drop pictures left with nothing to read.")],
}
OTHER_SETS: o.Shared = {
    "not_in": Annotated[
        list[Path] | None, o.path_option("--not-in", "OTHER", "Drop the pictures that look like one of this set's.")
    ],
    "not_in_images": Annotated[
        list[Path] | None, o.path_option("--not-in-images", "DIR", "A folder or zip of OTHER's pictures.")
    ],
    "not_in_format": Annotated[
        list[str] | None, o.option("--not-in-from", "FORMAT", "OTHER's format: once for all, or once for each.")
    ],
    "distance": Annotated[int | None, o.option("--distance", "BITS", "As in duplicates: 0 to 11, and 6 by default.")],
    "scheduler": Scheduler,
}
SAMPLING: o.Shared = {
    "sample": Annotated[int | None, typer.Option(min=1, metavar="N", help="Keep N of the pictures that are left.")],
    "seed": Annotated[int | None, o.option("--seed", "N", "The same seed gives the same sample; 0 by default.")],
}
LEAKS_SHOWN = 10


def _parts(result: "rrcdata.Split") -> Iterator[str]:
    yield f"Split {amount(result.images, result.regions)} of {result.format} into {result.destination}:"
    yield from columns(list(result.parts.items()), "  ")


@o.command(_parts, o.SOURCE | o.WRITING)
def split(
    source: o.Src,
    destination: Annotated[str, o.argument("DST_DIR", "The folder for the parts and their manifest.")],
    parts: Annotated[
        list[str] | None, o.option("--parts", "NAME=SIZE,...", "Shares, counts or rest: train=0.8,val=0.2.")
    ] = None,
    folds: Annotated[int | None, o.option("--folds", "K", "Make K equal parts.")] = None,
    lists: Annotated[
        list[str] | None, o.option("--lists", "NAME=FILE,...", "Id lists, a folder of them, or a manifest.")
    ] = None,
    seed: o.Seed = 0,
    stratify: Annotated[
        Literal["script", "regions", "kind"] | None, typer.Option(help="Give each part the same mix.")
    ] = None,
    group: Annotated[str | None, o.option("--group", "REGEX", "Keep ids with the same match together.")] = None,
    keep_related: Annotated[
        bool, typer.Option(help="Keep crops of one picture, frames of one video and identical files together.")
    ] = True,
    keep_test: Annotated[bool, typer.Option(help="Keep the source's test split out of the draw.")] = True,
    stable: Stable = False,
    **shared: Any,
) -> "rrcdata.Split":
    """Divide a dataset into parts of exact sizes, or into stable ones."""
    return rrcdata.split(
        source,
        destination,
        parts=",".join(parts) if parts else None,
        folds=folds,
        lists=lists or None,
        seed=seed,
        stratify=stratify,
        group=group,
        keep_related=keep_related,
        keep_test=keep_test,
        stable=stable,
        **shared,
    )


@o.command(written, o.SOURCES | o.WRITING)
def merge(
    sources: o.Sources,
    output: Annotated[str, o.option("--output", "DST", "Where to write.")],
    prefix: Annotated[bool, o.flag("--prefix", "Put each source's ids in a folder of its name.")] = False,
    name: Annotated[
        list[str] | None, o.option("--name", "NAMES", "One for each source. By default, they are those of the paths.")
    ] = None,
    **shared: Any,
) -> "rrcdata.Changed":
    """Join datasets, and record where each picture came from."""
    names = ",".join(name).split(",") if name else None
    return rrcdata.merge(sources, output, prefix=prefix, names=names, **shared)


def _filtered(result: "rrcdata.Filtered") -> Iterator[str]:
    yield from written(result)
    if result.leaks:
        yield f"Left out {plural(len(result.leaks), 'picture')} that another set has too:"
        shown = result.leaks[:LEAKS_SHOWN]
        rows = [(each.image, "identical to" if each.identical else "like", each.like) for each in shown]
        yield from columns(rows, "  ")
        if len(result.leaks) > len(shown):
            yield f"  and {len(result.leaks) - len(shown)} more, which --json lists"


@o.command(_filtered, CONDITIONS | OTHER_SETS | SAMPLING | o.SOURCE | o.WRITING)
def filter(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Filtered":
    """Keep the pictures and regions that meet conditions."""
    return rrcdata.filter(source, destination, **shared)


def _groups(result: "rrcdata.Duplicates") -> Iterator[str]:
    yield f"Groups of duplicates among {result.images} pictures: {len(result.groups)}"
    for group in result.groups:
        yield f"  {'identical' if group.identical else 'alike    '}  {'  '.join(group.pictures)}"


@o.command(_groups, o.SOURCES | o.STRICT)
def duplicates(
    sources: Annotated[list[str], o.argument("SRC...", "Folders or zips of pictures, or datasets.")],
    distance: Annotated[int, o.option("--distance", "BITS", "How far hashes may differ, from 0 to 11.")] = 6,
    across: Annotated[bool, o.flag("--across", "Only groups that span sources.")] = False,
    scheduler: Scheduler = None,
    **shared: Any,
) -> "rrcdata.Duplicates":
    """Find identical and near-identical pictures."""
    return rrcdata.duplicates(sources, distance=distance, across=across, scheduler=scheduler, **shared)


def _cropped(result: "rrcdata.Cropped") -> Iterator[str]:
    yield f"Wrote {result.crops} crops from {result.format} as {result.to_format} to {result.destination}."
    yield from columns(list(result.parts.items()), "  ")
    if skipped := [f"{count} {reason.replace('_', ' ')}" for reason, count in result.skipped.items() if count]:
        yield f"Skipped regions: {', '.join(skipped)}."
    if result.command:
        yield f"To train, with the trainer's repository in this folder: {result.command}"


@o.command(_cropped, o.SOURCE | o.WRITING)
def crop(
    source: o.Src,
    destination: o.Dst,
    style: Annotated[
        Literal["ic13", "ic15", "upright"] | None,
        typer.Option(help="As in those benchmarks, or rectified. Scenes need it, unless --trainer is given."),
    ] = None,
    trainer: Annotated[
        Literal["clovaai", "parseq", "mmocr", "doctr", "paddleocr"] | None,
        typer.Option(help="Write all that it needs: training and validation sets, characters and settings."),
    ] = None,
    parts: Annotated[
        list[str] | None, o.option("--parts", "NAME=SIZE,...", "Divide the pictures first: train=0.9,val=0.1.")
    ] = None,
    seed: o.Seed = 0,
    stable: Stable = False,
    margin: Annotated[int | None, o.option("--margin", "PIXELS", "On each side: 4 for ic13, else 0.")] = None,
    vertical: Annotated[
        Literal["rotate", "keep"], typer.Option(help="Turn tall upright crops on their side.")
    ] = "rotate",
    names: Annotated[
        Literal["numbered", "source"], typer.Option(help="word_K, or the picture's id and the position.")
    ] = "numbered",
    apply_exif: o.ApplyExif = False,
    scheduler: Scheduler = None,
    **shared: Any,
) -> "rrcdata.Cropped":
    """Cut out the words, with their labels and, if you wish, all else that a trainer needs."""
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


PLACING: o.Shared = {
    "min_similarity": Annotated[
        float | None, o.option("--min-similarity", "X", "1 minus the normalised edit distance; 0.6 by default.")
    ],
    "drop_unplaced": Annotated[bool, o.flag("--drop-unplaced", "Leave out the pictures with an unplaced keyword.")],
    "weak_format": Annotated[
        str | None, typer.Option("--weak-from", "--from", metavar="FORMAT", help="The weak labels' format.")
    ],
    "pred_format": Annotated[str | None, o.option("--pred-from", "FORMAT", "The predictions' format.")],
}


def _placed(result: "rrcdata.PseudoLabelled") -> Iterator[str]:
    yield f"Placed {result.placed} of {plural(result.keywords, 'keyword')} in {plural(result.images, 'picture')}."
    held = amount(result.written_images, result.written_regions)
    yield f"Wrote {held} as {result.to_format} to {result.destination}."


@o.command(_placed, PLACING | o.READING | o.WRITING)
def pseudo_label(
    weak: Annotated[str, o.argument("WEAK", "Keywords without places, such as LSVT's weak labels.")],
    predictions: o.Pred,
    destination: o.Dst,
    **shared: Any,
) -> "rrcdata.PseudoLabelled":
    """Give keywords the outlines that a model found for them."""
    return rrcdata.pseudo_label(weak, predictions, destination, **shared)
