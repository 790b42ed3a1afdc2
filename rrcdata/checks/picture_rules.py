"""What can be wrong between labels and their pictures."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask, Objects, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_files, flag_unknown_frames, frames_of, sizes_in, with_slack
from rrcdata.files.locating import find_pictures, pictures_meant_for
from rrcdata.files.pictures import BadPicture, Header, Headers, Job, job_of, opened, orientation_of
from rrcdata.files.resizing import other_sizes, smaller_copies
from rrcdata.files.workers import spread
from rrcdata.pipeline.options import ReadOptions


def check_pictures(labels: Labels, options: ReadOptions, log: Log) -> Labels:
    """Returns the labels with the sizes that their pictures really have, in the frame of the outlines."""
    labels = find_pictures(labels, log)
    if options.images:
        _report_unpaired(labels, options, log)
    headers = _decode_all(labels, log)
    frames = frames_of(labels, headers)
    if headers.read.any():  # it goes through all the outlines several times
        _report_sizes(labels, frames, headers, log)
    _report_rotations(labels, frames, headers, log)
    return labels.with_sizes(np.where(headers.read[:, None], sizes_in(frames, headers), labels.pictures.sizes))


def _report_unpaired(labels: Labels, options: ReadOptions, log: Log) -> None:
    pictures = labels.pictures
    found = pictures.picture.present
    labels.flag_pictures(log, "missing-picture", ~found, lambda i: pictures.file_name[i] or f"{pictures.id[i]}.*")
    used = {picture.where for picture in pictures.picture[found & pictures.labelled]}
    at_hand = {picture.where for picture in pictures_meant_for(labels, options.images, options.encoding)}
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


def _report_sizes(labels: Labels, frames: Objects, headers: Headers, log: Log) -> None:
    pictures = labels.pictures
    sizes = sizes_in(frames, headers)
    stated = pictures.sizes

    def both_sizes(i: int) -> str:
        picture = "{} is {}x{}".format(pictures.picture[i].where, *sizes[i])
        if pictures.width[i]:
            return f"the labels say {pictures.width[i]}x{pictures.height[i]}, and {picture}"
        right, bottom = labels.part(i, i + 1).reaches()[0]
        return f"the outlines reach to {right:.0f}x{bottom:.0f}, and {picture}"

    restated = other_sizes(labels, frames, headers)
    turned = restated & (stated == sizes[:, ::-1]).all(axis=1)
    turned |= headers.read & present(frames) & ~pictures.sized & _fit_only_when_turned(labels, sizes)
    resized = (restated | smaller_copies(labels, frames, headers)) & ~turned
    labels.flag_pictures(log, "size-mismatch", resized, both_sizes, severity="warning")
    cause = "the labels are for a picture with width and height swapped"
    cure = "If the picture was turned after labelling, or lost its EXIF rotation, use the original."
    labels.flag_pictures(log, "size-mismatch", turned, both_sizes, cause=cause, cure=cure, severity="warning")


def _fit_only_when_turned(labels: Labels, sizes: Ints) -> Mask:
    """A word lies wholly outside the picture, and all would lie on it if its sides were swapped."""
    outside = np.logical_or(*(labels.regions.shapes.bounds()[:, :2] >= sizes[labels.owner]).T)
    fitting = (labels.reaches() <= with_slack(sizes[:, ::-1])).all(axis=1)
    turned: Mask = fitting & (labels.per_picture(outside) > 0)
    return turned


def _report_rotations(labels: Labels, frames: Objects, headers: Headers, log: Log) -> None:
    def stored_as(i: int) -> str:
        return "stored as {}x{} with orientation {}".format(*headers.sizes[i], headers.orientation[i])

    for frame, name, risk in [("stored", "stored pixels", "apply"), ("view", "rotated view", "ignore")]:
        cause = f"EXIF rotation turns the picture, and the labels suit only the {name}"
        cure = f"rrcdata's crops and exports allow for that, but other programs may {risk} the rotation."
        turned = headers.turned & (frames == frame)
        flag_files(labels, log, "exif-rotation", turned, stored_as, cause=cause, cure=cure, severity="warning")
    flag_unknown_frames(labels, frames, log, severity="warning")
