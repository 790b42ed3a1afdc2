"""What differs between some labels and a release, and how that is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, Place, plural
from rrcdata.core.labels import Labels
from rrcdata.releases.status import ReleaseStatus

_SAMPLE = 0.1  # nobody takes less than this share of a test set for all of it


@dataclass(frozen=True, kw_only=True)
class Differences:
    """The masks are over the pictures of the user's labels."""

    name: str
    title: str
    pictures: int  # in the release
    belonging: Mask  # pictures of the release, changed or not
    agreeing: int  # how many of those have its boxes, or for crops its texts
    missing: Sequence[str]  # empty where the release's names are not known
    changes: dict[str, Mask] = field(default_factory=dict)  # by what happened to them
    unplaced: str = ""  # a change of which the picture is not known
    renamed: bool = False
    remarks: tuple[str, ...] = ()

    @property
    def present(self) -> int:
        """How many pictures of the release the labels have."""
        return int(self.belonging.sum())

    @property
    def fills_the_labels(self) -> bool:
        """Whether the labels are this release, rather than holding it among other pictures.

        Under other names a changed picture looks like an added one, so there may be only a few of those.
        """
        return self.present > (0.9 if self.renamed else 0.5) * len(self.belonging)

    def status(self) -> ReleaseStatus:
        counts = {what: int(mask.sum()) for what, mask in self.changes.items()}
        changes = [f"{what} in {plural(count, 'picture')}" for what, count in counts.items() if count]
        if self.unplaced:
            changes.append(self.unplaced)
        if added := len(self.belonging) - self.present:
            changes.append(f"{plural(added, 'other picture')} added")
        extent = [f"{self.present} of {self.pictures} pictures"] if self.present < self.pictures else []
        notes = [*self.remarks, "under other names"] if self.renamed else self.remarks
        remarks = f" ({'; '.join(notes)})" if notes else ""
        if changes:
            return ReleaseStatus(self.name, "changed", f"{self.title}, changed: {', '.join(changes + extent)}{remarks}")
        if extent:
            return ReleaseStatus(self.name, "part", f"{self.title}, part: {extent[0]}{remarks}")
        return ReleaseStatus(self.name, "whole", f"{self.title}, whole{remarks}")

    def report(self, labels: Labels, log: Log) -> None:
        """Name the pictures that are missing, changed or added."""
        if self.present < self.pictures:
            self._report_missing(log, crops=labels.pictures.kind[0] == "word")
        for what, mask in self.changes.items():
            labels.flag_pictures(log, "changed-release", mask, cause=f"{what}, compared with {self.title}")
        if self.unplaced:
            log.add("changed-release", cause=f"{self.unplaced}, compared with {self.title}")
        cure = "If they were not added on purpose, leave them out: a score with them is not the published kind."
        labels.flag_pictures(log, "changed-release", ~self.belonging, cause=f"not in {self.title}", cure=cure)

    def _report_missing(self, log: Log, *, crops: bool) -> None:
        # People split training sets, and papers score subsets of the crops, so those parts are no fault.
        wording: dict[str, Any] = {"cause": f"in {self.title}, and missing here"}
        if not self.name.endswith("-test"):
            wording |= {"severity": "info", "cure": "If you meant to have all of it, download the set again."}
        elif crops or self.present < _SAMPLE * self.pictures:
            wording |= {"severity": "info"}
        places = (Place(image=name) for name in self.missing)
        log.add("partial-release", further=places, count=self.pictures - self.present, **wording)


def unpaired(names: Sequence[str], partners: Ints) -> list[str]:
    """The names whose position is not among the partners."""
    taken = set(partners.tolist())
    return [name for index, name in enumerate(names) if index not in taken]
