"""Putting the demo's files into a folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Place, Result, refusal
from rrcdata.files.source import StrPath
from rrcdata.files.staging import staged
from rrcdata.tools.demo.competition import competition_files
from rrcdata.tools.demo.masks import mask_files
from rrcdata.tools.demo.signs import Files
from rrcdata.tools.demo.streets import street_files
from rrcdata.tools.demo.training_sets import training_set_files
from rrcdata.tools.demo.videos import video_files

# An earlier demo is known by this file, which is the same with any version of the libraries.
_MARK = "weak.json"


@dataclass(frozen=True, kw_only=True)
class Demo(Result):
    """What `demo()` drew.

    Attributes:
        files: The number of files.
        destination: The folder that holds them.

    Example:
        >>> rrcdata.demo("sandbox").destination
        'sandbox'
    """

    files: int
    destination: str


@public
def demo(destination: StrPath, *, force: bool = False) -> Demo:
    """Draw the small dataset that the manual's examples run on.

    It has pictures in `images`, their true labels in `gt`, and the predictions of two imaginary methods in `pred` and
    `pred_b`. Beside those are samples of word crops, masks, videos and weak labels.

    Args:
        destination: The folder to create.
        force: Draws an earlier demo in that folder again. No other files are ever replaced.

    Returns:
        A `Demo`.

    Example:
        >>> drawn = rrcdata.demo("playground")
        >>> rrcdata.read("playground/gt")
        <Dataset: 4 pictures, 19 regions, truth>
    """
    streets, truth = street_files()
    files = streets | competition_files(streets, truth) | training_set_files(streets, truth)
    files |= mask_files() | video_files()
    _spare_other_files(Path(destination), files)
    log = Log()
    with staged(destination, log, force=force) as out:
        for name, content in files.items():
            out.write(name, content)
    return Demo(findings=log.findings, files=len(files), destination=os.fspath(destination))


def _spare_other_files(folder: Path, files: Files) -> None:
    """Real datasets have the demo's names, such as gt/gt_img_1.txt, so even `force` replaces only an earlier demo."""
    mark = folder / _MARK
    if mark.is_file() and mark.read_text("utf-8", errors="replace") == files[_MARK]:
        return
    taken = [Place(str(folder / name)) for name in files if os.path.lexists(folder / name)]
    if taken:
        cause = "the demo would overwrite this file, and the folder holds no earlier demo"
        raise refusal("destination-exists", *taken, cause=cause, cure="Name a new folder.")
