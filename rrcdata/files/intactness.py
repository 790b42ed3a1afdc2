"""Whether a picture file is all there, at a fraction of the cost of decoding it."""

import os
from itertools import chain
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import Objects
from rrcdata.core.places import PictureFile, PictureFiles
from rrcdata.files.pictures import BadPicture, Header, Job, header_of, job_of, opened
from rrcdata.files.progress import progress
from rrcdata.files.stores import Folder, contents_of

_START_BYTES = 4096
_END_BYTES = 12
_JPEG = b"\xff\xd8\xff"
_JPEG_END = b"\xff\xd9"
_PNG = b"\x89PNG"
_PNG_END = b"IEND\xaeB`\x82"


def faults_of(places: PictureFiles) -> Objects:
    """What is wrong with each picture; None for one that is sound, or not at hand."""
    files = places.in_stores([store for store in places.stores if isinstance(store, Folder)])
    others = places.present & ~files
    jobs = chain(map(job_of, places[files]), contents_of(places[others]))
    rows = np.concatenate([np.flatnonzero(files), np.flatnonzero(others)])
    faults = np.full(len(places), None, object)
    faults[rows] = list(progress(map(_fault_of, jobs), len(rows), "checking"))
    return faults


def _fault_of(job: Job) -> str | None:
    try:
        _check_whole(job, *_both_ends(job))
    except FileNotFoundError:  # a dataset in memory may outlive its pictures
        return "the file is gone"
    except BadPicture as error:
        return str(error)
    return None


def decoding_fault(job: Job) -> str | None:
    """Why a picture does not decode, if so. This finds damage in the middle too, and costs much more."""
    try:
        _decode_roughly(job)
    except BadPicture as error:
        return str(error)
    return None


def without_padding(job: Job) -> Job:
    """A download that stopped leaves zeros, which a JPEG would decode as noise. Without them, it is cut short."""
    try:
        start, end = _both_ends(job)
    except OSError as error:
        raise BadPicture(str(error)) from None
    if start.startswith(_JPEG) and not any(end):
        return (job if isinstance(job, bytes) else Path(job).read_bytes()).rstrip(b"\0")
    return job


def sound_header(picture: PictureFile) -> Header:
    """The header of a picture that is all there. Any other raises BadPicture."""
    job = job_of(picture)
    start, end = _both_ends(job)
    _check_whole(job, start, end)
    return header_of(job, start)


def _check_whole(job: Job, start: bytes, end: bytes) -> None:
    """Only a file that does not end as its kind does is decoded. Cameras may put more after a sound picture."""
    if not start:
        raise BadPicture("the file is empty")
    if (start.startswith(_JPEG) and end.endswith(_JPEG_END)) or (start.startswith(_PNG) and end.endswith(_PNG_END)):
        return
    _decode_roughly(job)


def _decode_roughly(job: Job) -> None:
    with opened(without_padding(job)) as image:
        image.draft("L", (64, 64))
        image.load()


def _both_ends(job: Job) -> tuple[bytes, bytes]:
    if isinstance(job, bytes):
        return job[:_START_BYTES], job[-_END_BYTES:]
    with open(job, "rb", buffering=0) as file:
        start = file.read(_START_BYTES)
        file.seek(-min(len(start), _END_BYTES), os.SEEK_END)
        return start, file.read(_END_BYTES)
