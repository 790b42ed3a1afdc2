"""A set of columns of one length, which are cut and joined together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache, partial
from typing import Any, Self

import numpy as np

from rrcdata.core.arrays import Ints, filled, joined, objects, taken
from rrcdata.core.columns import Decimals, Integers, Texts
from rrcdata.core.places import PictureFiles
from rrcdata.core.shapes import Shapes

# Makes a column of a length from a column, from a list or an array of values, or from one value for all the rows.
Maker = Callable[[Any, int], Any]
_FEW = 256  # rows, as of one picture


def column(make: Maker, default: Any = None) -> dict[str, Any]:
    """The metadata of a field of `Rows`."""
    return {"make": make, "default": default}


def texts(given: Any, length: int) -> Texts:
    if isinstance(given, Texts):
        return given
    return Texts.of(given) if isinstance(given, list | np.ndarray) else Texts.repeat(given, length)


def decimals(given: Any, length: int) -> Decimals:
    """NumPy and pandas have NaN for null."""
    if isinstance(given, Decimals):
        return given
    if given is None or (isinstance(given, list) and given.count(None) == len(given)):
        return Decimals.repeat(None, length)
    values = np.broadcast_to(np.asarray(given, np.float64), length)
    return Decimals.masked(values, ~np.isnan(values))


def _integers(null: int, given: Any, length: int) -> Integers:
    if isinstance(given, Integers):
        return given
    if given is None:
        return Integers.repeat(None, length)
    values = Integers.of(given).to_numpy(null) if isinstance(given, list) else np.broadcast_to(given, length)
    return Integers.masked(values, values != null)


def integers(null: int) -> Maker:
    """`null` is what files and plain arrays have for no value, such as a width of 0."""
    return partial(_integers, null)


def _plain(dtype: Any, given: Any, length: int) -> Any:
    if isinstance(given, np.ndarray):
        return given.astype(dtype, copy=False)
    if isinstance(given, list):
        return objects(given) if dtype is object else np.array(given, dtype)
    return filled(given, length, dtype)


def plain(dtype: Any) -> Maker:
    """A NumPy column, for flags and for what is not stored."""
    return partial(_plain, dtype)


def shapes(given: Shapes | None, length: int) -> Shapes:
    return Shapes.empty(length) if given is None else given


def places(given: Any, length: int) -> PictureFiles:
    if given is None:
        return PictureFiles.within(None, Texts.repeat(None, length))
    return given if isinstance(given, PictureFiles) else PictureFiles.of(given)


@dataclass(frozen=True, eq=False)
class Rows:
    @classmethod
    def of(cls, length: int, **given: Any) -> Self:
        """The columns that are left out hold their default."""
        if length <= _FEW:
            return cls(**cls._blank_columns(length) | cls._made(given, length))
        return cls(**cls._made(cls.defaults() | given, length))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {item.name: item.metadata["default"] for item in fields(cls)}

    @classmethod
    @cache
    def _blank_columns(cls, length: int) -> dict[str, Any]:
        """For a few rows, making the unused columns would take most of the time. They are read-only, and shared."""
        return cls._made(cls.defaults(), length)

    @classmethod
    def _made(cls, given: dict[str, Any], length: int) -> dict[str, Any]:
        return {name: cls.__dataclass_fields__[name].metadata["make"](value, length) for name, value in given.items()}

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        columns = {}
        for name, first in parts[0].columns.items():
            join = joined if isinstance(first, np.ndarray) else first.concat
            columns[name] = join([getattr(part, name) for part in parts])
        return cls(**columns)

    @property
    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def __getitem__(self, key: slice | Ints) -> Self:
        """A run of rows, without copying; or the rows at some positions."""
        return type(self)(
            **{
                name: taken(values, key) if isinstance(values, np.ndarray) else values[key]
                for name, values in self.columns.items()
            }
        )

    def with_columns(self, **given: Any) -> Self:
        return type(self)(**self.columns | self._made(given, len(self)))
