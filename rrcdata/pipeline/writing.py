"""Writing batches in any format."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Pictures
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output, origins, staged
from rrcdata.pipeline.crop_sources import write_sources
from rrcdata.pipeline.gathering import crops_go_beside, gather
from rrcdata.pipeline.losses import adapt_batches
from rrcdata.pipeline.neighbours import clear_of_other_lists, refuse_inside_source
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.replacing import replace_old_result
from rrcdata.pipeline.results import Written, counts
from rrcdata.pipeline.source_notes import with_source_notes
from rrcdata.pipeline.target import Parts, Target


def save(
    batches: Spool,
    target: Target,
    options: ReadOptions,
    log: Log,
    *,
    source: Spool | None = None,
    aids: tuple[Profile, ...] = (),
    protected: Iterable[str] = (),
) -> Written:
    """`source` is what the batches were made from. Further datasets, `aids`, and files, `protected`, must stay too."""
    source = source or batches
    target = target.for_batches(batches)
    gathered = gather(_without_new_levels(batches, source.profile, target), target, options, log)
    parts = fit_parts(target.parts(clear_of_other_lists(gathered, target)), target, log)
    log.check(strict=target.destination.strict)
    inputs = chain(origins(source), origins(gathered), protected, *(aid.paths for aid in aids))
    with staged_for(target, log, inputs) as out:
        write_parts(out, parts, target, Provenance(source, options.images, aids=aids))
    return Written(
        findings=log.findings,
        **counts(source.profile),
        destination=target.shown,
        to_format=target.format.name,
        written_images=sum(part.profile.pictures for part in parts.values()),
        written_regions=sum(part.profile.regions for part in parts.values()),
        beside=out.beside(),
    )


def _without_new_levels(batches: Spool, source: Profile, target: Target) -> Spool:
    """A level that only the operation gave to the regions is no loss where the format cannot state it."""
    levels = set(batches.profile.levels)
    if not levels or not levels.isdisjoint([*source.levels, *target.holds(batches.profile).levels]):
        return batches
    return batches.map(lambda labels: labels.with_regions(level=None))


def staged_for(target: Target, log: Log, sources: Iterable[str]) -> AbstractContextManager[Output]:
    destination = target.destination
    return staged(
        target.shown,
        log,
        single_file=target.single_file,
        force=destination.force,
        strict=destination.strict,
        sources=chain(sources, target.options.files),
    )


def fit_parts(parts: Parts, target: Target, log: Log) -> Parts:
    """Fit each part to what the format holds. A part's name says its split, so that is not lost."""
    losses = Log()
    fitted = {name: _fitted(part, target, losses) for name, part in parts.items()}
    log.extend(finding for finding in losses.findings if finding.code != "lost-split" or "" in parts)
    # A part of which the format holds nothing would be a label file that no loader takes.
    filled = {name: part for name, part in fitted.items() if part.profile.pictures or not parts[name].profile.pictures}
    return filled or fitted


def _fitted(part: Spool, target: Target, log: Log) -> Spool:
    fitted = adapt_batches(part, target.holds(part.profile), target.format.name, log)
    role = target.options.role
    return fitted if role in (None, part.profile.role) else fitted.map(lambda labels: replace(labels, role=role))


def write_parts(out: Output, parts: Parts, target: Target, provenance: Provenance) -> None:
    """Write the fitted parts, and make sure that the destination will hold them and no rest of an older result."""
    format = target.format
    out = replace(out, parts=tuple(parts.values()))
    main = out.main or format.file or ""
    if target.layout == "whole":
        _write_into(replace(out, main=main, renames=out.single_file and not format.file), parts[""], target)
    elif target.layout == "folders" and format.splits_in_folders:
        _write_into(replace(out, main=main), Spool(chain.from_iterable(parts.values())), target)
    elif target.layout == "folders":
        for name, part in parts.items():
            _write_into(replace(out, main=main, folder=f"{name}/"), part, target)
    else:
        for name, part in parts.items():
            _write_into(replace(out, main=name + format.suffixes[0], single_file=True), part, target)
    for profile in (provenance.source.profile, *provenance.aids):
        refuse_inside_source(out, target, profile)
    replace_old_result(out, target, parts, provenance)


def _write_into(out: Output, batches: Spool, target: Target) -> None:
    format = target.format
    assert format.write, "a Target is never read-only"
    if any(batches.profile.sources):
        batches = batches.map(partial(with_source_notes, holds=target.holds(batches.profile)))
    try:
        format.write(batches.shown_as("writing"), out, target.options)
    except (TypeError, KeyError, AttributeError, ValueError) as error:
        # `extra` is free JSON, which anyone may have edited; without any, this is a fault of ours.
        if isinstance(error, UnicodeError) or not batches.profile.extras:
            raise
        cause = f"`extra` holds a value that {format.name} cannot write back"
        raise refusal("bad-record", Place(detail=repr(error)), cause=cause, cure="Correct or clear it.") from error
    if format.lossless:
        return
    if crops_go_beside(target, batches.profile):
        _write_beside(batches, out, lambda pictures: pictures.picture.present)
    elif batches.profile.embedded and target.holds(batches.profile).pictures == "no":
        _write_beside(batches, out, lambda pictures: pictures.embedded)
    write_sources(batches, out, by_split=format.splits_in_folders and not out.single_file)


def _write_beside(batches: Spool, out: Output, choose: Callable[[Pictures], Mask]) -> None:
    """The format has no place for pictures, and these would be lost."""
    for batch in batches:
        chosen = batch.pictures[np.flatnonzero(choose(batch.pictures))]
        for name, picture in zip(chosen.names(), chosen.picture, strict=True):
            out.picture(relative_name(name), picture)
