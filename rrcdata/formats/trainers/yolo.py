"""Ultralytics YOLO: a class and points as shares of the picture, in labels/SPLIT/ beside images/SPLIT/."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.classes import yolo_header
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.headers import with_header
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.sampling import spread_sample
from rrcdata.files.frames import measure
from rrcdata.files.locating import PictureSearch, find_pictures
from rrcdata.files.progress import progress
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.formats.confidences import with_plain_confidences
from rrcdata.formats.contract import NO_FIT, SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, each_batch, most_lines
from rrcdata.formats.layout import LayoutOptions, clip
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines, split_row
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.picture_sizes import flag_missing_sizes, in_pixels, picture_search
from rrcdata.formats.trainers import yolo_config, yolo_writer
from rrcdata.formats.trainers.yolo_config import SHARES_LINE, Config
from rrcdata.formats.trainers.yolo_folders import Entry, list_entries
from rrcdata.formats.trainers.yolo_poses import Pose, shown_pose, stated_pose
from rrcdata.geometry.figures import centred_box

NAME = "yolo"
_POSE = "yolo-pose"  # the owner of key points in `extra`. No format writes them, so they always count as a loss.
_NUMBERS = re.compile(r"\s*\d[-+\d.eE]*+(?:[ \t]++[-+\d.eE]++){4,}\s*")
_SAMPLE_FILES = 50  # that decide for all


class YoloOptions(LayoutOptions):
    task: Literal["obb", "segment"] | None = Field(
        None, description="To write: by default obb if all regions have four points. To read: no line is a pose."
    )
    size: str | None = Field(None, description="For reading: WxH of the pictures that are not at hand.")


def _recognise(previews: Sequence[FilePreview]) -> int:
    if any(map(yolo_config.is_config, previews)):
        return SPECIFIC_FIT
    if len(previews) <= _SAMPLE_FILES:  # among so few, the lists of pictures would outvote the labels
        previews = [preview for preview in previews if not yolo_config.is_picture_list(preview)]
    fit = most_lines(SHARES_LINE.fullmatch, SPECIFIC_FIT)(previews)
    return SPECIFIC_FIT if fit or _has_config(previews) else NO_FIT


def _has_config(previews: Sequence[FilePreview]) -> bool:
    """Beside a YAML file, what labels/ holds is YOLO's even if its numbers are whole, or are pixels by mistake."""
    labels = [preview for preview in previews if "labels/" in preview.name][:_SAMPLE_FILES]
    if not labels or not all(_NUMBERS.fullmatch(line) for preview in labels for line in preview.lines[:1]):
        return False
    source = labels[0].source
    return any(yolo_config.is_config(FilePreview(source, name)) for name in source.select(yolo_config.SUFFIXES))


def _read(request: ReadRequest[YoloOptions], log: Log) -> Reading:
    source, config, entries = _contents(request.source, log)
    classes = yolo_config.class_names(source, config)
    pose = stated_pose(source, config)
    if not pose and not request.options.task:
        pose = _unstated_pose(source, entries, log)
    header = yolo_header(classes)
    reader = _Reader(source, classes if header else {}, pose, log)
    # The role and the search for pictures depend on all the rows, so those wait in a spool.
    shares = Spool(built_batches(request, progress(entries, len(entries), "reading"), reader.add_picture))
    all_scored = 0 < shares.profile.regions == shares.profile.scored
    role: Role = "results" if all_scored else "truth"
    searches = request.images or source.is_file  # in a folder, the pictures have been paired already
    search = picture_search(request, lambda: (batch.pictures for batch in shares)) if searches else None
    sized = (_with_sizes(replace(batch, role=role), request, search, log) for batch in shares)
    batches = (with_header(in_pixels(batch), NAME, header) for batch in sized)
    return Reading([source.where(entry.path) for entry in entries], batches)


def _contents(source: Source, log: Log) -> tuple[Source, Config, list[Entry]]:
    """A YAML file that is named as the source stands for what it names in its own folder."""
    if not source.is_file or not yolo_config.is_config(FilePreview(source, source.path.name)):
        config = yolo_config.find_config(source)
        return source, config, list_entries(source, config, log)
    folder = Source(source.path.parent, source.encoding)
    config = yolo_config.read_config(folder, source.path.name)
    entries = list_entries(folder, config, log, only_stated=True)
    if not entries:
        cause = "none of the splits that it names lies in its own folder"
        cure = "Put it into the dataset's folder, and name that folder."
        raise refusal("empty-source", Place(str(source.path)), cause=cause, cure=cure)
    return folder, config, entries


