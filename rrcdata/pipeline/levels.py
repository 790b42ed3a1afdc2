"""Keeping the regions of one level."""

from collections.abc import Iterable, Iterator

from rrcdata.core.arrays import Mask
from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place
from rrcdata.core.hierarchy import placed_by_contents
from rrcdata.core.labels import LEVELS, Labels, Level


def at_level(
    batches: Iterable[Labels], level: Level, log: Log, *, predictions: bool, required: bool
) -> Iterator[Labels]:
    """A region without a level counts as a word.

    Few result formats can state a level, so `predictions` are taken to be of the level that is asked for, in the
    pictures where the others do not show them to be words. If the level is `required`, a source whose regions are all
    of other levels is an error: a score, an entry or an export made of nothing would pass for a real one.
    """
    present: set[str] = set()
    sources: tuple[str, ...] = ()
    for batch in batches:
        sources = batch.sources[:1]
        levels = batch.regions.level
        if predictions:
            telling = levels.present & ((levels != "char") | (level == "char"))  # characters go with words or lines
            levels = levels.replaced(~levels.present & ~batch.in_pictures_with(telling), level)
        levels = levels.or_else("word")
        present.update(levels.distinct())
        others = levels != level
        batch.flag_regions(log, "other-levels", others)
        yield outlined(batch, ~others, log).keep_regions(~others)
    if present and level not in present:
        cure = f"Its levels are: {', '.join(name for name in LEVELS if name in present)}."
        cause = f"the source has no region of the level {level}"
        severity: Severity = "error" if required else "warning"
        log.add("nothing-left", *map(Place, sources), cause=cause, cure=cure, severity=severity)


def outlined(batch: Labels, kept: Mask, log: Log) -> Labels:
    """A line that only its words place would have no place without them."""
    bare = kept & placed_by_contents(batch)
    if not bare.any():
        return batch
    from rrcdata.geometry.enclosing import with_enclosing_outlines  # on use, since it loads Shapely

    cause = "it has no points, so it got the smallest rotated rectangle round its words"
    batch.flag_regions(log, "filled-in", bare, cause=cause, cure="", severity="info")
    return with_enclosing_outlines(batch, bare)
