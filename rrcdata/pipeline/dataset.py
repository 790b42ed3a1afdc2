"""`Dataset`: the public face of the table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from rrcdata.core.boundary import guarded, not_unicode
from rrcdata.core.findings import Finding, Log, misuse, plural
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels, Role
from rrcdata.core.records import Sample
from rrcdata.core.remembering import with_remembered
from rrcdata.core.samples import from_samples, samples_of
from rrcdata.core.schema import from_arrow, metadata_of, to_arrow
from rrcdata.files.locating import places_of, with_places
from rrcdata.files.spool import Spool
from rrcdata.files.viewing import picture_of, told_by_all
from rrcdata.formats.contract import EVERYTHING
from rrcdata.pipeline.source_notes import with_noted_sources, with_source_notes

if TYPE_CHECKING:
    from PIL.Image import Image


class _Overview(NamedTuple):
    batches: Iterable[Labels]
    pictures: int
    title: str

    @staticmethod
    def of(batches: Iterable[Labels], pictures: int, regions: int, role: Role) -> "_Overview":
        counts = f"{plural(pictures, 'picture')}, {plural(regions, 'region')}"
        return _Overview(batches, pictures, f"Dataset: {counts}, {role}")


class Dataset:
    """The labels of some pictures, in memory. It cannot be changed.

    It behaves like a list with a `Sample` for each picture. Index it by position or by id to get one, or with a slice
    to get a smaller dataset. pyarrow, DuckDB and Polars take it as a table.

    Args:
        samples: The pictures, or a `pyarrow.Table` with the columns of `Dataset.table`.
        role: Whether these are true labels or predictions. By default, they are predictions if a region has a
            confidence, or if the table's metadata says so.

    Example:
        >>> word = rrcdata.Region.from_box(10, 20, 110, 60, "OPEN")
        >>> dataset = rrcdata.Dataset([rrcdata.Sample("door", [word]), rrcdata.Sample("wall")])
        >>> dataset
        <Dataset: 2 pictures, 1 region, truth>
        >>> dataset["door"].regions[0].text, dataset[1].id, "roof" in dataset
        ('OPEN', 'wall', False)
    """

    _batches: Spool

    def __init__(self, samples: Iterable[Sample] | Any = (), *, role: Role | None = None) -> None:
        if role not in (None, "truth", "results"):
            raise misuse(f"unknown role {role!r}", "The roles are truth and results.")
        if not hasattr(samples, "to_batches") and not isinstance(samples, Iterable):
            raise misuse(f"a Dataset is built from Samples, not from one {type(samples).__name__}", "Give a list.")
        log = Log()
        try:
            labels = _from_table(samples) if hasattr(samples, "to_batches") else from_samples(samples)
        except UnicodeEncodeError as error:
            raise not_unicode(error) from None
        self._labels = check_integrity(replace(labels, role=role or labels.role), log)
        self._findings: tuple[Finding, ...] = ()
        log.check()

    @cached_property
    def _labels(self) -> Labels:
        """Only a dataset from `wrap_batches` starts without them."""
        return unwrap(wrap(self._batches.whole()))

    @cached_property
    def table(self) -> Any:
        """The labels as a `pyarrow.Table`, with a row for each picture and the columns of rrcdata's Parquet files.

        Example:
            >>> rrcdata.read("gt").table.column_names
            ['id', 'file_name', 'width', 'height', 'split', 'kind', 'regions', 'extra']
        """
        return to_arrow(with_source_notes(self._labels, EVERYTHING))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets pyarrow, DuckDB and Polars take a Dataset as it is."""
        return self.table.__arrow_c_stream__(requested_schema)

    def to_pandas(self, *, keep_empty: bool = False) -> Any:
        """Give the labels as a data frame with a row for each region. This needs the extra `pandas`.

        Args:
            keep_empty: Also gives a row to each picture without regions, in which the region's columns are missing.
                A further column, `labelled`, then tells a picture without text from one that nobody has labelled.

        Returns:
            A `pandas.DataFrame`. It has the fields of each `Region`, and its box as `xmin`, `ymin`, `xmax` and `ymax`.
            The column `region` is its position in its picture. The other columns are the fields of that picture, whose
            `extra` is called `picture_extra`.

        Example:
            >>> frame = rrcdata.read("gt").to_pandas()
            >>> frame.loc[1, ["id", "region", "text"]].to_dict()
            {'id': 'img_1', 'region': 1, 'text': 'OPEN'}
        """
        from rrcdata.pipeline.data_frames import data_frame  # on use, so that a command starts sooner

        return data_frame(self._labels, keep_empty=keep_empty)

    @property
    def role(self) -> Role:
        """`"truth"` for true labels, or `"results"` for predictions.

        Example:
            >>> rrcdata.read("gt").role, rrcdata.read("pred").role
            ('truth', 'results')
        """
        return self._labels.role

    @property
    def format(self) -> str | None:
        """The name of the format that it was read as, or `None` if it was built in memory.

        Example:
            >>> rrcdata.read("gt").format
            'polygons'
        """
        return self._labels.format

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The warnings and notices from reading it, each as a `Finding`.

        Example:
            >>> lines = rrcdata.read("gt", level="line")  # these labels have only words
            >>> [finding.code for finding in lines.findings]
            ['nothing-left', 'other-levels']
        """
        return self._findings

    def picture(self, key: str | int) -> "Image":
        """Open one of the pictures.

        Args:
            key: The picture's id, or its position.

        Returns:
            The Pillow image. If an EXIF tag says to turn it, it is given in the way that the outlines lie on it.

        Example:
            >>> rrcdata.read("gt", images="images").picture("img_1").size
            (640, 360)
        """
        with guarded():
            return picture_of(self._labels, self._position(key), lambda: self._told_frames)

    @cached_property
    def _told_frames(self) -> set[str]:
        return told_by_all(self._labels)

    def __len__(self) -> int:
        return len(self._labels.pictures)

    def __iter__(self) -> Iterator[Sample]:
        return samples_of(self._labels, places_of)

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
        index = self._position(key)
        return next(samples_of(self._labels.part(index, index + 1), places_of))

    def _position(self, key: int | str) -> int:
        return self._positions[key] if isinstance(key, str) else range(len(self))[key]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {picture_id: i for i, picture_id in enumerate(self._labels.pictures.id)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and bool(to_arrow(self._labels).equals(to_arrow(other._labels)))

    def __repr__(self) -> str:
        return f"<{self._overview().title}>"

    def _repr_html_(self) -> str:
        """A table of the first pictures, for a notebook."""
        from rrcdata.pipeline.notebook import table_of  # on use, so that a command starts sooner

        return table_of(*self._overview())

    def _overview(self) -> _Overview:
        """Showing a dataset must not bring its batches into memory."""
        if "_labels" in vars(self):
            return _Overview.of([self._labels], len(self), len(self._labels.regions), self.role)
        profile = self._batches.profile
        return _Overview.of(self._batches, profile.pictures, profile.regions, profile.role)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the places of the pictures, and need not search again."""
        return wrap, (with_places(self._labels, Log()), self._findings)


def wrap(labels: Labels, findings: Iterable[Finding] = ()) -> Dataset:
    """Hand labels to the user. Their stores are let go: while rrcdata has an LMDB open, no other code can open it."""
    for store in labels.pictures.picture.stores:
        store.release()
    dataset = Dataset.__new__(Dataset)
    dataset._labels = labels
    dataset._findings = tuple(findings)
    return dataset


def wrap_batches(batches: Spool, findings: Iterable[Finding] = ()) -> Dataset:
    """The same for labels that come into memory only if the user looks at them."""
    for store in batches.stores:
        store.release()
    dataset = Dataset.__new__(Dataset)
    dataset._batches = batches
    dataset._findings = tuple(findings)
    return dataset


def unwrap(dataset: Dataset) -> Labels:
    return dataset._labels


def _from_table(table: Any) -> Labels:
    role = metadata_of(table.schema, None).role or "truth"
    labels = Labels.concat([from_arrow(batch, role) for batch in table.to_batches()] or [Labels.empty(role)])
    labels = with_noted_sources(labels)
    return with_remembered(labels, folders=[])  # a table does not know which file its folders are relative to
