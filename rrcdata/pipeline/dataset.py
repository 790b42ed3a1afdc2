"""The public face of the table: `Dataset`, and the `Sample` and `Region` records that it yields."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np

from rrcdata.core import extra as extra_column
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Finding, Log, misuse
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels, Role
from rrcdata.core.transcriptions import DONT_CARE


@dataclass(frozen=True, slots=True)
class Region:
    """One piece of text. `points` may be given as pairs, as a flat list or as an array; it is kept as pairs."""

    points: Sequence[Sequence[float]] | None = None
    text: str | None = None
    _: KW_ONLY
    ignore: bool = False
    confidence: float | None = None
    script: str | None = None
    level: Literal["line", "word", "char"] | None = None
    parent: int | None = None
    extra: Mapping[str, Any] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        if self.points is not None:
            try:
                array = np.asarray(self.points, np.float64)
                pairs = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 2).tolist()
                points = tuple((x, y) for x, y in pairs)
            except (TypeError, ValueError):
                raise misuse("a region's points must be pairs of numbers", "Give [(x1, y1), (x2, y2), ...].") from None
            object.__setattr__(self, "points", points or None)
        if not isinstance(self.confidence, float | None):
            try:
                object.__setattr__(self, "confidence", float(self.confidence))
            except (TypeError, ValueError):
                raise misuse("a region's confidence must be a number", "Give a float, or None.") from None
        if not all(value is None or isinstance(value, str) for value in (self.text, self.script)):
            raise misuse("a region's text and script must be strings", "Give a str, or None.")


@dataclass(frozen=True, slots=True)
class Sample:
    """One picture. No regions means no text; `regions=None` means that it is not labelled."""

    id: str
    regions: Sequence[Region] | None = ()
    _: KW_ONLY
    file_name: str | None = None
    width: int | None = None
    height: int | None = None
    split: str | None = None
    kind: Literal["scene", "weak", "word"] = "scene"
    extra: Mapping[str, Any] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", str(self.id))
        if self.file_name is not None:
            object.__setattr__(self, "file_name", os.fspath(self.file_name))
        if self.regions is not None:
            object.__setattr__(self, "regions", tuple(self.regions))
        if not all(isinstance(region, Region) for region in self.regions or ()):
            raise misuse("a sample's regions must be Regions", "Wrap the points: Region(points, text).")


class Dataset:
    """An immutable table of pictures and their regions, built from `Sample`s or from an Arrow table.

    Without `role`, it is "results" if a region has a confidence (or the Arrow metadata says so), else "truth".
    """

    def __init__(self, samples: Iterable[Sample] | Any = (), *, role: Role | None = None) -> None:
        if role not in (None, "truth", "results"):
            raise misuse(f"unknown role {role!r}", "The roles are truth and results.")
        labels = _from_table(samples) if hasattr(samples, "to_batches") else _from_samples(samples)
        log = Log()
        self._labels = check_integrity(replace(labels, role=role or labels.role), log)
        self._findings: tuple[Finding, ...] = ()
        log.check()

    @cached_property
    def table(self) -> Any:
        """The `pyarrow.Table`, in schema 1."""
        from rrcdata.core.schema import to_arrow

        return to_arrow(self._labels)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets pyarrow, DuckDB and Polars take a Dataset as it is."""
        return self.table.__arrow_c_stream__(requested_schema)

    @property
    def role(self) -> Role:
        return self._labels.role

    @property
    def format(self) -> str | None:
        """The format that it was read as."""
        return self._labels.format

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The warnings and notices from reading it."""
        return self._findings

    def __len__(self) -> int:
        return len(self._labels.pictures)

    def __iter__(self) -> Iterator[Sample]:
        for part in self._labels.batches(4096):
            yield from _samples(part)

    def __contains__(self, item: object) -> bool:
        return item in self._positions if isinstance(item, str) else any(item == sample for sample in self)

    @overload
    def __getitem__(self, key: int | str) -> Sample: ...
    @overload
    def __getitem__(self, key: slice) -> "Dataset": ...
    def __getitem__(self, key: int | str | slice) -> "Sample | Dataset":
        """A picture, by position or by id; or a Dataset of some."""
        if isinstance(key, slice):
            return wrap(self._labels.take(np.arange(len(self))[key]))
        index = self._positions[key] if isinstance(key, str) else range(len(self))[key]
        return next(_samples(self._labels.part(index, index + 1)))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {picture_id: i for i, picture_id in enumerate(self._labels.pictures.id)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and bool(self.table.equals(other.table))

    def __repr__(self) -> str:
        return f"<Dataset: {len(self)} pictures, {len(self._labels.regions)} regions, {self.role}>"


def wrap(labels: Labels, findings: Iterable[Finding] = ()) -> Dataset:
    dataset = Dataset.__new__(Dataset)
    dataset._labels, dataset._findings = labels, tuple(findings)
    return dataset


def unwrap(dataset: Dataset) -> Labels:
    return dataset._labels


def _from_table(table: Any) -> Labels:
    from rrcdata.core.schema import from_arrow, role_of

    role = role_of(table.schema, None)
    return Labels.concat([from_arrow(batch, role) for batch in table.to_batches()] or [Builder().build(role)])


def _from_samples(samples: Iterable[Sample]) -> Labels:
    builder = Builder()
    for sample in samples:
        if not isinstance(sample, Sample):
            raise misuse(f"a Dataset is built from Samples, not from {type(sample).__name__}", "For files, use read().")
        builder.picture(
            sample.id,
            file_name=sample.file_name,
            width=sample.width,
            height=sample.height,
            split=sample.split,
            kind=sample.kind,
            labelled=sample.regions is not None,
            extra=extra_column.encode(sample.extra) if sample.extra else None,
        )
        for region in sample.regions or ():
            # Nobody may train on the mark, however the dataset was made. Only ReCTS has ### as readable text.
            marked = region.text == DONT_CARE and region.level is None
            builder.region(
                [value for point in region.points or () for value in point],
                text=None if marked else region.text,
                ignore=marked or bool(region.ignore),
                confidence=region.confidence,
                script=region.script,
                level=region.level,
                parent=region.parent,
                extra=extra_column.encode(region.extra) if region.extra else None,
            )
    labels = builder.build()
    return replace(labels, role="results") if labels.regions.scored.any() else labels


def _samples(labels: Labels) -> Iterator[Sample]:
    columns, pictures = labels.regions, labels.pictures
    regions = [
        Region(
            columns.shapes.ring(i).tolist(),
            columns.text[i],
            ignore=bool(columns.ignore[i]),
            confidence=confidence,
            script=columns.script[i],
            level=columns.level[i],
            parent=columns.parent[i],
            extra=extra_column.decode(columns.extra[i]) or None,
        )
        for i, confidence in enumerate(columns.confidence.tolist())
    ]
    for i, group in enumerate(labels.grouped(regions)):
        yield Sample(
            pictures.id[i],
            group if pictures.labelled[i] else None,
            file_name=pictures.file_name[i],
            width=pictures.width[i],
            height=pictures.height[i],
            split=pictures.split[i],
            kind=pictures.kind[i],
            extra=extra_column.decode(pictures.extra[i]) or None,
        )
