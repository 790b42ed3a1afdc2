"""A format that someone else describes with a few functions on samples, put on the contract that all formats share."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

from rrcdata.core.boundary import check_fields
from rrcdata.core.findings import Log, Place, excerpt, misuse, refusal
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Kind, Labels, Level, Role
from rrcdata.core.records import Sample
from rrcdata.core.samples import from_samples, samples_of
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.locating import places_of
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats import contract
from rrcdata.formats.contract import (
    COMMON_SUFFIX_FIT,
    NO_FIT,
    OWN_SUFFIX_FIT,
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Need,
    Reading,
    ReadRequest,
)
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

FIRST_BYTES = 1 << 16
_SAMPLES_AT_ONCE = 1024  # they are Python objects, and much larger than the columns that they become


@dataclass(frozen=True, kw_only=True)
class Holds:
    """What the `write` function of a `plugins.FormatPlugin` keeps.

    All else is taken out before it runs, and counted as lost. By default, it keeps the ids, outlines and texts of
    scenes. `"no"` means that the format has no place for a value, `"optional"` that it has one, and `"required"` that
    it cannot do without.

    Attributes:
        kinds: The kinds of picture that it can hold, as in `Sample`.
        shape: The outlines that it can hold. A `"polygon"` has three points or more, a `"quad"` has four corners, a
            `"rotated"` rectangle may be slanted, and a `"rectangle"` is upright.
        integers: Whether coordinates must be whole numbers.
        text: Whether it keeps the texts.
        ignore: How it keeps do-not-care regions: not at all, by the mark `###` as their text, or by their flag
            `ignore`.
        confidence: Whether it keeps the confidences.
        script: Whether it keeps the scripts.
        size: Whether it keeps the pictures' sizes.
        file_name: Whether it keeps the pictures' file names.
        levels: The levels that it can tell apart.
        parent: Whether it keeps each region's parent.
        split: Whether it keeps each picture's split.
        unlabelled: Whether it can hold pictures that nobody has labelled.
        extra: The keys of `extra` that it keeps, or `None` for all.

    Example:
        >>> holds = rrcdata.plugins.Holds(shape="quad", confidence="optional")
        >>> holds.text, holds.ignore
        ('optional', 'no')
    """

    kinds: tuple[Kind, ...] = ("scene",)
    shape: Literal["any", "polygon", "quad", "rotated", "rectangle", "none"] = "any"
    integers: bool = False
    text: Need = "optional"
    ignore: Literal["no", "mark", "flag"] = "no"
    confidence: Need = "no"
    script: Need = "no"
    size: Need = "no"
    file_name: Need = "no"
    levels: tuple[Level, ...] = ()
    parent: bool = False
    split: bool = False
    unlabelled: bool = False
    extra: tuple[str, ...] | None = ()

    def __post_init__(self) -> None:
        check_fields(self)
        if self.ignore == "mark" and self.text == "no":
            raise misuse("a format without texts cannot hold the mark ###", 'Use ignore="flag" or ignore="no".')


@dataclass(frozen=True, kw_only=True)
class FormatPlugin:
    """A format of your own, whose files each hold many pictures.

    Add it to the running program with `plugins.register()`. An installed package adds it everywhere through the entry
    point group `rrcdata.formats`.

    Attributes:
        name: What the format is called: a lower-case letter, and then such letters, digits and hyphens.
        summary: One line about it, for the command `rrcdata formats`.
        suffixes: The endings of its files, such as `(".signs",)`. In a folder or a zip, only such files are read.
        read: Gets the `Path` of one file, and yields a `Sample` for each picture in it. A file in a zip is unpacked
            first, and one whose `encoding` was named is handed over as UTF-8.
        write: Gets the samples and a `Path`, and saves them as that one file. It may go through the samples more than
            once. Without it, the format is read-only.
        holds: What `write` keeps. By default, that is the ids, outlines and texts of scenes.
        recognise: Gets the first 64 KiB of a file as bytes, and says whether it is of this format. Without it, the
            suffix decides. One that a built-in format has too, such as `.json`, then counts only for files that no
            other format claims.

    Example:
        >>> def read(path):
        ...     for name in path.read_text("utf-8").split():
        ...         yield rrcdata.Sample(name)
        >>> plugin = rrcdata.plugins.FormatPlugin(
        ...     name="blanks", summary="Pictures without text", suffixes=(".blanks",), read=read
        ... )
        >>> plugin.name
        'blanks'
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
            raise misuse(f"{excerpt(str(self.name))} cannot be a format's name", "Use a-z first, then a-z, 0-9 and -.")
        if isinstance(self.suffixes, str) or not self.suffixes or not all(s[:1] == "." for s in self.suffixes):
            raise misuse(f"the suffixes of {self.name} are not a tuple of endings", 'Give them as (".mine",).')
        if not isinstance(self.holds, Holds | None):
            raise misuse(f"what {self.name} holds is not a Holds", "Import it from rrcdata.plugins.")


