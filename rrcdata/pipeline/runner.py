"""The one way in which an operation runs: read its sources, apply it and, if there is a destination, write.

An operation is a function from datasets to a dataset. It knows nothing of files or formats.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Any, NamedTuple, TypeVar

from rrcdata.core.findings import Finding, Log, gathering_faults, misuse, refusal, with_flag
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.splits import mixes_purposes
from rrcdata.files.locating import places_of
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import EVERYTHING, Holds
from rrcdata.formats.registry import suffixes_by_format
from rrcdata.pipeline.dataset import wrap_batches
from rrcdata.pipeline.gathering import with_given_pictures
from rrcdata.pipeline.options import Destination, ReadOptions
from rrcdata.pipeline.reading import SKIPPABLE, labelled_batches
from rrcdata.pipeline.results import Changed, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import save

Kind = TypeVar("Kind", bound=Changed)


@dataclass(frozen=True)
class Job:
    """What an operation gets."""

    batches: list[Spool]  # of each source
    holds: Holds  # what can be stored of its result
    log: Log

    @cached_property
    def sources(self) -> list[Labels]:
        """For an operation that needs all of each in memory."""
        return [source.whole() for source in self.batches]


@dataclass(frozen=True)
class Outcome:
    labels: Labels
    details: dict[str, Any] = field(default_factory=dict)  # the fields that its kind of result adds to `Changed`


class BatchOutcome(NamedTuple):
    batches: Spool
    details: dict[str, Any]


Operation = Callable[[Job], Outcome | BatchOutcome]


def run(
    kind: type[Kind],
    operation: Operation,
    sources: Sequence[tuple[Input, ReadOptions]],
    destination: Destination,
    *,
    joins: bool = False,
    protected: Iterable[object] = (),
    aids: tuple[Profile, ...] = (),
) -> Kind:
    """`joins` says that the result is the sum of its sources. Of `protected`, the paths are inputs that must stay.

    `aids` are of datasets that the operation reads by itself, and that the result must not be mixed into.
    """
    _check_destination(destination)
    log = Log()
    loaded = [labelled_batches(source, options, log) for source, options in sources]
    skipped = _skipped(log)
    options = sources[0][1]
    if joins:
        folders = (folder for _, own_options in sources for folder in own_options.images)
        options = replace(options, images=tuple(dict.fromkeys(folders)))
    target = None if destination.path is None else _target(destination, loaded)
    _refuse_mixed_roles(loaded, target)
    holds = target.holds(reduce(add, (batches.profile for batches in loaded))) if target else EVERYTHING

    outcome = operation(Job(loaded, holds, log))
    result = Spool([outcome.labels]) if isinstance(outcome, Outcome) else outcome.batches
    delivery = _Delivery(target, options, log, skipped, destination.strict, aids, protected)
    return delivery.result(kind, result, outcome.details, source=result if joins else loaded[0])


def run_with_aids(
    kind: type[Kind],
    operation: Callable[[list[Spool], Log], BatchOutcome],
    sources: Mapping[str, tuple[Input, ReadOptions]],
    destination: Destination,
) -> Kind:
    """Like `run`, for an operation that makes scenes of its first source with the aid of others.

    The sources come by the flag that names the format of each.
    """
    _check_destination(destination)
    log = Log()
    loaded = _load_each(sources, log)
    skipped = _skipped(log)
    source = loaded[0]
    options = next(iter(sources.values()))[1]
    target = None if destination.path is None else Target.of(destination, _format_for_scenes(source))

    result, details = operation(loaded, log)
    aids = tuple(aid.profile for aid in loaded[1:])
    return _Delivery(target, options, log, skipped, destination.strict, aids).result(kind, result, details, source)


def _check_destination(destination: Destination) -> None:
    if destination.path is None and destination.format:
        raise misuse("a format to write is named, but no destination", "Name one, or leave the format out.")


def _skipped(log: Log) -> list[Finding]:
    """What the next call must know too."""
    return [finding for finding in log.findings if finding.code in SKIPPABLE]


def _load_each(sources: Mapping[str, tuple[Input, ReadOptions]], log: Log) -> list[Spool]:
    """The faults of all are reported together."""
    loaded = []
    for flag, (source, options) in sources.items():
        reading = Log()
        with gathering_faults(log, flag):
            loaded.append(labelled_batches(source, options, reading))
            log.extend(with_flag(reading.findings, flag))
    log.check()
    return loaded


def _format_for_scenes(source: Spool) -> str | None:
    """A list of words has no place for outlines."""
    return None if "word" in source.profile.kinds else _shared_format([source])


@dataclass(frozen=True)
class _Delivery:
    """The end of every run: the outcome is written if there is a target, and handed to the caller."""

    target: Target | None
    options: ReadOptions
    log: Log
    skipped: list[Finding]
    strict: bool
    aids: tuple[Profile, ...]
    protected: Iterable[object] = ()

    def result(self, kind: type[Kind], batches: Spool, details: dict[str, Any], source: Spool) -> Kind:
        if self.target:
            paths = [os.fspath(path) for path in self.protected if isinstance(path, str | os.PathLike)]
            written = save(batches, self.target, self.options, self.log, source=source, aids=self.aids, protected=paths)
            return kind(**vars(written), dataset=wrap_batches(batches, self.skipped), **details)
        batches = with_given_pictures(batches, self.options, self.log)
        self.log.check(strict=self.strict)
        return kind(
            findings=self.log.findings,
            **counts(source.profile),
            destination=None,
            to_format=None,
            written_images=batches.profile.pictures,
            written_regions=batches.profile.regions,
            dataset=wrap_batches(batches, self.skipped),
            **details,
        )


def _target(destination: Destination, sources: list[Spool]) -> Target:
    """Unless the user names a format, a changed copy has its sources'."""
    target = Target.of(destination, _shared_format(sources))
    target = replace(target, carries_pictures=all(_is_copied_whole(source, target) for source in sources))
    if destination.format is None and all(_would_lose_its_names(source, target) for source in sources):
        target = target.with_options(role="truth")
    if any(mixes_purposes(source.profile.splits) for source in sources):
        return target
    return target.with_options(splits="pool")  # to name each split as a source is to ask for that


