"""What can be wrong between labels and their pictures."""

from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Objects
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_files, flag_unknown_frames, frames_of, sizes_in
from rrcdata.files.locating import find_pictures, pictures_in
from rrcdata.files.pictures import BadPicture, Header, Headers, Job, job_of, opened, orientation_of
from rrcdata.files.resizing import flag_other_sizes, other_sizes
from rrcdata.files.source import StrPath
from rrcdata.files.workers import spread


def check_pictures(labels: Labels, images: Sequence[StrPath], log: Log) -> Labels:
    """Returns the labels with the sizes that their pictures really have, in the frame of the outlines."""
    labels = find_pictures(labels, log)
    if images:
        _report_unpaired(labels, images, log)
    headers = _decode_all(labels, log)
    frames = frames_of(labels, headers)
    flag_other_sizes(labels, other_sizes(labels, frames, headers), headers.sizes, log, severity="warning")
    _report_rotations(labels, frames, headers, log)
    return labels.with_sizes(np.where(headers.read[:, None], sizes_in(frames, headers), labels.pictures.sizes))


def _report_unpaired(labels: Labels, images: Sequence[StrPath], log: Log) -> None:
    pictures = labels.pictures
    found = pictures.picture.present
    labels.flag_pictures(log, "missing-picture", ~found, lambda i: pictures.file_name[i] or f"{pictures.id[i]}.*")
    used = {picture.where for picture in pictures.picture[found & pictures.labelled]}
    at_hand = {picture.where for folder in images for picture in pictures_in(folder).values()}
    for where in sorted(at_hand - used):
        log.add("unlabelled-picture", Place(where))


def _decode_all(labels: Labels, log: Log) -> Headers:
    pictures = labels.pictures
    index = np.flatnonzero(pictures.picture.present)
    inspected = spread(_inspect, map(job_of, pictures.picture[index]), len(index), "checking")
    headers = {}
    for i, header in zip(index.tolist(), inspected, strict=True):
        if isinstance(header, str):
            log.add("corrupt-picture", Place(pictures.picture[i].where, None, pictures.id[i], None, header))
        else:
            headers[i] = header
    return Headers.of(len(pictures), headers)


def _inspect(job: Job) -> Header | str:
    try:
        with opened(job) as image:
            header = Header(image.width, image.height, orientation_of(image))
            image.draft("L", (64, 64))  # a JPEG then decodes at an eighth of its size, and still to its last byte
            image.load()
            return header
    except BadPicture as error:
        return str(error)


def _report_rotations(labels: Labels, frames: Objects, headers: Headers, log: Log) -> None:
    def stored_as(i: int) -> str:
        return "stored as {}x{} with orientation {}".format(*headers.sizes[i], headers.orientation[i])

    for frame, name, risk in [("stored", "stored pixels", "apply"), ("view", "rotated view", "ignore")]:
        cause = f"EXIF rotation turns the picture, and the labels suit only the {name}"
        cure = f"rrcdata's crops and exports allow for that, but other programs may {risk} the rotation."
        turned = headers.turned & (frames == frame)
        flag_files(labels, log, "exif-rotation", turned, stored_as, cause=cause, cure=cure, severity="warning")
    flag_unknown_frames(labels, frames, log, severity="warning")