def as_format(plugin: FormatPlugin, common_suffixes: Iterable[str]) -> Format[FormatOptions]:
    """`common_suffixes` are those of the built-in formats."""
    if not isinstance(plugin, FormatPlugin):
        raise misuse(f"a plug-in is a FormatPlugin, not {type(plugin).__name__}", "Import it from rrcdata.plugins.")
    suffixes = tuple(suffix.lower() for suffix in plugin.suffixes)
    own_suffixes = tuple(set(suffixes).difference(common_suffixes))
    adapter = _Adapter(plugin, plugin.holds or Holds(), suffixes, own_suffixes)
    return Format(
        name=plugin.name,
        summary=plugin.summary,
        verified="a plug-in, which rrcdata has not checked",
        options=FormatOptions,
        suffixes=suffixes,
        file=f"labels{plugin.suffixes[0]}",
        recognise=adapter.recognise,
        read=adapter.read,
        write=partial(adapter.write, plugin.write) if plugin.write else None,
        holds=contract.Holds(**vars(adapter.holds)),
    )


@dataclass(frozen=True)
class _Adapter:
    plugin: FormatPlugin
    holds: Holds
    suffixes: tuple[str, ...]
    own_suffixes: tuple[str, ...]  # which no built-in format has

    def recognise(self, previews: Sequence[FilePreview]) -> int:
        """A plug-in's own suffix or test is a mark. A suffix that other formats have too says next to nothing."""
        fitting = list(filter(self._fits, previews))
        if not fitting:
            return NO_FIT
        if any(map(self._has_own_suffix, fitting)):
            return OWN_SUFFIX_FIT
        return SPECIFIC_FIT if self.plugin.recognise else COMMON_SUFFIX_FIT

    def _has_own_suffix(self, preview: FilePreview) -> bool:
        return preview.name.lower().endswith(self.own_suffixes)

    def _fits(self, preview: FilePreview) -> bool:
        if self.plugin.recognise is None:
            return preview.name.lower().endswith(self.suffixes)
        first_bytes = preview.source.start(preview.name, FIRST_BYTES)
        with self._blamed(preview.where):
            try:
                return bool(self.plugin.recognise(first_bytes))
            except Exception as error:  # it is asked about every file, and gets bytes that are cut off anywhere
                if isinstance(error, TypeError) and self._has_own_suffix(preview):  # as when it takes them for text
                    raise
                return self._has_own_suffix(preview)

    @contextmanager
    def _blamed(self, where: str) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            place = Place(where, detail=f"{type(error).__name__}: {error}")
            raise refusal("plugin-failed", place, cause=f"the plug-in {self.plugin.name} failed") from error

    def read(self, request: ReadRequest[FormatOptions], log: Log) -> Reading:
        def batches(preview: FilePreview) -> Iterator[Labels]:
            with _on_disk(preview) as path, self._blamed(preview.where):
                samples = iter(self.plugin.read(path))
                while run := list(islice(samples, min(request.batch_size, _SAMPLES_AT_ONCE))):
                    labels = from_samples(run).with_pictures(file=preview.where)
                    yield with_marks(labels, log) if self.holds.ignore == "mark" else labels

        reading = each_list(request, documents(request, self.suffixes, self._fits, log), batches, log)
        spool = Spool(reading.batches)
        role: Role = "results" if spool.profile.scored else "truth"
        return Reading(reading.files, (replace(batch, role=role) for batch in spool))

    def write(
        self, write: Callable[[Iterable[Sample], Path], None], batches: Spool, out: Output, options: FormatOptions
    ) -> None:
        path = Path(out.reserve(out.main))
        expected = {path.name, *os.listdir(path.parent)}
        with self._blamed(path.name):
            write(_Samples(batches, marked=self.holds.ignore == "mark"), path)
            if not path.is_file():
                raise ValueError("it wrote no file at the path that it was given")
            if others := sorted(set(os.listdir(path.parent)) - expected):
                raise ValueError(f"it may write one file only, and also wrote {others[0]}")


@dataclass(frozen=True)
class _Samples:
    """A writer may go through them more than once."""

    batches: Spool
    marked: bool

    def __iter__(self) -> Iterator[Sample]:
        for batch in self.batches:
            if self.marked:
                batch = batch.with_regions(text=batch.regions.text.replaced(batch.regions.ignore, DONT_CARE))
            yield from samples_of(batch, places_of)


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
