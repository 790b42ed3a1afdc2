"""Whether a picture file is all there, at a fraction of the cost of decoding it."""

import os
from pathlib import Path

from rrcdata.core.arrays import Objects, objects
from rrcdata.core.places import PictureFile, PictureFiles
from rrcdata.files.pictures import BadPicture, Header, Job, header_of, job_of, opened
from rrcdata.files.progress import progress

_START_BYTES = 4096
_END_BYTES = 12
_JPEG = b"\xff\xd8\xff"
# How a JPEG and a PNG begin, and how they end.
_ENDS = {_JPEG: b"\xff\xd9", b"\x89PNG": b"IEND\xaeB`\x82"}


def faults_of(places: PictureFiles) -> Objects:
    """What is wrong with each picture; None for one that is sound, or not at hand."""
    return objects([file and _fault_of(file) for file in progress(places, len(places), "checking")])


def _fault_of(picture: PictureFile) -> str | None:
    job = job_of(picture)
    try:
        _check_whole(job, *_both_ends(job))
    except FileNotFoundError:  # a dataset in memory may outlive its pictures
        return "the file is gone"
    except BadPicture as error:
        return str(error)
    return None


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
    if any(start.startswith(first) and end.endswith(last) for first, last in _ENDS.items()):
        return
    if start.startswith(_JPEG) and not any(end):  # a download that stopped leaves zeros, which would decode as noise
        job = (job if isinstance(job, bytes) else Path(job).read_bytes()).rstrip(b"\0")
    with opened(job) as image:
        image.draft("L", (64, 64))
        image.load()


def _both_ends(job: Job) -> tuple[bytes, bytes]:
    if isinstance(job, bytes):
        return job[:_START_BYTES], job[-_END_BYTES:]
    with open(job, "rb", buffering=0) as file:
        start = file.read(_START_BYTES)
        file.seek(-min(len(start), _END_BYTES), os.SEEK_END)
        return start, file.read(_END_BYTES)
