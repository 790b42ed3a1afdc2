"""The pictures in the folders that a label file remembers."""

import os
import re

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, RrcdataError
from rrcdata.core.ids import is_picture
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile, PictureFiles, Store
from rrcdata.files.archive import escapes
from rrcdata.files.disk import read_file

# How the files of JPEG, PNG, GIF, BMP, TIFF, WebP, PPM and JPEG 2000 begin.
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|BM....\0\0|II[*+]\0|MM\0[*+]|RIFF....WEBP|P[1-6]\s|\0\0\0\x0cjP|\xff\x4f\xff\x51",
    re.DOTALL,
)


def with_remembered_places(labels: Labels, log: Log) -> Labels:
    """A label file can name any folder on the machine, so nothing but pictures is taken from there."""
    remembered = labels.pictures.remembered
    if not remembered.stores:
        return labels
    checked = PictureFiles.of(file if file and _holds_picture(file) else None for file in remembered)
    for store in remembered.stores:
        _report_folder(store, remembered.in_stores([store]), checked.present, log)
    files = [known or file for known, file in zip(labels.pictures.picture, checked, strict=True)]
    return labels.with_pictures(picture=files, remembered=None)


def _holds_picture(file: PictureFile) -> bool:
    if escapes(file.name.replace("\\", "/")) or not is_picture(file.name):
        return False
    try:
        if file.path is None:
            return _PICTURE_START.match(file.read()) is not None
        return os.path.isfile(file.path) and _PICTURE_START.match(read_file(file.path, 16)) is not None
    except (OSError, KeyError, RrcdataError):
        return False


def _report_folder(store: Store, remembered: Mask, found: Mask, log: Log) -> None:
    if used := np.count_nonzero(remembered & found):
        log.add("picture-folder", cause=f"taken from {store.shown}, which the label file remembers", count=int(used))
    if absent := np.count_nonzero(remembered & ~found):
        cause = f"not found in {store.shown}, which the label file remembers"
        cure = "If they have moved, name their folder with --images."
        severity: Severity = "warning" if store.is_gone() else "info"  # the folder may never have had them all
        log.add("picture-folder", cause=cause, cure=cure, count=int(absent), severity=severity)
