"""MMOCR's `metainfo`, whose `category` lists the classes that `bbox_label` refers to."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from rrcdata.core.findings import Log
from rrcdata.core.headers import FileHeaders, Header, joined
from rrcdata.core.labels import Labels
from rrcdata.core.numbered_lists import Entry, NumberedList, by_name, entries_in

NAME = "mmocr"
DATASETS = {"textdet": "TextDetDataset", "textspotting": "TextSpottingDataset", "textrecog": "TextRecogDataset"}
_TEXT_ONLY = [{"id": 0, "name": "text"}]
_USUAL: dict[str, list[Any]] = {
    "task_name": [*DATASETS],
    "dataset_type": [*DATASETS.values()],
    "category": [_TEXT_ONLY],
}


def unusual(metainfo: Header) -> Header:
    """Without what an export would write anyway."""
    return {key: value for key, value in metainfo.items() if value not in _USUAL.get(key, [])}


class Classes:
    """One list for all the files that are written together, so that the classes are numbered alike in each."""

    def __init__(self, parts: Sequence[Iterable[Labels]]) -> None:
        self._headers = FileHeaders(NAME, chain(*parts))
        self._list = NumberedList(by_name)
        sources: dict[str | None, Header] = dict(self._headers.by_digest.items())
        if not sources or not self._headers.on_all:
            sources[None] = {}
        self._numbers: dict[tuple[str | None, Any], Any] = {}
        for digest, header in sources.items():
            listed = entries_in(header.get("metainfo", {}), "category") or _TEXT_ONLY
            self._list.add(listed)
            self._numbers |= {(digest, entry.get("id")): self._list.number(entry) for entry in listed}

    @property
    def listed(self) -> list[Entry]:
        return self._list.entries

    def numbers(self, labels: Labels, own: Iterable[Any]) -> list[Any]:
        """Each region's `bbox_label`, from the one that it had in its source."""
        digests = self._headers.digests(labels.pictures)[labels.owner]
        return [self._numbers.get((digest, number), number) for digest, number in zip(digests, own, strict=True)]


def header_of(batches: Iterable[Labels], task: str, classes: Classes, log: Log, *, task_is_named: bool) -> Header:
    """All of the file but its `data_list`."""
    headers = FileHeaders(NAME, batches)
    own = [header.get("metainfo", {}) for header in headers.by_digest.values()]
    of_task = {"dataset_type": DATASETS[task], "task_name": task}
    metainfo = of_task | joined(own, leaving=["category", *(of_task if task_is_named else ())])
    if task != "textrecog" or classes.listed != _TEXT_ONLY:
        metainfo["category"] = classes.listed
    return {"metainfo": metainfo} | headers.joined(log, leaving=["metainfo"])
