"""`Sample` and `Region`: the rows of the table as users build and get them. Pydantic checks each value."""

import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, InitVar, field, fields
from functools import partial
from inspect import Parameter, Signature
from numbers import Real
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    Protocol,
    Self,
    SupportsFloat,
    SupportsInt,
    TypedDict,
    Unpack,
)
from uuid import UUID

import numpy as np
from numpy.typing import ArrayLike
from pydantic import (
    BeforeValidator,
    ConfigDict,
    GetPydanticSchema,
    PlainValidator,
    StrictStr,
    ValidationError,
    model_validator,
)
from pydantic.dataclasses import dataclass
from pydantic_core import core_schema

from rrcdata.core.boundary import suggestion
from rrcdata.core.findings import misuse
from rrcdata.core.ids import base_name, id_of, telling_folders
from rrcdata.core.labels import Frame, Kind, Level
from rrcdata.core.places import PictureFile, PictureFiles

_CHECKED = ConfigDict(defer_build=True, extra="forbid")


class _Tensor(Protocol):
    def tolist(self) -> Any: ...


Points = Sequence[Any] | ArrayLike | _Tensor


def _unpacked(value: Any) -> Any:
    """An array or a tensor as Python's lists and numbers.

    `tolist` comes first, since a tensor with gradients, of bfloat16 or on a GPU refuses to become an array.
    """
    if hasattr(value, "tolist"):
        return value.tolist()
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _numbers(points: Any, depth: int = 2) -> Any:
    """Each point or each number of a list may be a tensor of its own."""
    if depth and isinstance(points, list | tuple):
        return [item if type(item) in (int, float) else _numbers(item, depth - 1) for item in points]
    return _unpacked(points)


def _pairs(points: Any) -> tuple[tuple[float, float], ...] | None:
    if points is None:
        return None
    try:
        array = np.asarray(_numbers(points), np.float64).squeeze()  # OpenCV's contours are (N, 1, 2)
        pairs = array.reshape(-1, 2) if array.ndim == 1 or not array.size else array
        if pairs.ndim == 2:
            return tuple((x, y) for x, y in pairs.tolist()) or None
    except (TypeError, ValueError):
        pass
    raise misuse("a region's points must be the pairs of numbers of one outline", "Give [(x1, y1), (x2, y2), ...].")


def _plain(value: Any) -> Any:
    """The value of a NumPy scalar, or of an array or a tensor that holds just one."""
    plain = _unpacked(value)
    while plain is not value and isinstance(plain, list) and len(plain) == 1:
        plain = plain[0]
    return plain.item() if hasattr(plain, "item") else plain


def _side_of_box(value: Any) -> float:
    side = _plain(value)
    if not isinstance(side, Real):
        raise misuse(f"a box's side cannot be {reprlib.repr(side)}", "Give four numbers: Region.from_box(*box).")
    return float(side)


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


# A `PlainValidator` would also look into `Region`, which pydantic 2.10 cannot do until a region has been built.
_CHECK_REGIONS = GetPydanticSchema(lambda kind, handler: core_schema.no_info_plain_validator_function(_regions))


def _checked(kind: type, values: Any, check: Any) -> Any:
    """Run pydantic's check, and turn its complaint into the one exception that the library has."""
    try:
        return check(values)
    except ValidationError as error:
        noun = kind.__name__.lower()
        fault = error.errors()[0]
        where = fault["loc"][0]
        names = [item.name for item in fields(kind)]
        name = names[where] if isinstance(where, int) and where < len(names) else where
        if fault["type"] == "unexpected_positional_argument":
            raise misuse(f"a {noun} takes two values without a name", "Name the others.") from None
        if fault["type"] == "unexpected_keyword_argument":
            raise misuse(f"a {noun} has no field {name!r}", suggestion(str(name), names, "fields")) from None
        given = "left out" if fault["type"] == "missing" else reprlib.repr(fault["input"])
        raise misuse(f"a {noun}'s {name} cannot be {given}", f"{fault['msg']}.") from None


class _PlainSignature(type):
    """Shows `help` the fields and their defaults. Pydantic would show `*args`, or all its validators."""

    @property
    def __signature__(cls: Any) -> Signature:
        parameters = [
            Parameter(
                item.name,
                Parameter.KEYWORD_ONLY if item.kw_only else Parameter.POSITIONAL_OR_KEYWORD,
                default=Parameter.empty if item.default is MISSING else item.default,
            )
            for item in fields(cls)
        ]
        return Signature(parameters)

    @__signature__.setter
    def __signature__(cls, of_pydantic: object) -> None:
        """Pydantic sets its own when it builds the checks, on first use."""


Integer = Annotated[int | None, BeforeValidator(_plain)]


class _RegionKeywords(TypedDict, total=False):
    ignore: SupportsInt | _Tensor | None
    confidence: SupportsFloat | None
    script: str | None
    level: Level | None
    parent: SupportsInt | None
    extra: Mapping[Any, Any] | None


