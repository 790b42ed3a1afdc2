"""Columns that may hold nulls. Each is an immutable Arrow array, and is indexed like a NumPy one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rrcdata.core import arrow
from rrcdata.core.arrays import Ints, Mask, Objects, is_filled

Value = TypeVar("Value")
_CHUNK = 1 << 14  # values that become Python objects at once


class Column(Generic[Value]):
    """A column of nothing but nulls has Arrow's null type, and so takes no memory."""

    TYPE: ClassVar[Any]
    __array_ufunc__ = None

    def __init__(self, array: arrow.Array) -> None:
        self.array = pa.nulls(len(array)) if array.null_count == len(array) else array

    @classmethod
    @abstractmethod
    def _build(cls, values: Sequence[Any]) -> arrow.Array: ...

    @classmethod
    def of(cls, values: Iterable[Value | None]) -> Self:
        return cls(cls._build(values if isinstance(values, list) else list(values)))

    @classmethod
    def repeat(cls, value: Value | None, length: int) -> Self:
        return cls(pa.nulls(length) if value is None else pa.repeat(cls._build([value])[0], length))

    @classmethod
    def from_arrow(cls, array: arrow.Array) -> Self:
        """From an array of any type that Arrow can cast."""
        return cls(array if array.type in (cls.TYPE, pa.null()) else array.cast(cls.TYPE))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        if all(part.all_null for part in parts):
            return cls.repeat(None, sum(map(len, parts)))
        return cls(pa.concat_arrays([part.to_arrow() for part in parts]))

    def to_arrow(self) -> arrow.Array:
        return pa.nulls(len(self), self.TYPE) if self.all_null else self.array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _CHUNK):
            yield from self[start : start + _CHUNK].tolist()

    def __array__(self, *args: object, **kwargs: object) -> Any:
        raise TypeError("NumPy has no nulls: use tolist(), or say what stands in for them")

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Any: ...
    @overload
    def __getitem__(self, key: slice | NDArray[Any] | list[int]) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        """One value, or a column of those that a slice, a mask or some positions choose."""
        if isinstance(key, slice):
            return type(self)(self.array[key])
        if not isinstance(key, np.ndarray | list):
            return self.array[key].as_py()
        index = np.asarray(key)
        if index.dtype == bool and len(index) == len(self) and index.all():
            return self
        index = np.flatnonzero(index) if index.dtype == bool else index.astype(np.int64, copy=False)
        if self.all_null:
            return self.repeat(None, len(index))
        return type(self)(arrow.compute("take", self.array, arrow.from_numbers(index)))

    def tolist(self) -> list[Any]:
        return [None] * len(self) if self.all_null else self.array.to_pylist()

    @property
    def all_null(self) -> bool:
        return bool(self.array.null_count == len(self.array))

    @property
    def present(self) -> Mask:
        """Where the column is not null."""
        return arrow.validity(self.array)

    def __eq__(self, other: Self | Value | None) -> Mask:  # type: ignore[override]
        """Where it has this value, or agrees with another column. Two nulls agree."""
        if isinstance(other, Column):
            both_null = ~self.present & ~other.present
            if self.all_null or other.all_null:
                return both_null
            return arrow.to_mask(arrow.compute("equal", self.array, other.array)) | both_null
        if other is None:
            return ~self.present
        if self.all_null:
            return np.zeros(len(self), bool)
        return arrow.to_mask(arrow.compute("equal", self.array, self._build([other])[0]))

    def __ne__(self, other: Self | Value | None) -> Mask:  # type: ignore[override]
        return ~(self == other)

    def replaced(self, where: Mask, new: Self | Value | None) -> Self:
        """With a value, or another column's values, where the mask holds."""
        if not where.any():
            return self
        others = new.to_arrow() if isinstance(new, Column) else self._build([new])[0]
        return type(self)(arrow.compute("if_else", arrow.from_mask(where), others, self.to_arrow()))

    def changed(self, where: Mask, values: Iterable[Value | None]) -> Self:
        """With new values, one for each place where the mask holds."""
        if not where.any():
            return self
        new = values if isinstance(values, type(self)) else self.of(values)
        if where.all():
            return new
        order = np.arange(len(self))
        order[where] = len(self) + np.arange(np.count_nonzero(where))
        return self.concat([self, new])[order]

    def or_else(self, other: Self | Value) -> Self:
        """With a value, or another column's values, in place of the nulls."""
        return self.replaced(~self.present, other) if self.array.null_count else self


