"""YOLO's lines for poses: a class, a box by its centre and size, and key points of two or three numbers each."""

from typing import NamedTuple

from rrcdata.core.findings import Place, refusal
from rrcdata.files.source import Source
from rrcdata.formats.trainers.yolo_config import Config

_SLACK = 0.2  # of a box's side, by which its key points may miss its edges


class Pose(NamedTuple):
    points: int
    numbers: int  # of each point: x, y and perhaps its visibility

    @property
    def length(self) -> int:
        """Of a line without its class and its confidence."""
        return 4 + self.points * self.numbers


def stated_pose(source: Source, config: Config) -> Pose | None:
    shape = config.values.get("kpt_shape")
    if not shape:
        return None
    if isinstance(shape, list) and shape[1:] in (["2"], ["3"]) and str(shape[0]).isdecimal():
        return Pose(int(shape[0]), int(shape[1]))
    cause = "`kpt_shape` is not a count of key points and then 2 or 3"
    raise refusal("bad-file", Place(source.where(config.name)), cause=cause, cure="Write it as in [4, 3].")


def shown_pose(lines: list[list[float]]) -> Pose | None:
    """What some lines, without their classes, show by themselves. Outlines pass neither test."""
    if len(set(map(len, lines))) != 1:
        return None
    for numbers in (3, 2):
        points, confidences = divmod(len(lines[0]) - 4, numbers)
        pose = Pose(points, numbers)
        if points < 2 or confidences > 1:
            continue
        if _has_flags(lines, pose) or 2 * sum(_fills_box(line, pose) for line in lines) > len(lines):
            return pose
    return None


def _has_flags(lines: list[list[float]], pose: Pose) -> bool:
    """A visible point has the flag 2, which is no share of a picture."""
    flags = {flag for line in lines for flag in line[6 : pose.length : 3]}
    return pose.numbers == 3 and 2 in flags and flags <= {0, 1, 2}


def _fills_box(line: list[float], pose: Pose) -> bool:
    """Whether the points reach the four edges of the box, as the corners of a plate or a sign do."""
    for axis in (0, 1):
        centre = line[axis]
        side = line[2 + axis]
        values = line[4 + axis : pose.length : pose.numbers]
        misses = (min(values) - (centre - side / 2), max(values) - (centre + side / 2))
        if max(map(abs, misses)) >= _SLACK * side:
            return False
    return pose.points > 2 or pose.numbers == 3  # four pairs of numbers are an oriented box
