"""The table itself, as Parquet: one file, or a folder of shards."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal

from pydantic import Field

from rrcdata.core.ahead import made_ahead
from rrcdata.core.batching import regrouped, runs_of
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.remembering import with_notes, with_remembered
from rrcdata.core.schema import from_arrow, metadata_of, schema_for, to_arrow
from rrcdata.core.tracks import from_video, with_video_marks
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import EVERYTHING, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.generic.parquet_folders import picture_folders, remembered_folder, stored_folder
from rrcdata.formats.parsing import parquet_files
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.video_corners import with_rings

ROW_GROUP_REGIONS = 1 << 17
_REPEATING = ("script", "level", "points.list.element.x", "points.list.element.y")  # of a region
# A dictionary and statistics for every column would make writing half as slow again, and the file no smaller.
_ENCODING = {
    "write_statistics": ["id", "width", "height", "split", "kind"],
    "use_dictionary": ["width", "height", "split", "kind", *(f"regions.list.element.{name}" for name in _REPEATING)],
    "dictionary_pagesize_limit": 1 << 16,  # whole coordinates fit, and decimal ones are given up on soon
}


class ParquetOptions(FormatOptions):
    shard_size: int | None = Field(None, ge=1, description="Write a folder of files with this many pictures each.")
    pictures: Literal["embed", "none"] | None = Field(
        None, description="Store the pictures' bytes, or neither those nor where they are. By default, their folders."
    )

    @property
    def needs_folder(self) -> bool:
        return self.shard_size is not None


def _read(request: ReadRequest[ParquetOptions], log: Log) -> Reading:
    names = sorted(label_files(request.source, (".parquet",)), key=natural_key)
    files = [FilePreview(request.source, name) for name in names]
    role = _role(files, request)
    batches = (batch for file in files for batch in _batches(file, role, request.batch_size))
    return Reading([file.where for file in files], chain(batches, [Labels.empty(role)]))


def _role(files: list[FilePreview], request: ReadRequest[ParquetOptions]) -> Role:
    noted = set(map(_noted_role, files))
    if len({role or "truth" for role in noted}) > 1:
        cause = "the files mix truth and results"
        raise refusal("bad-file", Place(str(request.source.path)), cause=cause, cure="Name one.")
    if noted != {None}:
        return "results" if "results" in noted else "truth"
    # pandas and DuckDB drop the note of the role, and only a model gives every region a confidence.
    role: Role = "truth"
    for batch in (batch for file in files for batch in _batches(file, "truth", request.batch_size)):
        if not batch.regions.predicted.all():
            return "truth"
        if len(batch.regions):
            role = "results"
    return role


def _noted_role(preview: FilePreview) -> Role | None:
    with parquet_files.opened(preview) as file:
        return metadata_of(file.schema_arrow, preview.where).role


def _batches(preview: FilePreview, role: Role, size: int) -> Iterator[Labels]:
    partition = parquet_files.partition_of(preview)
    with parquet_files.opened(preview) as file:
        stored = metadata_of(file.schema_arrow, preview.where).picture_folders
        folders = [remembered_folder(folder, preview) for folder in stored]
        for batch in parquet_files.record_batches(file, size):
            yield _with_mended_videos(with_remembered(from_arrow(batch, role, preview.where, partition), folders))


def _with_mended_videos(labels: Labels) -> Labels:
    """Release 0.1.0 stored a video's corners as its XML listed them, and some of its marks as texts."""
    filmed = from_video(labels)
    return with_rings(with_video_marks(labels, filmed), filmed, by_frame=True) if filmed.any() else labels


def _write(batches: Spool, out: Output, options: ParquetOptions) -> None:
    if options.shard_size and out.single_file:
        raise misuse("shards need a folder", "Name a folder as the destination.")
    profile = batches.profile
    folders = picture_folders(batches) if options.pictures is None else []
    schema = schema_for(profile.role, [stored_folder(folder, out.final_folder()) for folder in folders])
    noted = (with_notes(batch, folders) for batch in batches)
    write = _write_labels
    if options.pictures == "embed" or (profile.embedded and options.pictures is None):
        write = partial(_write_with_pictures, every=options.pictures == "embed")
    if options.shard_size is None:
        write(noted, out, out.main, schema)
        return
    shards = runs_of(noted, options.shard_size) if profile.pictures else [noted]
    for number, shard in enumerate(shards):
        write(shard, out, f"part-{number:05}.parquet", schema)


def _write_labels(batches: Iterable[Labels], out: Output, name: str, schema: Any) -> None:
    with parquet_files.writer(out, name, schema, **_ENCODING) as writer:
        for table in made_ahead(map(to_arrow, regrouped(batches, ROW_GROUP_REGIONS))):
            writer.write_table(table)


def _write_with_pictures(batches: Iterable[Labels], out: Output, name: str, schema: Any, *, every: bool) -> None:
    with parquet_files.writer(out, name, parquet_files.with_image_field(schema)) as writer:
        for run in runs_of(batches, parquet_files.ROWS_WITH_PICTURES):
            group = Labels.concat(list(run))
            wanted = group.pictures.picture.present if every else group.pictures.embedded
            writer.write_table(parquet_files.with_image_column(to_arrow(group), group.pictures, wanted))


def _holds(profile: Profile, options: ParquetOptions) -> Holds:
    return replace(EVERYTHING, pictures="required") if options.pictures == "embed" else EVERYTHING


PARQUET = Format(
    name="parquet",
    summary="rrcdata's own table, which holds all that any format can say",
    verified="pyarrow, DuckDB and Hugging Face's `datasets`, which load the export",
    options=ParquetOptions,
    suffixes=(".parquet",),
    file="labels.parquet",
    recognise=any_file(parquet_files.is_parquet),
    read=_read,
    write=_write,
    holds=_holds,
    lossless=True,
)
