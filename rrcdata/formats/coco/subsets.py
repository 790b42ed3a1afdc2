"""A CVAT project as COCO: annotations/instances_SUBSET.json, with the pictures in images/SUBSET/."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels
from rrcdata.core.splits import split_word
from rrcdata.files.source import Source
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.parsing.preview import FilePreview

_FILE_NAME = re.compile(r"instances_(.+)\.json", re.IGNORECASE)
_NO_SUBSET = "default"


class Subsets:
    """The subset that each file of a source stands for, if the source is such a project."""

    def __init__(self, request: ReadRequest[Any]) -> None:
        names = [] if request.source.is_file else request.source.select((".json",))
        named = {name: match[1] for name in names if (match := _FILE_NAME.fullmatch(base_name(name)))}
        # Other programs name their files alike, so CVAT's own attribute or its folders must show a project.
        has_folders = len(named) > 1 and all(_has_folder(request.source, subset) for subset in named.values())
        is_project = has_folders or any(b'"occluded"' in request.preview(name).json.data for name in named)
        self._names = named if is_project else {}
        # A picture's name is unique only within its subset.
        self._in_folders = len(self._names) > 1 and _share_pictures(map(request.preview, self._names))

    def applied(self, labels: Labels, file: FilePreview) -> Labels:
        subset = self._names.get(file.name)
        if subset and self._in_folders:
            labels = labels.within_folder(f"{subset}/")
        if subset is None or subset == _NO_SUBSET:
            return labels
        return labels.with_pictures(split=labels.pictures.split.or_else(split_word(subset) or subset))


def _has_folder(source: Source, subset: str) -> bool:
    return any(f"/images/{subset}/" in f"/{name}" for name in source.names)


def _share_pictures(files: Iterable[FilePreview]) -> bool:
    uses: Counter[tuple[str, str]] = Counter()
    for file in files:
        project = file.name.rpartition("/")[0]
        uses.update({(project, str(file.json.sample(raw).get("file_name"))) for raw in file.json.items("images")})
    return any(count > 1 for count in uses.values())
