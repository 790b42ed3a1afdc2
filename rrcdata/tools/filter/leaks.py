"""Finding the pictures of a source that other sets have too. The source goes by in batches, and is never held."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, Place, unless_skipped
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.frames import flag_files
from rrcdata.files.locating import with_places
from rrcdata.files.pictures import job_of
from rrcdata.files.spool import Spool
from rrcdata.files.workers import executor_for, spread
from rrcdata.tools.filter.comparability import refuse_namesakes, refuse_other_kinds
from rrcdata.tools.filter.matching import NONE, Matcher, Prints, packed
from rrcdata.tools.filter.other_sets import OtherSet
from rrcdata.tools.fingerprints import Fingerprint, fingerprint

Outcome = Fingerprint | str  # or what is wrong with the picture
_UNCHECKED = "so a leak cannot be ruled out"


@dataclass(frozen=True, slots=True)
class Leak:
    """A picture that `filter()` left out because another set has it too.

    Attributes:
        image: The picture's id in the source.
        like: The picture of the other set that it is most like.
        identical: Whether the two files are the same, byte for byte.

    Example:
        >>> (leak,) = rrcdata.filter("gt", images="images", not_in="images/img_2.jpg").leaks
        >>> leak.image, leak.identical
        ('img_2', True)
    """

    image: str
    like: str
    identical: bool


@dataclass(frozen=True)
class LeakSearch:
    others: list[OtherSet]
    distance: int
    skip_invalid: bool
    executor: Executor | None
    scheduler: str | None

    def run(self, source: Spool, wanted: Mask, log: Log) -> tuple[Mask, list[Leak]]:
        """Which of the wanted pictures must go, as leaks or because they were skipped; and the leaks."""
        for other in self.others:
            log.extend(other.findings)
        gone = wanted.copy()
        if not wanted.any():
            return gone, []
        located, found = self._located(source, wanted, log)
        compared = Spool(map(Labels.keep_pictures, located, source.per_batch(wanted & found)))
        for other in self.others:
            refuse_namesakes(located, other, log)
            refuse_other_kinds(compared, other)
        with executor_for(self.executor, self.scheduler) as pool:
            gone[wanted & found], leaks = self._compared(compared, pool, log)
        log.check()
        return gone, leaks

    def _located(self, source: Spool, wanted: Mask, log: Log) -> tuple[Spool, Mask]:
        """With the places of its pictures, and whether each was found."""
        remarks = Log()  # writing looks for the pictures again, and would count these twice
        located = source.map(partial(with_places, log=remarks))
        found = np.concatenate([batch.pictures.picture.present for batch in located])
        if found[wanted].all():
            return located, found
        cause = f"no picture file was found, {_UNCHECKED}"
        if found[wanted].any():
            wording = unless_skipped(self.skip_invalid, "missing-picture", cause)
        else:
            cure = "Name the source's pictures with --images. To drop pictures by their names alone, use --exclude-ids."
            wording = {"cause": cause, "cure": cure}
        for batch, missing in zip(located, source.per_batch(wanted & ~found), strict=True):
            batch.flag_pictures(log, "missing-picture", missing, **wording)
        if log.failed:
            log.extend(remarks.findings)
            log.check()
        return located, found

    def _compared(self, source: Spool, pool: Executor | None, log: Log) -> tuple[Mask, list[Leak]]:
        known = [picture for other in self.others for picture in other.pictures]
        matcher = Matcher(_known_prints(known, pool, log), self.distance)
        files = (file for batch in source for file in batch.pictures.picture)
        outcomes = _hashed(files, source.profile.pictures, pool)
        gone = []
        leaks: list[Leak] = []
        for batch in source:
            own = list(islice(outcomes, len(batch.pictures)))
            damaged = self._flag_damaged(batch, own, log)
            matches, identical = matcher.matches(packed(each for each in own if not isinstance(each, str)))
            leaked = matches != NONE
            leaking = batch.keep_pictures(~damaged).keep_pictures(leaked)
            likes = [known[match][0] for match in matches[leaked].tolist()]
            leaks += map(Leak, leaking.pictures.id, likes, identical[leaked].tolist())
            _flag_leaks(leaking, likes, log)
            dropped = damaged.copy()
            dropped[~damaged] = leaked
            gone.append(dropped)
        if not leaks:
            log.add("no-leak", cause=f"no picture is like any of the {len(known)} in the sets that --not-in names")
        return np.concatenate(gone), leaks

    def _flag_damaged(self, batch: Labels, outcomes: list[Outcome], log: Log) -> Mask:
        damaged = np.array([isinstance(each, str) for each in outcomes], bool)
        wording = unless_skipped(self.skip_invalid, "corrupt-picture", f"the file cannot be decoded, {_UNCHECKED}")
        flag_files(batch, log, "corrupt-picture", damaged, lambda row: str(outcomes[row]), **wording)
        return damaged


def _hashed(files: Iterable[PictureFile], count: int, pool: Executor | None) -> Iterator[Outcome]:
    return iter(spread(fingerprint, map(job_of, files), count, "hashing", pool))


def _known_prints(pictures: list[tuple[str, PictureFile]], pool: Executor | None, log: Log) -> Prints:
    """Refuses unless all of them decode."""

    def decoded() -> Iterator[Fingerprint]:
        outcomes = _hashed((file for _, file in pictures), len(pictures), pool)
        for (where, _), outcome in zip(pictures, outcomes, strict=True):
            if isinstance(outcome, str):
                cause = f"in a set that --not-in names, and cannot be decoded, {_UNCHECKED}"
                log.add(
                    "corrupt-picture", Place(where, detail=outcome), cause=cause, cure="Replace or remove the file."
                )
            else:
                yield outcome

    prints = packed(decoded())
    log.check()
    return prints


def _flag_leaks(leaking: Labels, likes: list[str], log: Log) -> None:
    leaking.flag_pictures(log, "leaked", np.ones(len(likes), bool), lambda row: f"like {likes[row]}")
