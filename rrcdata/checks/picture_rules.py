"""What can be wrong between labels and their pictures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress

import numpy as np

from rrcdata.core.arrays import Ints, Mask, Objects, distinct, present
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.places import PictureFile
from rrcdata.files.frames import flag_files, flag_unknown_frames, sizes_in, with_slack
from rrcdata.files.locating import find_pictures, may_find, pictures_meant_for
from rrcdata.files.pictures import BadPicture, Header, Headers, Job, job_of, opened, orientation_of
from rrcdata.files.resizing import other_sizes, smaller_copies
from rrcdata.files.spool import Spool
from rrcdata.files.workers import spread
from rrcdata.pipeline.gathering import frames_of_each, overshoot_lead
from rrcdata.pipeline.options import ReadOptions


def check_pictures(batches: Spool, options: ReadOptions, log: Log) -> Iterator[Labels]:
    """Yields the labels with the sizes that their pictures really have, in the frame of the outlines."""
    if may_find(batches):
        batches = batches.map(partial(find_pictures, log=log)).shown_as("checking")
    if options.images:
        _report_unpaired(batches, options, log)
    headers = [_decode_all(batch, log) for batch in batches]
    frames = frames_of_each(batches, headers)
    lead = overshoot_lead(batches, headers, frames) if batches.profile.found else 0
    for labels, own_headers, own_frames in zip(batches, headers, frames, strict=True):
        if own_headers.read.any():  # it goes through all the outlines several times
            _report_sizes(labels, own_frames, own_headers, lead, log)
        _report_rotations(labels, own_frames, own_headers, log)
        measured = sizes_in(own_frames, own_headers)
        yield labels.with_sizes(np.where(own_headers.read[:, None], measured, labels.pictures.sizes))


def _report_unpaired(batches: Spool, options: ReadOptions, log: Log) -> None:
    used = []
    label_files = set()
    for labels in batches:
        pictures = labels.pictures
        labels.flag_pictures(log, "missing-picture", ~pictures.picture.present, partial(_sought_name, pictures))
        used.append(_hashes(pictures.picture[pictures.picture.present & pictures.labelled]))
        label_files.update(distinct(pictures.file))
    all_used = np.concatenate(used)
    _report_namesakes(batches, all_used, log)
    at_hand = partial(pictures_meant_for, label_files, options.images, options.encoding)
    unused = ~np.isin(_hashes(at_hand()), all_used)
    if not unused.any():
        return
    for where in sorted({file.where for file in compress(at_hand(), unused)}):
        log.add("unlabelled-picture", Place(where))


def _report_namesakes(batches: Spool, used: Ints, log: Log) -> None:
    """Rows such as `a.jpg` and `A.JPG` find one file, and each of them then has only a part of its labels."""
    hashes, uses = np.unique(used, return_counts=True)
    repeated = hashes[uses > 1]
    if not len(repeated):
        return
    ids_by_file = defaultdict(list)
    for labels in batches:
        found = np.flatnonzero(labels.pictures.picture.present)
        is_shared = np.isin(_hashes(labels.pictures.picture[found]), repeated)
        shared = labels.pictures[found[is_shared]]
        for file, picture_id in zip(shared.picture, shared.id, strict=True):
            ids_by_file[file.where].append(picture_id)
    cause = "several pictures of the labels are one file"
    cure = "Spell its name alike wherever the labels have it."
    for where, ids in ids_by_file.items():
        log.add("duplicate-picture", Place(where, detail=", ".join(ids)), cause=cause, cure=cure)


def _sought_name(pictures: Pictures, row: int) -> str:
    return pictures.file_name[row] or f"{pictures.id[row]}.*"


def _hashes(files: Iterable[PictureFile]) -> Ints:
    """Millions of paths would fill the memory."""
    return np.fromiter((hash(file.where) for file in files), np.int64)


def _decode_all(labels: Labels, log: Log) -> Headers:
    pictures = labels.pictures
    index = np.flatnonzero(pictures.picture.present)
    inspected = spread(_inspect, map(job_of, pictures.picture[index]), len(index), "decoding")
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


def _report_sizes(labels: Labels, frames: Objects, headers: Headers, lead: int, log: Log) -> None:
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
    resized = (restated | smaller_copies(labels, frames, headers, lead)) & ~turned
    labels.flag_pictures(log, "size-mismatch", resized, both_sizes, severity="warning")
    cause = "the labels are for a picture with width and height swapped"
    cure = "If the picture was turned after labelling, or lost its EXIF rotation, use the original."
    labels.flag_pictures(log, "size-mismatch", turned, both_sizes, cause=cause, cure=cure, severity="warning")


def _fit_only_when_turned(labels: Labels, sizes: Ints) -> Mask:
    """A word lies wholly outside the picture, and all would lie on it if its sides were swapped."""
    top_left = labels.regions.shapes.bounds()[:, :2]
    past_right, past_bottom = (top_left >= sizes[labels.owner]).T
    fitting = (labels.reaches() <= with_slack(sizes[:, ::-1])).all(axis=1)
    turned: Mask = fitting & (labels.per_picture(past_right | past_bottom) > 0)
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