class Texts(Column[str]):
    """Texts repeat, so `where` and `map` call their function once for each distinct one."""

    TYPE = pa.large_string()

    @classmethod
    def _build(cls, values: Sequence[Any]) -> arrow.Array:
        return arrow.from_texts(values)

    @staticmethod
    def for_each(handles: Objects, function: Callable[[Any], str | None]) -> "Texts":
        """What a function makes of each value of a NumPy column, in which all the rows often have the same."""
        if is_filled(handles):
            return Texts.repeat(function(handles[0]), len(handles))
        return Texts.of(map(function, handles))

    def distinct(self) -> list[Any]:
        """The values in the order of their first use, with None if there is a null."""
        if self.all_null:
            return [None] if len(self) else []
        values: list[Any] = arrow.compute("unique", self.array).to_pylist()
        return values

    def lengths(self) -> Ints:
        """In characters; 0 for null."""
        if self.all_null:
            return np.zeros(len(self), np.int64)
        return arrow.to_numbers(arrow.compute("utf8_length", self.array), 0)

    def characters(self) -> "Texts":
        """A row for each character of all the texts, one text after another."""
        return Texts(arrow.from_characters("".join(filter(None, self.tolist()))))

    def sizes(self) -> Ints:
        """In bytes, which is quicker to tell; 0 for null."""
        if self.all_null:
            return np.zeros(len(self), np.int64)
        return np.diff(arrow.byte_offsets(self.array)) * self.present

    def ascii_lowered(self) -> "Texts":
        return self if self.all_null else Texts(arrow.compute("ascii_lower", self.array))

    def contains(self, part: str) -> Mask:
        return self.present if self.all_null else arrow.contains(self.array, part)

    def matches(self, pattern: str) -> Mask:
        """Where a regular expression is found. Arrow's have no look-arounds, and their `\\w` and `\\d` are ASCII."""
        return self.present if self.all_null else arrow.matches(self.array, pattern)

    def starts_with_one_of(self, characters: str) -> Mask:
        """Where a text starts with one of these characters, which must be ASCII."""
        wanted = np.bincount(list(characters.encode()), minlength=256) > 0
        return self.present if self.all_null else wanted[arrow.first_bytes(self.array)]

    def split(self, separator: str) -> "Texts":
        """The pieces of all the texts, one after another."""
        return Texts(arrow.split(self.to_arrow(), separator)[0])

    def joined(self, offsets: Ints, separator: str) -> "Texts":
        """One text for each run of texts, from one offset up to the next."""
        return Texts(arrow.join(self.to_arrow(), offsets, separator))

    def cut(self, separator: str, *, from_end: bool = False) -> tuple["Texts", "Texts"]:
        """What stands before and after the first separator or the last, as in `str.partition` and `rpartition`."""
        array, offsets = arrow.split(self.or_else("").to_arrow(), separator, 1, from_end=from_end)
        before = Texts(array)[offsets[:-1]]
        after = Texts(array)[offsets[1:] - 1]
        whole = np.diff(offsets) == 1
        return (before.replaced(whole, ""), after) if from_end else (before, after.replaced(whole, ""))

    def between(self, before: str, after: str = "") -> "Texts":
        """Each text with `before` in front of it, and `after` behind."""
        head, tail, nothing = self._build([before, after, ""])
        return Texts(arrow.compute("binary_join_element_wise", head, self.to_arrow(), tail, nothing))

    def where(self, test: Callable[[str], object], among: Mask | None = None) -> Mask:
        """Where there is a text that passes the test. `among` spares the test for texts that cannot pass."""
        if self.all_null:
            return self.present
        if among is not None:
            passing = among.copy()
            passing[among] = self[among].where(test)
            return passing
        values, codes = self._encoded()
        return np.array([*(bool(test(value)) for value in values), False])[codes]

    def map(self, function: Callable[[str], str | None]) -> "Texts":
        """What the function makes of each text. Null stays null."""
        values, codes = self._encoded()
        return Texts.of([*map(function, values), None])[codes] if values else self

    def numbered(self) -> Ints:
        """A number for each text, from 0 in the order of their first use. Null comes after them all."""
        return self._encoded()[1]

    def _encoded(self) -> tuple[list[str], Ints]:
        """The distinct texts, and each row's position among them. Null comes after them all."""
        if self.all_null:
            return [], np.zeros(len(self), np.int64)
        encoded = arrow.compute("dictionary_encode", self.array)
        return encoded.dictionary.to_pylist(), arrow.to_numbers(encoded.indices, len(encoded.dictionary))


class Blobs(Column[bytes]):
    TYPE = pa.large_binary()

    @classmethod
    def _build(cls, values: Sequence[Any]) -> arrow.Array:
        return arrow.from_bytes(values)


class Numbers(Column[Value]):
    DTYPE: ClassVar[Any]

    @classmethod
    def _build(cls, values: Sequence[Any]) -> arrow.Array:
        valid = np.array([value is not None for value in values], bool)
        return arrow.from_numbers(np.array([0 if value is None else value for value in values], cls.DTYPE), valid)

    @classmethod
    def masked(cls, values: NDArray[Any], present: Mask) -> Self:
        return cls(arrow.from_numbers(values.astype(cls.DTYPE, copy=False), present))

    def to_numpy(self, null: float) -> NDArray[Any]:
        """For arithmetic. The caller says what stands in for null."""
        return arrow.to_numbers(self.array, null).astype(self.DTYPE, copy=False)


class Integers(Numbers[int]):
    TYPE = pa.int64()
    DTYPE = np.int64


class Decimals(Numbers[float]):
    TYPE = pa.float64()
    DTYPE = np.float64
