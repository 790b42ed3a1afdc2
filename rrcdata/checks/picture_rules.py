"""What can be wrong between labels and their pictures."""

import numpy as np

from rrcdata.core.arrays import Mask, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.files.finding import find_pictures, pictures_in
from rrcdata.files.pictures import BadPicture, Header, Job, job_of, opened, orientation_of
from rrcdata.files.source import StrPath
from rrcdata.files.workers import spread


def check_pictures(labels: Labels, images: StrPath | None, log: Log) -> tuple[Labels, Mask]:
    """Returns the labels with the size of the frame that they fit, and the pictures where that is in doubt."""
    labels = find_pictures(labels, images, log)
    pictures = labels.pictures
    found = present(pictures.picture)
    if images is not None:
        labels.flag_pictures(log, "missing-picture", ~found, lambda i: pictures.file_name[i] or f"{pictures.id[i]}.*")
        used = {picture.where for picture in pictures.picture[found & pictures.labelled]}
        for where in sorted({picture.where for picture in pictures_in(images).values()} - used):
            log.add("unlabelled-picture", Place(where))
    width, height, doubtful = pictures.width.copy(), pictures.height.copy(), np.zeros(len(pictures), bool)
    jobs = (job_of(picture) for picture in pictures.picture[found])
    for i, header in zip(
        np.flatnonzero(found).tolist(), spread(_inspect, jobs, int(found.sum()), "checking"), strict=True
    ):
        where, stated = pictures.picture[i].where, (int(width[i]), int(height[i]))
        if isinstance(header, str):
            log.add("corrupt-picture", Place(where, None, pictures.id[i], None, header))
            continue
        frames = [header[:2], header[1::-1]] if header.orientation >= 5 else [header[:2]]
        if all(stated) and stated not in frames:
            detail = "the labels say {}x{}, the picture is {}x{}".format(*stated, *header[:2])
            log.add("size-mismatch", Place(where, None, pictures.id[i], None, detail))
        fitting = _fitting_frames(labels, i, frames, stated)
        width[i], height[i] = (fitting or frames)[0]
        if header.orientation != 1:
            doubtful[i] = len(fitting) != 1
            _report_rotation(header, fitting, Place(where, None, pictures.id[i]), log)
    return labels.with_pictures(width=width, height=height), doubtful


def _inspect(job: Job) -> Header | str:
    try:
        with opened(job) as image:
            header = Header(image.width, image.height, orientation_of(image))
            image.draft("L", (64, 64))  # a JPEG then decodes at an eighth of its size, and still to its last byte
            image.load()
            return header
    except BadPicture as error:
        return str(error)


def _fitting_frames(
    labels: Labels, index: int, frames: list[tuple[int, int]], stated: tuple[int, int]
) -> list[tuple[int, int]]:
    if len(frames) == 1:
        return frames
    reach = labels.regions.shapes.part(*labels.offsets[index : index + 2]).xy.max(axis=0, initial=0)
    fitting = [frame for frame in frames if (reach <= frame).all()]
    return [stated] if len(set(fitting)) == 2 and stated in fitting else fitting


def _report_rotation(header: Header, fitting: list[tuple[int, int]], place: Place, log: Log) -> None:
    stored = header[:2]
    if header.orientation < 5 or len(fitting) == 2:
        verdict, cure = "fit both the stored pixels and the rotated view", "Look at them with `rrcdata show`."
    elif not fitting:
        verdict, cure = "fit neither the stored pixels nor the rotated view", "Check that this is the right picture."
    elif fitting[0] == stored:
        verdict, cure = "fit only the stored pixels", "Remove the tag, or load the picture without applying it."
    else:
        verdict, cure = "fit only the rotated view", "Save the picture rotated, or apply the tag (crop --apply-exif)."
    detail = "orientation {}, stored as {}x{}".format(header.orientation, *stored)
    cause = f"EXIF rotation turns the picture, and the labels {verdict}"
    log.add("exif-rotation", Place(place.file, None, place.image, None, detail), cause=cause, cure=cure)
