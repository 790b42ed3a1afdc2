"""The one walk over an engine's files. A format says which files are its own, and parses one into pages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, owners
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.labels import Labels, Pictures, Role
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import Fits, documents
from rrcdata.formats.engines.naming import Origin, name_pages
from rrcdata.formats.engines.pages import Page, add_page
from rrcdata.formats.parsing.failures import refuse_failure, saved_failure
from rrcdata.formats.parsing.marks import with_hashes_as_texts, with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.picture_sizes import flag_missing_sizes, found_sizes

_PIXELS = (0.0, 0.0)  # in place of an extent


class EngineOptions(FormatOptions):
    names: Literal["stated", "files"] = Field(
        "stated", description="To read: with files, each picture is named after its file, whatever that states."
    )


@dataclass(frozen=True, kw_only=True)
class Engine:
    name: str
    suffixes: tuple[str, ...]
    fits: Fits  # whether a file has a mark that only this format has
    pages: Callable[[FilePreview, Log], Iterable[Page]]  # a ValueError refuses the file
    labels_too: bool = False  # people save their truth in it as well, which then has no confidences

    def format(self, **described: Any) -> Format[EngineOptions]:
        """The keywords are those of `Format`."""
        described.setdefault("recognise", any_file(self.fits, SPECIFIC_FIT))
        described.setdefault("read", self.read)
        return Format(name=self.name, suffixes=self.suffixes, options=EngineOptions, **described)

    def owns(self, file: FilePreview) -> bool:
        """A result without text, or a failure, is of its neighbours' format. Passed over, it would seem not run."""
        if self.fits(file):
            return True
        return ".json" in self.suffixes and (file.is_nothing or bool(saved_failure(file)))

    def read(self, request: ReadRequest[EngineOptions], log: Log) -> Reading:
        return self.read_files(documents(request, self.suffixes, self.owns, log), request, log)

    def read_files(self, files: Iterable[FilePreview], request: ReadRequest[EngineOptions], log: Log) -> Reading:
        """The ids, the sizes and the role depend on all the files, so the batches wait in a spool until the end."""
        origins: list[Origin] = []
        extents: list[tuple[float, float]] = []

        def add(item: tuple[FilePreview, Page], builder: Builder) -> None:
            file, page = item
            name = page.name if request.options.names == "stated" else None
            origins.append(Origin(file.name, name, page.number, page.has_siblings))
            extents.append(page.extent or _PIXELS)
            add_page(page, file.name, self.name, file.where, builder, log)

        pages = ((file, page) for file in files for page in self._parsed(file, log))
        spool = Spool(built_batches(request, pages, add))
        ids, names = name_pages(origins, request.source, log)
        pictures = spool.without_regions().pictures.with_columns(id=ids, file_name=names)
        is_truth = self.labels_too and not spool.profile.scored
        role = request.options.role or ("truth" if is_truth else "results")
        batches = _in_pixels(spool, pictures, np.array(extents).reshape(-1, 2), request, log)
        wheres = list(dict.fromkeys(pictures.file))
        return Reading(wheres, (self.in_role(batch, role, log) for batch in batches))

    def _parsed(self, file: FilePreview, log: Log) -> list[Page]:
        """No pages, if the file is refused."""
        try:
            if ".json" in self.suffixes and file.is_nothing:
                return [Page([])]
            refuse_failure(saved_failure(file), file.where)
            return [_checked(page) for page in self.pages(file, log)]
        except RrcdataError as error:
            log.extend(error.findings)
        except ValueError as error:
            cause = f"the file does not have the structure of {self.name}"
            log.add("bad-file", Place(file.where, detail=str(error)[:200]), cause=cause)
        except RecursionError:
            log.add("limit", Place(file.where), cause="the file is nested past the parser's limit")
        return []

    def in_role(self, labels: Labels, role: Role, log: Log) -> Labels:
        """An engine that reads ### has read a text. Only a person means do-not-care by it."""
        labels = replace(labels, role=role)
        if self.labels_too and role == "truth":
            return with_marks(labels, log)
        return with_hashes_as_texts(self.name, labels)


def _checked(page: Page) -> Page:
    if page.extent is None or all(0 < side < np.inf for side in page.extent):
        return page
    if page.found:
        raise ValueError("its coordinates are no pixels, and the page has no width and height to scale them by")
    return replace(page, extent=None)


def _in_pixels(
    spool: Spool, pictures: Pictures, extents: Floats, request: ReadRequest[EngineOptions], log: Log
) -> Iterator[Labels]:
    """The batches with these pictures. `extents` has each one's width and height in the unit of its points."""
    relative = extents[:, 0] > 0
    if (relative & ~pictures.sized).any():
        sizes = np.where(relative[:, None], _sizes(pictures, request, log), pictures.sizes)
        pictures = pictures.with_columns(width=sizes[:, 0], height=sizes[:, 1])
    start = 0
    for batch in spool:
        own = slice(start, start + len(batch.pictures))
        start = own.stop
        labels = replace(batch, pictures=pictures[own])
        yield _scaled(labels, extents[own], log) if relative[own].any() else labels


def _sizes(pictures: Pictures, request: ReadRequest[EngineOptions], log: Log) -> Ints:
    sizes = found_sizes(pictures, request, log)
    if sizes.all() or request.truth_sizes is None:
        return sizes
    return np.where(sizes > 0, sizes, request.truth_sizes(pictures))


def _scaled(labels: Labels, extents: Floats, log: Log) -> Labels:
    relative = extents[:, 0] > 0
    cause = "the coordinates are no pixels, so the picture's size is needed, and it is not known"
    flag_missing_sizes(labels.keep_pictures(relative), log, cause=cause)
    scalable = (relative & labels.pictures.sized)[:, None]
    sizes = np.where(scalable, labels.pictures.sizes, 1)
    extents = np.where(scalable, extents, 1)
    shapes = labels.regions.shapes
    picture = labels.owner[owners(shapes.offsets)]
    with np.errstate(over="ignore"):  # what is not finite is refused after reading
        return labels.with_regions(shapes=shapes.moved(shapes.xy * sizes[picture] / extents[picture]))
