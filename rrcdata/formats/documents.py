"""The walks over a source's label files, for formats that have one for many pictures, or one for each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from rrcdata.core.arrays import Ints
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, RrcdataError, UsageError
from rrcdata.core.ids import base_name, folder_prefix, id_of, ids_of, natural_key, relative_name
from rrcdata.core.labels import Labels
from rrcdata.core.repeats import among, repeated_hashes
from rrcdata.files.progress import progress
from rrcdata.files.source import common_folder
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.parsing.label_files import grouped_by_folder, label_files, pass_over
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches

Fits = Callable[[FilePreview], bool]


def documents(
    request: ReadRequest[Any], suffixes: tuple[str, ...], fits: Fits, log: Log, quiet: Sequence[str] = ()
) -> Iterator[FilePreview]:
    """The files that fit a format. If none does, all of them, so that their faults are named.

    A file whose name has one of the `quiet` words belongs to the format, and holds no labels.
    """
    source = request.source
    names = sorted(label_files(source, suffixes), key=natural_key)
    if not source.is_file:
        names = [name for name in names if not any(word in base_name(name).lower() for word in quiet)]
    others = []
    for name in names:
        preview = request.preview(name)
        if source.is_file or fits(preview):
            yield preview
        else:
            others.append(name)
    if len(others) == len(names):
        yield from map(request.preview, others)
    else:
        for name in others:
            pass_over(request.preview(name), log)


def each_document(
    request: ReadRequest[Any], suffixes: tuple[str, ...], fits: Fits, read: Callable[[FilePreview], Labels], log: Log
) -> Reading:
    """For a format whose files hold many pictures, and are parsed at once."""
    return each_list(request, documents(request, suffixes, fits, log), lambda preview: [read(preview)], log)


def each_list(
    request: ReadRequest[Any], files: Iterable[FilePreview], read: Callable[[FilePreview], Iterable[Labels]], log: Log
) -> Reading:
    """For a format whose files list many pictures by name. A file that is refused adds none of its batches.

    A picture's id depends on whether a later line has the same stem, so the batches wait in a spool until the end.
    """
    file_of_batch: list[str] = []
    readable: dict[str, None] = {}

    def batches() -> Iterator[Labels]:
        for preview in files:
            try:
                for batch in read(preview):
                    file_of_batch.append(preview.name)
                    yield batch
                readable[preview.name] = None
            except UsageError:
                raise
            except RrcdataError as error:
                log.extend(error.findings)

    spool = Spool(batches())
    shared = common_folder(list(readable))

    def placed() -> Iterator[Labels]:
        named = zip(file_of_batch, spool, strict=False)  # a spool of nothing has one empty batch
        return (in_folder(batch, name.removeprefix(shared)) for name, batch in named if name in readable)

    wheres = list(map(request.source.where, readable))
    repeated = repeated_hashes(batch.pictures.id for batch in placed())
    rivals = _rival_ids(placed(), repeated) if len(repeated) else set()
    return Reading(wheres, (_with_extensions(batch, rivals, log) for batch in placed()), unique=not len(repeated))


def in_folder(labels: Labels, label_file: str) -> Labels:
    """Where label files lie in different folders, those become part of the ids and names."""
    folder = folder_prefix(label_file)
    return labels.within_folder(folder) if folder else labels


def _rival_ids(batches: Iterable[Labels], repeated: Ints) -> set[str]:
    """The ids that several file names give, as `a.jpg` and `a.png` do."""
    names: set[str] = set()
    for batch in batches:
        concerned = among(batch.pictures.id, repeated)
        names.update(map(relative_name, filter(None, batch.pictures.file_name[concerned])))
    return {picture_id for picture_id, count in Counter(map(id_of, names)).items() if count > 1}


def _with_extensions(labels: Labels, rivals: set[str], log: Log) -> Labels:
    if not rivals:
        return labels
    pictures = labels.pictures
    shared = pictures.id.where(rivals.__contains__) & (pictures.file_name.lengths() > 0)
    labels.flag_pictures(log, "same-stem", shared, pictures.file_name.__getitem__)
    return labels.with_pictures(id=pictures.id.changed(shared, map(relative_name, pictures.file_name[shared])))


class PictureDocuments:
    """The files of a format that has a document for each picture, which is named after it."""

    def __init__(self, request: ReadRequest[Any], suffixes: tuple[str, ...], fits: Fits) -> None:
        self._request = request
        candidates = label_files(request.source, suffixes)
        with_notes = request.source.select(suffixes)
        self._ids = dict(zip(with_notes, ids_of(with_notes), strict=True))
        self.names = sorted(candidates, key=lambda name: natural_key(self._ids[name]))
        with_labels = [] if request.source.is_file else self._in_folders_with_labels(fits)
        self._fits = fits if with_labels else None  # if none fits, all are read, so that their faults are named
        self.wheres = list(map(request.source.where, with_labels or self.names))
        shared = relative_name(common_folder(with_labels or self.names))
        self._shared = shared and shared + "/"

    def _in_folders_with_labels(self, fits: Fits) -> list[str]:
        """A stray file in another folder must not change the ids of the labels."""
        groups = (names for names in grouped_by_folder(self.names) if any(map(fits, map(self._request.preview, names))))
        return [name for names in groups for name in names]

    def batches(
        self, read: Callable[[FilePreview, str, Builder, Log], None], log: Log, names: Sequence[str] | None = None
    ) -> Iterator[Labels]:
        """`read` adds one picture, given its id. `names` is a sample to decide on; by default all are read."""

        def add(preview: FilePreview, builder: Builder) -> None:
            if self._fits and not self._fits(preview):
                pass_over(preview, log)
                return
            try:
                read(preview, self._ids[preview.name], builder, log)
            except RrcdataError as error:
                if error.findings[0].code == "missing-extra":
                    raise
                log.extend(error.findings)

        names = self.names if names is None else names
        previews = progress(map(self._request.preview, names), len(names), "reading")
        return map(self._without_shared_folder, built_batches(self._request, previews, add))

    def _without_shared_folder(self, labels: Labels) -> Labels:
        return labels.without_folder(self._shared) if self._shared else labels
