"""The commands split, merge and duplicates."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import ROWS_SHOWN, read_and_written, series, series_of_files, the_rest, what_was_read
from rrcdata.core.findings import plural


def _split_lines(result: "rrcdata.Split") -> Iterator[str]:
    yield what_was_read(result)
    yield "Pictures in each part:"
    yield from columns(result.parts.items())
    files = sorted(result.files, key=lambda name: name == "manifest.json")  # the parts come first
    yield f"Wrote {series_of_files(files)} to {result.destination}."


_PARTS = "The parts and their sizes, as in train=0.8,val=0.2. A size is a share, a percentage, a count or `rest`."
_LISTS = "Make the parts that these lists of ids name. It also takes a folder of lists, or an earlier manifest.json."
_STRATIFY = "Give each part the same mix of scripts, of pictures with few and many regions, or of kinds of picture."
_GROUP = "Keep together the pictures whose ids give the same match of this regular expression."
_RELATED = "Keep together the crops of one picture, the frames of one video, and identical files."
_TEST = "If the source has a test split beside others, leave it the test split."


@o.command(_split_lines, o.SOURCE | o.writing("The default is parquet."))
def split(
    source: o.Src,
    destination: Annotated[str, o.argument("DST_DIR", "The folder for the parts.")],
    parts: Annotated[list[str] | None, o.option("--parts", "NAME=SIZE,...", _PARTS)] = None,
    folds: Annotated[int | None, o.option("--folds", "K", "Make K equal parts, for cross-validation.")] = None,
    lists: Annotated[list[str] | None, o.option("--lists", "NAME=FILE,...", _LISTS)] = None,
    seed: o.Seed = 0,
    stratify: Annotated[Literal["script", "regions", "kind"] | None, o.choice("--stratify", _STRATIFY)] = None,
    group: Annotated[str | None, o.option("--group", "REGEX", _GROUP)] = None,
    keep_related: Annotated[bool, o.flag("--keep-related/--no-keep-related", _RELATED)] = True,
    keep_test: Annotated[bool, o.flag("--keep-test/--no-keep-test", _TEST)] = True,
    stable: o.Stable = False,
    **shared: Any,
) -> "rrcdata.Split":
    """Divide a dataset into training, validation and test parts.

    Give one of --parts, --folds and --lists. Related pictures stay in one part, so that a model is not tested on what
    it has as good as seen. The folder also gets a manifest.json, which records where each picture went.

    Examples:
        # Hold out a quarter of the pictures.
        rrcdata split gt parts --parts train=0.75,val=0.25 --images images

        # Make two folds in COCO's format.
        rrcdata split gt folds --folds 2 --to coco --images images
    """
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


_PREFIX = "Put each source's name before its pictures' ids, as in shops/img_1."
_NAMES = "A name for each source, with commas. By default they are named after their paths."


@o.command(read_and_written, o.SOURCES | o.WRITING_A_COPY)
def merge(
    sources: o.Sources,
    output: Annotated[str, o.option("--output", "DST", "Where to write: a file, a folder or a .zip.")],
    prefix: Annotated[bool, o.flag("--prefix", _PREFIX)] = False,
    name: Annotated[list[str] | None, o.option("--name", "NAMES", _NAMES)] = None,
    **shared: Any,
) -> "rrcdata.Changed":
    """Join several datasets into one.

    The sources may have different formats, and the result records where each picture came from. Two pictures with the
    same id are refused, unless --prefix tells them apart. Give --images once for all sources, or once for each.

    Examples:
        # Join two datasets that both have an img_1.
        rrcdata merge sets/streets sets/shops --output merged.parquet --prefix
    """
    names = ",".join(name).split(",") if name else None
    return rrcdata.merge(sources, output, prefix=prefix, names=names, **shared)


def _duplicates_lines(result: "rrcdata.Duplicates") -> Iterator[str]:
    among = f"among {plural(result.images, 'picture')}"
    if not result.groups:
        yield f"Found no duplicates {among}."
        return
    yield f"Found {plural(len(result.groups), 'group')} of duplicates {among}:"
    shown = result.groups[:ROWS_SHOWN]
    yield from columns(("identical" if group.identical else "alike", series(group.pictures)) for group in shown)
    yield from the_rest(len(result.groups))


_DISTANCE = "How unlike two pictures may be, from 0 to 11. It counts the bits in which their fingerprints differ."


@o.command(_duplicates_lines, o.SOURCES | o.STRICT)
def duplicates(
    sources: Annotated[list[str], o.argument("SRC", "Folders or zips of pictures, or datasets.")],
    distance: Annotated[int, o.option("--distance", "BITS", _DISTANCE)] = 6,
    across: Annotated[bool, o.flag("--across", "Report only groups with pictures of more than one source.")] = False,
    scheduler: o.Scheduler = None,
    **shared: Any,
) -> "rrcdata.Duplicates":
    """Find identical and nearly identical pictures.

    It goes by the pixels, so it finds copies that were renamed, resized or saved again. A test picture that is also in
    the training data makes scores too high. Nothing is changed; `rrcdata filter --not-in` leaves such pictures out.

    Examples:
        # Look for pictures that two sets share.
        rrcdata duplicates sets/streets images --across
    """
    return rrcdata.duplicates(sources, distance=distance, across=across, scheduler=scheduler, **shared)
