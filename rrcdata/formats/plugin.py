"""A format that someone else describes with a few functions on samples, put on the contract that all formats share."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from rrcdata.core.findings import Log, Place, excerpt, misuse, refusal
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels, Role
from rrcdata.core.records import Sample
from rrcdata.core.samples import from_samples, samples_of
from rrcdata.files.locating import places_of
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import (
    COMMON_SUFFIX_FIT,
    NO_FIT,
    OWN_SUFFIX_FIT,
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Holds,
    Reading,
    ReadRequest,
)
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.preview import FilePreview

FIRST_BYTES = 1 << 16
_COMMON_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".parquet")
_SAMPLES_AT_ONCE = 1024  # they are Python objects, and much larger than the columns that they become


@dataclass(frozen=True, kw_only=True)
class FormatPlugin:
    """A format whose files each hold many pictures.

    `read` yields the samples of one file, and `write` saves samples in one; without `write` the format is read-only.
    `holds` says what `write` keeps, and all else is counted as lost. `recognise` gets the first bytes of a file;
    without it, a file is recognised by its suffix.
    """

    name: str
    summary: str
    suffixes: tuple[str, ...]
    read: Callable[[Path], Iterable[Sample]]
    write: Callable[[Iterable[Sample], Path], None] | None = None
    holds: Holds | None = None
    recognise: Callable[[bytes], bool] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]*", str(self.name)):
            raise misuse(f"{excerpt(str(self.name))} cannot be a format's name", "Use a-z, digits and hyphens.")
        if isinstance(self.suffixes, str) or not self.suffixes or not all(s[:1] == "." for s in self.suffixes):
            raise misuse(f"the suffixes of {self.name} are not a tuple of endings", 'Give them as (".mine",).')
        if not isinstance(self.holds, Holds | None):
            raise misuse(f"what {self.name} holds is not a Holds", "Import it from rrcdata.plugins.")


def as_format(plugin: FormatPlugin) -> Format[FormatOptions]:
    if not isinstance(plugin, FormatPlugin):
        raise misuse(f"a plug-in is a FormatPlugin, not {type(plugin).__name__}", "Import it from rrcdata.plugins.")
    return Format(
        name=plugin.name,
        summary=plugin.summary,
        verified="a plug-in, which rrcdata has not checked",
        options=FormatOptions,
        suffixes=_suffixes(plugin),
        file=f"labels{plugin.suffixes[0]}",
        recognise=partial(_recognise, plugin),
        read=partial(_read, plugin),
        write=partial(_write, plugin, plugin.write) if plugin.write else None,
        holds=plugin.holds or Holds(ignore="no"),
    )


def _suffixes(plugin: FormatPlugin) -> tuple[str, ...]:
    return tuple(suffix.lower() for suffix in plugin.suffixes)


def _fits(plugin: FormatPlugin, preview: FilePreview) -> bool:
    if plugin.recognise is None:
        return preview.name.lower().endswith(_suffixes(plugin))
    try:
        return bool(plugin.recognise(preview.source.start(preview.name, FIRST_BYTES)))
    except Exception:  # it is asked about every file, and those of other formats must still be read
        return False


def _recognise(plugin: FormatPlugin, previews: Sequence[FilePreview]) -> int:
    """A plug-in's own suffix or test is a mark. A suffix that other formats have too says next to nothing."""
    fitting = [preview.name.lower() for preview in previews if _fits(plugin, preview)]
    if not fitting:
        return NO_FIT
    if any(name.endswith(_suffixes(plugin)) and not name.endswith(_COMMON_SUFFIXES) for name in fitting):
        return OWN_SUFFIX_FIT
    return SPECIFIC_FIT if plugin.recognise else COMMON_SUFFIX_FIT


@contextmanager
def _blaming(plugin: FormatPlugin, where: str | None) -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:
        place = Place(where, detail=f"{type(error).__name__}: {error}")
        raise refusal("plugin-failed", place, cause=f"the plug-in {plugin.name} raised an exception") from error


def _read(plugin: FormatPlugin, request: ReadRequest[FormatOptions], log: Log) -> Reading:
    def batches(preview: FilePreview) -> Iterator[Labels]:
        with _on_disk(preview) as path, _blaming(plugin, preview.where):
            samples = iter(plugin.read(path))
            while run := list(islice(samples, min(request.batch_size, _SAMPLES_AT_ONCE))):
                yield from_samples(run).with_pictures(file=preview.where)

    reading = each_list(request, documents(request, _suffixes(plugin), partial(_fits, plugin), log), batches, log)
    spool = Spool(reading.batches)
    role: Role = "results" if spool.profile.scored else "truth"
    return Reading(reading.files, (replace(batch, role=role) for batch in spool))


@contextmanager
def _on_disk(preview: FilePreview) -> Iterator[Path]:
    """A file of a zip is unpacked first. One in another encoding is handed over as UTF-8."""
    source = preview.source
    path = source.local_path(preview.name)
    if path is not None and source.encoding is None:
        yield Path(path)
        return
    with tempfile.TemporaryDirectory(prefix="rrcdata-") as folder:
        copy = Path(folder, base_name(preview.name))
        copy.write_bytes(source.text(preview.name).encode() if source.encoding else source.read(preview.name))
        yield copy


def _write(
    plugin: FormatPlugin,
    write: Callable[[Iterable[Sample], Path], None],
    batches: Spool,
    out: Output,
    options: FormatOptions,
) -> None:
    path = Path(out.reserve(out.main))
    with _blaming(plugin, None):
        write((sample for batch in batches for sample in samples_of(batch, places_of)), path)
        if not path.is_file():
            raise ValueError("it wrote no file at the path that it was given")