def _would_lose_its_names(source: Spool, target: Target) -> bool:
    """Predictions in a whole COCO dataset stay one, since a result list would only number their pictures."""
    profile = source.profile
    if profile.role == "truth" or target.options.role or target.options.files:
        return False
    as_dataset = target.with_options(role="truth").holds(profile)
    if target.holds(profile).file_name != "no" or as_dataset.file_name == "no":
        return False
    return not all(batch.pictures.file_name.all_null for batch in source)


def _is_copied_whole(source: Spool, target: Target) -> bool:
    """The copy of a folder with pictures is such a folder too, unless the destination is named like a file."""
    if source.profile.format != target.format.name or target.path.suffix or not target.fits_one_file:
        return False
    if target.holds(source.profile).pictures != "optional" or target.options.pictures == "none":
        return False
    folders = (os.path.isdir(path) or path.lower().endswith(".zip") for path in next(iter(source)).sources)
    return all(folders) and all(places_of(batch).present.all() for batch in source)


def _shared_format(sources: list[Spool]) -> str | None:
    """With the options that they were read with, so that the copy reads as they do."""
    formats = {source.profile.format for source in sources}
    if len(formats) > 1 or not formats <= suffixes_by_format().keys():
        return None
    named = {next(iter(source)).named_as for source in sources}
    return (named.pop() if len(named) == 1 else None) or formats.pop()


def _refuse_mixed_roles(sources: list[Spool], target: Target | None) -> None:
    if len({source.profile.role for source in sources}) == 1 or (target and target.options.role):
        return
    if target is None:
        raise refusal("mixed-roles", cure='Give them one role, as in Dataset(results, role="truth").')
    raise refusal("mixed-roles", cure=f"Say which the whole is: --to {target.format.name}:role=truth, or role=results.")
