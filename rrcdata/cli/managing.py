"""split, merge, filter, duplicates and crop."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import rrcdata
from rrcdata.cli import common as c
from rrcdata.cli.converting import written

if TYPE_CHECKING:
    from rrcdata.tools.crop.cropping import Cropped
    from rrcdata.tools.similarity import Duplicates

EachFrom = Annotated[list[str] | None, c.option("--from", "FORMAT", "Once for all sources, or once for each.")]
EachImages = Annotated[list[str] | None, c.option("--images", "DIR", "Once for all sources, or once for each.")]
Scheduler = Annotated[str | None, c.option("--scheduler", "ADDRESS", "Do the work on this Dask cluster.")]
Length = Annotated[int | None, typer.Option(min=0, metavar="N", help="Of the text, in characters.")]
Pixels = Annotated[float | None, typer.Option(metavar="PIXELS", help="Of the bounding box.")]


def split(
    source: c.Src,
    destination: Annotated[str, c.argument("DST_DIR", "The folder for the parts and their manifest.")],
    parts: Annotated[
        str | None, c.option("--parts", "NAME=SIZE,...", "Shares, counts or rest: train=0.8,val=0.2.")
    ] = None,
    folds: Annotated[int | None, c.option("--folds", "K", "Make K equal parts.")] = None,
    lists: Annotated[
        list[str] | None, c.option("--lists", "NAME=FILE,...", "Id lists, a folder of them, or a manifest.")
    ] = None,
    seed: c.Seed = 0,
    stratify: Annotated[
        Literal["script", "regions", "kind"] | None, typer.Option(help="Give each part the same mix.")
    ] = None,
    group: Annotated[str | None, c.option("--group", "REGEX", "Keep ids with the same match together.")] = None,
    keep_related: Annotated[
        bool, typer.Option(help="Keep crops of one picture, frames of one video and identical files together.")
    ] = True,
    keep_test: Annotated[bool, typer.Option(help="Keep the source's test split out of the draw.")] = True,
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
    """Divide a dataset into parts of exact sizes."""
    result = rrcdata.split(
        source,
        destination,
        parts=parts,
        folds=folds,
        lists=",".join(lists) if lists else None,
        seed=seed,
        stratify=stratify,
        group=group,
        keep_related=keep_related,
        keep_test=keep_test,
        from_format=from_format,
        to_format=to or "parquet",
        encoding=encoding,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(
        result,
        json,
        lambda r: [
            f"Split {c.amount(r.images, r.regions)} of {r.format} into {r.destination}:",
            *c.columns(list(r.parts.items()), "  "),
        ],
    )


def merge(
    sources: c.Sources,
    output: Annotated[str, c.option("--output", "DST", "Where to write.")],
    prefix: Annotated[bool, typer.Option("--prefix", help="Put each source's ids in a folder of its name.")] = False,
    from_format: EachFrom = None,
    to: c.To = None,
    images: EachImages = None,
    image_size: c.ImageSize = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Join datasets; colliding ids are refused or prefixed."""
    result = rrcdata.merge(
        sources,
        output,
        prefix=prefix,
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(result, json, written)


def filter(
    source: c.Src,
    destination: c.Dst,
    split: Annotated[list[str] | None, c.option("--split", "NAMES", "Keep the pictures of these splits.")] = None,
    ids: Annotated[str | None, c.option("--ids", "FILE", "Keep the listed pictures.")] = None,
    exclude_ids: Annotated[str | None, c.option("--exclude-ids", "FILE", "Leave the listed pictures out.")] = None,
    text: Annotated[str | None, c.option("--text", "REGEX", "Texts must contain a match; anchor it with ^$.")] = None,
    charset: c.Charset = None,
    min_length: Length = None,
    max_length: Length = None,
    script: Annotated[list[str] | None, c.option("--script", "NAMES", "Regions must have one of these.")] = None,
    min_width: Pixels = None,
    min_height: Pixels = None,
    max_width: Pixels = None,
    max_height: Pixels = None,
    min_confidence: Annotated[float | None, c.option("--min-confidence", "X", "Of a prediction.")] = None,
    failing: Annotated[
        Literal["drop", "dont-care"] | None,
        typer.Option(help="What becomes of regions that fail. By default, do-not-care in the truth of scenes."),
    ] = None,
    drop_dont_care: Annotated[bool, typer.Option("--drop-dont-care", help="Drop the source's do-not-care.")] = False,
    drop_empty: Annotated[bool, typer.Option("--drop-empty", help="Drop pictures left with nothing to read.")] = False,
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
    """Keep the pictures and regions that meet conditions."""
    result = rrcdata.filter(
        source,
        destination,
        split=split or (),
        ids=ids,
        exclude_ids=exclude_ids,
        text=text,
        charset=charset,
        min_length=min_length,
        max_length=max_length,
        script=script or (),
        min_width=min_width,
        min_height=min_height,
        max_width=max_width,
        max_height=max_height,
        min_confidence=min_confidence,
        failing=failing,
        drop_dont_care=drop_dont_care,
        drop_empty=drop_empty,
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(result, json, written)


def duplicates(
    sources: Annotated[list[str], c.argument("SRC...", "Folders or zips of pictures, or datasets.")],
    distance: Annotated[int, c.option("--distance", "BITS", "How far hashes may differ, from 0 to 11.")] = 6,
    across: Annotated[bool, typer.Option("--across", help="Only groups that span sources.")] = False,
    images: EachImages = None,
    from_format: EachFrom = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    scheduler: Scheduler = None,
    strict: c.Strict = False,
    json: c.Json = False,
) -> None:
    """Find identical and near-identical pictures."""
    result = rrcdata.duplicates(
        sources,
        distance=distance,
        across=across,
        images=images,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        strict=strict,
        scheduler=scheduler,
    )
    c.finish(result, json, _groups)


def _groups(result: "Duplicates") -> Iterator[str]:
    yield f"Groups of duplicates among {result.images} pictures: {len(result.groups)}"
    for group in result.groups:
        yield f"  {'identical' if group.identical else 'alike    '}  {'  '.join(group.pictures)}"


def crop(
    source: c.Src,
    destination: c.Dst,
    style: Annotated[Literal["ic13", "ic15", "upright"], typer.Option(help="As in those benchmarks, or rectified.")],
    images: c.Images = None,
    margin: Annotated[int | None, c.option("--margin", "PIXELS", "On each side: 4 for ic13, else 0.")] = None,
    vertical: Annotated[
        Literal["rotate", "keep"], typer.Option(help="Turn tall upright crops on their side.")
    ] = "rotate",
    names: Annotated[
        Literal["numbered", "source"], typer.Option(help="word_K, or the picture's id and the position.")
    ] = "numbered",
    apply_exif: c.ApplyExif = False,
    from_format: c.From = None,
    to: c.To = None,
    encoding: c.Encoding = None,
    scheduler: Scheduler = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Cut out the words, with their labels."""
    result = rrcdata.crop(
        source,
        destination,
        style=style,
        images=images,
        margin=margin,
        vertical=vertical,
        names=names,
        apply_exif=apply_exif,
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
        scheduler=scheduler,
    )
    c.finish(result, json, _cropped)


def _cropped(result: "Cropped") -> Iterator[str]:
    yield f"Wrote {result.crops} crops from {result.format} as {result.to_format} to {result.destination}."
    if skipped := [f"{count} {reason.replace('_', ' ')}" for reason, count in result.skipped.items() if count]:
        yield f"Skipped regions: {', '.join(skipped)}."
