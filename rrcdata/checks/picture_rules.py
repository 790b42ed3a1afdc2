"""What can be wrong between labels and their pictures."""

import numpy as np

from rrcdata.core.arrays import Ints, Objects, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_files, flag_other_sizes, flag_unknown_frames, frames_of, other_sizes, sizes_in
from rrcdata.files.locating import find_pictures, pictures_in
from rrcdata.files.pictures import BadPicture, Header, Job, job_of, opened, orientation_of
from rrcdata.files.source import StrPath
from rrcdata.files.workers import spread


def check_pictures(labels: Labels, images: StrPath | None, log: Log) -> Labels:
    """Returns the labels with the sizes that their pictures really have, in the frame of the outlines."""
    labels = find_pictures(labels, images, log)
    pictures = labels.pictures
    found = present(pictures.picture)
    if images is not None:
        labels.flag_pictures(log, "missing-picture", ~found, lambda i: pictures.file_name[i] or f"{pictures.id[i]}.*")
        used = {picture.where for picture in pictures.picture[found & pictures.labelled]}
        for where in sorted({picture.where for picture in pictures_in(images).values()} - used):
            log.add("unlabelled-picture", Place(where))
    headers = np.zeros((len(pictures), 3), np.int64)
    jobs = (job_of(picture) for picture in pictures.picture[found])
    for i, header in zip(np.flatnonzero(found), spread(_inspect, jobs, int(found.sum()), "checking"), strict=True):
        if isinstance(header, str):
            log.add("corrupt-picture", Place(pictures.picture[i].where, None, pictures.id[i], None, header))
        else:
            headers[i] = header
    frames = frames_of(labels, headers)
    flag_other_sizes(labels, other_sizes(labels, frames, headers), headers, log, severity="warning")
    _report_rotations(labels, frames, headers, log)
    width, height = np.where(headers[:, 0] > 0, sizes_in(frames, headers).T, [pictures.width, pictures.height])
    return labels.with_pictures(width=width, height=height)


def _inspect(job: Job) -> Header | str:
    try:
        with opened(job) as image:
            header = Header(image.width, image.height, orientation_of(image))
            image.draft("L", (64, 64))  # a JPEG then decodes at an eighth of its size, and still to its last byte
            image.load()
            return header
    except BadPicture as error:
        return str(error)


def _report_rotations(labels: Labels, frames: Objects, headers: Ints, log: Log) -> None:
    def stored_as(i: int) -> str:
        return "stored as {}x{} with orientation {}".format(*headers[i])

    for frame, name, risk in [("stored", "stored pixels", "apply"), ("view", "rotated view", "ignore")]:
        cause = f"EXIF rotation turns the picture, and the labels suit only the {name}"
        cure = f"rrcdata's crops and exports allow for that, but other programs may {risk} the rotation."
        turned = (headers[:, 2] > 1) & (frames == frame)
        flag_files(labels, log, "exif-rotation", turned, stored_as, cause=cause, cure=cure, severity="warning")
    flag_unknown_frames(labels, frames, log, severity="warning")
