"""A CVAT project as COCO: annotations/instances_SUBSET.json, with the pictures in images/SUBSET/."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels
from rrcdata.core.splits import split_word
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.parsing.preview import FilePreview

_FILE_NAME = re.compile(r"instances_(.+)\.json", re.IGNORECASE)
_NO_SUBSET = "default"


class Subsets:
    """Of the files of one source."""

    def __init__(self, request: ReadRequest[Any]) -> None:
        names = [] if request.source.is_file else request.source.select((".json",))
        subsets = {name: _subset_of(request.preview(name)) for name in names}
        self._names = {name: subset for name, subset in subsets.items() if subset}
        # A picture's name is unique only within its subset.
        self._in_folders = len(self._names) > 1 and _share_pictures(map(request.preview, self._names))

    def applied(self, labels: Labels, file: FilePreview) -> Labels:
        subset = self._names.get(file.name)
        if subset and self._in_folders:
            labels = labels.within_folder(f"{subset}/")
        if subset is None or subset == _NO_SUBSET:
            return labels
        return labels.with_pictures(split=labels.pictures.split.or_else(split_word(subset) or subset))


def _subset_of(file: FilePreview) -> str | None:
    """Other programs name their files alike, so CVAT's own attribute or its folder must show that it is a subset."""
    match = _FILE_NAME.fullmatch(base_name(file.name))
    if match is None:
        return None
    folder = f"/images/{match[1]}/"
    is_subset = b'"occluded"' in file.json.data or any(folder in f"/{name}" for name in file.source.names)
    return match[1] if is_subset else None


def _share_pictures(files: Iterable[FilePreview]) -> bool:
    uses: Counter[tuple[str, str]] = Counter()
    for file in files:
        project = file.name.rpartition("/")[0]
        uses.update({(project, str(file.json.sample(raw).get("file_name"))) for raw in file.json.items("images")})
    return any(count > 1 for count in uses.values())
