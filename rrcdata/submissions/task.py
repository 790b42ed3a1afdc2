"""What a portal task provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.files.staging import Output

INT32 = 2**31 - 1


class KnownPicture(NamedTuple):
    id: str
    width: int  # 0 if the truth does not tell it
    height: int


Known = dict[str, KnownPicture]  # the truth's pictures, by their keys


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    summary: str
    example: str
    verified: str
    suffix: str  # of the file to upload
    key: Callable[[str], str]  # what stands for a picture's id in a submission; empty if nothing can
    check: Callable[[Path, Known | None, Any, Log], None]
    # Gets labels whose ids are keys. It returns the options for `check`, if the user's do not describe what it wrote.
    pack: Callable[[Labels, Output, Any], Options | None]
    options: type[Options] = Options
    of_masks: bool = False  # the truth's bitmaps tell the sizes that those must have
    track_texts: bool = True  # `pack` has a use for the .txt files of videos
    keeps_zeros: bool = True  # a number in a submission has the leading zeros that it has in the truth
    keyed: Callable[[Labels, Labels | None, Log], Labels] | None = None  # predictions and truth to labels for `pack`
    read: Callable[[Path, str | None, Log], Labels | None] | None = None  # for result files that are no format's