def _unstated_pose(source: Source, entries: list[Entry], log: Log) -> Pose | None:
    paths = [entry.path for entry in entries if not entry.is_background]
    sample = (FilePreview(source, path) for path in spread_sample(paths, _SAMPLE_FILES))
    lines = [line for preview in sample for line in preview.lines[:10] if SHARES_LINE.fullmatch(line)]
    pose = shown_pose([list(map(float, line.split()[1:])) for line in lines])
    if pose:
        cause = f"each line was read as a box and {pose.points} key points"
        cure = "If the lines are outlines, add --from yolo:task=segment."
        log.add("assumed-reading", Place(str(source.path)), cause=cause, cure=cure)
    return pose


@dataclass(frozen=True)
class _Reader:
    source: Source
    classes: dict[int, str]  # empty if there is only plain text
    pose: Pose | None
    log: Log

    def add_picture(self, entry: Entry, builder: Builder) -> None:
        where = self.source.where(entry.path)
        width, height = entry.size or (None, None)
        builder.picture(
            entry.id,
            file_name=entry.file_name,
            split=entry.split,
            width=width,
            height=height,
            file=where,
            picture=self.source.picture(entry.picture) if entry.picture else None,
        )
        if entry.is_background:
            return
        for number, line in data_lines(self._lines(entry.path), where, self.log):
            row = split_row(line)
            values = list(map(float, row.numbers))
            if row.has_rest or not _is_class_and_shares(values):
                bad_line(self.log, where, number, line, "the line is not a class, then coordinates between 0 and 1")
            elif self.pose and len(values) - 1 not in (self.pose.length, self.pose.length + 1):
                cause = f"the line is not a class, a box and {self.pose.points} key points"
                bad_line(self.log, where, number, line, cause, "Correct it, or `kpt_shape` in the YAML file.")
            else:
                self._add_region(builder, values, number)

    def _lines(self, path: str) -> list[str]:
        try:
            return self.source.lines(path)
        except RrcdataError as error:
            if error.findings[0].code != "bad-encoding":
                raise
            self.log.extend(error.findings)
            return []

    def _add_region(self, builder: Builder, values: list[float], line: int) -> None:
        shares = values[1:]
        kept: dict[str, object] = {}
        has_confidence = (len(shares) > self.pose.length) if self.pose else (len(shares) % 2 == 1)
        confidence = shares.pop() if has_confidence else None
        label = int(values[0])
        if label or self.classes:
            kept[NAME] = {"class": label, "name": self.classes.get(label)}
        if self.pose:
            kept[_POSE] = {"keypoints": shares[4:]}
            shares = shares[:4]
        if len(shares) == 4:  # a plain box: its centre and its size
            shares = centred_box(*shares)
        builder.region(shares, confidence=confidence, extra=extra.encode(kept) if kept else None, line=line)


def _is_class_and_shares(values: list[float]) -> bool:
    """A share may be as large as 2, since outlines overshoot their picture and a visible key point has that flag."""
    return len(values) >= 5 and values[0] >= 0 and values[0].is_integer() and max(map(abs, values[1:])) <= 2


def _with_sizes(labels: Labels, request: ReadRequest[YoloOptions], search: PictureSearch | None, log: Log) -> Labels:
    options = request.options
    if search:
        labels = find_pictures(labels.with_pictures(search=search), log)
    labels = labels.with_pictures(frame=options.frame or "view")  # shares fit any frame
    labels = measure(labels, log, options.size or request.image_size)
    cure = "Keep the pictures in images/ beside labels/, or add --images DIR, or --from yolo:size=1280x720."
    flag_missing_sizes(labels, log, cure=cure)
    return labels


def _fit(labels: Labels, log: Log) -> Labels:
    return with_plain_confidences(clip(labels, log), log)


def _holds(profile: Profile, options: YoloOptions) -> Holds:
    return Holds(
        shape="quad" if options.task == "obb" else "polygon",
        text="no",
        ignore="no",
        confidence="optional" if profile.role == "results" else "no",
        size="required",
        file_name="required",
        split=True,
        usual_split="train",
        extra=(NAME,),
        pictures="optional",
        shares=True,
        fit=each_batch(_fit),
    )


YOLO = Format(
    name=NAME,
    summary="Rotated boxes and outlines for Ultralytics YOLO, in shares of the picture's size, with data.yaml",
    verified="Ultralytics, which trains on the export; no real file",
    options=YoloOptions,
    suffixes=(".txt",),
    splits_in_folders=True,
    label_folder="labels",
    beside=tuple(yolo_config.OWN_LISTS.values()),
    frame="view",
    recognise=_recognise,
    read=_read,
    write=yolo_writer.write,
    holds=_holds,
)
