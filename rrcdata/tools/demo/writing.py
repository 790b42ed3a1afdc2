"""Putting the demo's files into a folder."""

import os
from dataclasses import dataclass

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Result
from rrcdata.files.source import StrPath
from rrcdata.files.staging import staged
from rrcdata.tools.demo.competition import competition_files
from rrcdata.tools.demo.masks import mask_files
from rrcdata.tools.demo.streets import street_files
from rrcdata.tools.demo.training_sets import training_set_files
from rrcdata.tools.demo.videos import video_files


@dataclass(frozen=True, kw_only=True)
class Demo(Result):
    files: int
    destination: str


@public
def demo(destination: StrPath, *, force: bool = False) -> Demo:
    """Draw the small dataset that the manual's examples run on, into a new folder."""
    streets, truth = street_files()
    files = streets | competition_files(streets, truth) | training_set_files(streets, truth)
    files |= mask_files() | video_files()
    log = Log()
    with staged(destination, log, force=force) as out:
        for name, content in files.items():
            out.write(name, content)
    return Demo(findings=log.findings, files=len(files), destination=os.fspath(destination))
