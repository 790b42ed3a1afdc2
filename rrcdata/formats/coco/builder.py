"""COCO lists its regions apart from its pictures, and links them by the picture's number."""

from collections.abc import Iterable
from typing import Any

from rrcdata.core.builder import Builder
from rrcdata.core.labels import Labels, Role


class NumberedBuilder:
    """A `Builder` whose regions may belong to any picture so far. Numbers are texts, since files mix 7 and "7"."""

    def __init__(self) -> None:
        self._builder = Builder()
        self._positions: dict[str, int] = {}
        self._owner: list[int] = []
        self.sizes: dict[str, tuple[int | None, int | None]] = {}  # height and width, as a mask has them
        self.numbers = self._positions.keys()

    def picture(self, number: str, picture_id: str, **columns: Any) -> None:
        self._positions[number] = self._builder.pictures
        self.sizes[number] = (columns.get("height"), columns.get("width"))
        self._builder.picture(picture_id, **columns)

    def region(self, number: str, flat_points: Iterable[float], **columns: Any) -> None:
        self._owner.append(self._positions[number])
        self._builder.region(flat_points, **columns)

    def build(self, role: Role = "truth") -> Labels:
        return self._builder.build(role, self._owner)
