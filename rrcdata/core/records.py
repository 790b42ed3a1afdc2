"""`Sample` and `Region`: the rows of the table as users build and get them. Pydantic checks each value."""

import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, InitVar, field, fields
from functools import partial
from inspect import Parameter, Signature
from typing import Annotated, Any, NamedTuple
from uuid import UUID

import numpy as np
from pydantic import (
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    StrictStr,
    ValidationError,
    model_validator,
)
from pydantic.dataclasses import dataclass

from rrcdata.core.findings import misuse
from rrcdata.core.ids import base_name, id_of, telling_folders
from rrcdata.core.labels import Frame, Kind, Level
from rrcdata.core.places import PictureFile, PictureFiles

_CHECKED = ConfigDict(defer_build=True, extra="forbid")


def _pairs(points: Any) -> tuple[tuple[float, float], ...] | None:
    if points is None:
        return None
    try:
        array = np.asarray(points, np.float64)
        pairs = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 2).tolist()
        return tuple((x, y) for x, y in pairs) or None
    except (TypeError, ValueError):
        raise misuse("a region's points must be pairs of numbers", "Give [(x1, y1), (x2, y2), ...].") from None


def _plain(value: Any) -> Any:
    """The value of a NumPy scalar or of a tensor."""
    return value.item() if hasattr(value, "item") else value


def _id(value: Any) -> Any:
    """Pictures are often known by a number or a path."""
    value = _plain(value)
    return str(value) if isinstance(value, int | os.PathLike | UUID) else value


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _regions(regions: Any) -> tuple["Region", ...] | None:
    if regions is None:
        return None
    listed = tuple(regions) if isinstance(regions, Iterable) else (None,)
    if not all(isinstance(region, Region) for region in listed):
        raise misuse("a sample's regions must be a list of Regions", "Wrap the points: [Region(points, text)].")
    return listed


def _checked(kind: type, values: Any, check: Any) -> Any:
    """Run pydantic's check, and turn its complaint into the one exception that the library has."""
    try:
        return check(values)
    except ValidationError as error:
        fault = error.errors()[0]
        where = fault["loc"][0]
        names = [item.name for item in fields(kind)]
        name = names[where] if isinstance(where, int) and where < len(names) else where
        if fault["type"] == "unexpected_positional_argument":
            raise misuse(f"a {kind.__name__.lower()} takes two values without a name", "Name the others.") from None
        given = "left out" if fault["type"] == "missing" else reprlib.repr(fault["input"])
        raise misuse(f"a {kind.__name__.lower()}'s {name} cannot be {given}", f"{fault['msg']}.") from None


Integer = Annotated[int | None, BeforeValidator(_plain)]


@dataclass(frozen=True, slots=True, config=_CHECKED)
class Region:
    """One piece of text. `points` may be given as pairs, as a flat list or as an array; it is kept as pairs."""

    points: Annotated[Sequence[Sequence[float]] | None, PlainValidator(_pairs)] = None
    text: StrictStr | None = None
    _: KW_ONLY
    ignore: Annotated[bool, BeforeValidator(lambda flag: False if flag is None else _plain(flag))] = False
    confidence: Annotated[float | None, BeforeValidator(_plain)] = None
    script: StrictStr | None = None
    level: Level | None = None
    parent: Integer = None
    extra: Mapping[Any, Any] | None = field(default=None, hash=False)

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, values: Any, handler: Any) -> Any:
        return _checked(cls, values, handler)


class Origin(NamedTuple):
    """What a sample of a dataset knows of its picture. Nothing is looked for until `picture` is asked."""

    places: Callable[[], PictureFiles | Sequence[PictureFile | None]]  # of the sample and its neighbours
    row: int
    frame: Frame | None
    usual_frame: Frame | None
    sample: "Sample"  # as the dataset had it

    @property
    def picture(self) -> PictureFile | None:
        file: PictureFile | None = self.places()[self.row]
        return file

    def fits(self, copy: "Sample") -> bool:
        """Whether a changed copy still means this picture, rather than a flipped or resized one."""
        original = self.sample
        sizes = [(original.width, copy.width), (original.height, copy.height)]
        if any(old and new and old != new for old, new in sizes):
            return False
        if copy.file_name is None:  # then the id names the file, but it may just have been renamed
            return copy.id == original.id or _outlines(copy) <= _outlines(original)
        if original.file_name is None:
            named = id_of(copy.file_name)
            same_folders = telling_folders(named) == telling_folders(original.id)
            return same_folders and base_name(named) == base_name(original.id)
        return copy.file_name == original.file_name

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the place itself, and not the dataset."""
        return Origin, (partial(list, [self.picture]), 0, self.frame, self.usual_frame, self.sample)


def _outlines(sample: "Sample") -> set[Any]:
    return {region.points for region in sample.regions or ()}


@dataclass(frozen=True, config=_CHECKED)
class Sample:
    """One picture. No regions means no text; `regions=None` means that it is not labelled.

    A sample that comes from a dataset remembers its picture, and so does a copy by `dataclasses.replace`, unless
    that has another file name or size.
    """

    id: Annotated[StrictStr, BeforeValidator(_id)]
    regions: Annotated[Sequence[Region] | None, PlainValidator(_regions)] = ()
    _: KW_ONLY
    file_name: Annotated[StrictStr | None, BeforeValidator(_path)] = None
    width: Integer = None
    height: Integer = None
    split: StrictStr | None = None
    kind: Annotated[Kind, PlainValidator(str)] = "scene"  # a Dataset refuses an unknown one, and names the picture
    extra: Mapping[Any, Any] | None = field(default=None, hash=False)
    # No field, so that `==` and `asdict` see only the labels, though `replace` passes it on.
    origin: InitVar[Any] = None

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, values: Any, handler: Any) -> Any:
        return _checked(cls, values, handler)

    def __post_init__(self, origin: Origin | None) -> None:
        object.__setattr__(self, "origin", origin if origin and origin.fits(self) else None)


def _plain_signature(kind: type) -> Signature:
    parameters = [
        Parameter(
            item.name,
            Parameter.KEYWORD_ONLY if item.kw_only else Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if item.default is MISSING else item.default,
        )
        for item in fields(kind)
    ]
    return Signature(parameters)


# Until its checks are built, which waits for the first use, pydantic shows `help` only `*args` and `**kwargs`.
Region.__signature__ = _plain_signature(Region)  # type: ignore[attr-defined]
Sample.__signature__ = _plain_signature(Sample)  # type: ignore[attr-defined]