@dataclass(frozen=True, slots=True, config=_CHECKED)
class Region(metaclass=_PlainSignature):
    """One piece of text in a picture, such as a word, with its outline. It cannot be changed.

    Attributes:
        points: The corners of the outline in pixels, or `None` if the text has no place. Give pairs of x and y, a flat
            list, an array or a tensor; they are kept as pairs.
        text: What it says, or `None` if that is not known.
        ignore: Whether it is do-not-care, which means that neither finding nor missing it counts in a score. Unreadable
            text is usually marked so.
        confidence: How sure a method is of this prediction.
        script: The writing system or the language, such as `"Latin"`.
        level: How large a piece of text it is. A region without a level counts as a word.
        parent: The position of the region that encloses it in the same picture, such as a word's line.
        extra: Any further fields, with a dictionary for each format that has some, as in `{"coco": {"id": 7}}`.

    Example:
        >>> word = rrcdata.Region([10, 20, 110, 20, 110, 60, 10, 60], "OPEN", confidence=0.9)
        >>> word.points
        ((10.0, 20.0), (110.0, 20.0), (110.0, 60.0), (10.0, 60.0))
    """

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

    if TYPE_CHECKING:  # it takes more types than its fields keep

        def __init__(
            self, points: Points | None = None, text: str | None = None, **more: Unpack[_RegionKeywords]
        ) -> None: ...

    @classmethod
    def from_box(
        cls,
        xmin: SupportsFloat,
        ymin: SupportsFloat,
        xmax: SupportsFloat,
        ymax: SupportsFloat,
        text: str | None = None,
        **more: Unpack[_RegionKeywords],
    ) -> Self:
        """Make a region from an upright rectangle. One that ends before it starts is refused.

        Args:
            xmin: The left edge, in pixels.
            ymin: The top edge.
            xmax: The right edge.
            ymax: The bottom edge.
            text: What the region says.
            **more: The other fields of a `Region`, such as `confidence`.

        Returns:
            A `Region` with four corners, clockwise from the top left.

        Example:
            >>> rrcdata.Region.from_box(10, 20, 110, 60, "OPEN").points
            ((10.0, 20.0), (110.0, 20.0), (110.0, 60.0), (10.0, 60.0))
        """
        left, top, right, bottom = map(_side_of_box, (xmin, ymin, xmax, ymax))
        if right < left or bottom < top:
            cause = f"the box ({left:g}, {top:g}, {right:g}, {bottom:g}) ends before it starts"
            raise misuse(cause, "Give xmin, ymin, xmax and ymax. From a width and a height, xmax is x + width.")
        return cls([(left, top), (right, top), (right, bottom), (left, bottom)], text, **more)

    @property
    def box(self) -> tuple[float, float, float, float] | None:
        """The upright box round the outline, as `(xmin, ymin, xmax, ymax)`, or `None` if there are no points.

        Example:
            >>> rrcdata.read("gt")["img_1"].regions[1].box
            (77.0, 189.0, 183.0, 241.0)
        """
        if not self.points:
            return None
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)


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
class Sample(metaclass=_PlainSignature):
    """One picture with its labels. It cannot be changed, but `dataclasses.replace` makes a changed copy.

    A sample that comes from a `Dataset` remembers where its picture is. So does such a copy, unless it has another file
    name or size, or has no file name and gets both a new id and new outlines.

    Attributes:
        id: The name of the picture, usually that of its file without the extension. It must be unique in a dataset.
        regions: The pieces of text in it. An empty list means that it has no text, and `None` that nobody has labelled
            it.
        file_name: The path of the picture, relative to the folder of the pictures.
        width: Its width in pixels, if that is known.
        height: Its height in pixels, if that is known.
        split: The part of the dataset that it belongs to, such as `"train"`.
        kind: A `"scene"` has all its text outlined. A `"weak"` picture has texts without places, and a `"word"` is a
            crop that shows one text.
        extra: Any further fields, with a dictionary for each format that has some.
        source: The name of the dataset that `merge()` took it from.

    Example:
        >>> sample = rrcdata.read("gt", images="images")["img_1"]
        >>> sample.file_name, sample.width, sample.height, len(sample.regions)
        ('img_1.jpg', 640, 360, 5)
        >>> crop = rrcdata.Sample("word_1", [rrcdata.Region(text="OPEN")], kind="word")
    """

    id: Annotated[StrictStr, BeforeValidator(_id)]
    regions: Annotated[Sequence[Region] | None, _CHECK_REGIONS] = ()
    _: KW_ONLY
    file_name: Annotated[StrictStr | None, BeforeValidator(_path)] = None
    width: Integer = None
    height: Integer = None
    split: StrictStr | None = None
    kind: Annotated[Kind, PlainValidator(str)] = "scene"  # a Dataset refuses an unknown one, and names the picture
    extra: Mapping[Any, Any] | None = field(default=None, hash=False)
    source: StrictStr | None = field(default=None, compare=False)
    # No field, so that `==` and `asdict` see only the labels, though `replace` passes it on.
    _origin: InitVar[Any] = None

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, values: Any, handler: Any) -> Any:
        return _checked(cls, values, handler)

    def __post_init__(self, origin: Origin | None) -> None:
        object.__setattr__(self, "_origin", origin if origin and origin.fits(self) else None)
