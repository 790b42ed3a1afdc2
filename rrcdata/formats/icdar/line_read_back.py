"""Making sure that written lines of points read back as what they were.

The lines do not say what their columns are, so a text can pass for a confidence, a script, a flag or a point. Other
programs fix their spelling, so nothing can be escaped. Where they would be misread, a manifest goes beside them.
"""

from itertools import zip_longest
from typing import Any

import numpy as np

from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.icdar.line_manifest import remove_old_manifest, spec_of, write_manifests
from rrcdata.formats.icdar.line_options import LineOptions
from rrcdata.formats.icdar.line_reader import LineReader, SampledFiles, contents
from rrcdata.formats.icdar.line_syntax import OUTLINES, QUADS, SYNTAXES, Syntax
from rrcdata.formats.icdar.line_writer import fields_to_write, file_names
from rrcdata.formats.parsing.line_grammar import MARKER
from rrcdata.formats.plausibility import with_plausible_texts
from rrcdata.formats.recognition import recognise

_Files = dict[str, list[tuple[Any, ...]]]  # what the regions of each file say, by its name in the source


def secure_reading(syntax: Syntax, batches: Spool, out: Output, options: LineOptions) -> None:
    """Read a sample of the files that were just written, and add a manifest if they would be misread."""
    remove_old_manifest(out)
    if not batches.profile.regions:
        return
    folder = out.stage.folder / out.folder
    source = Source(folder / out.main if out.single_file else folder)
    files = SampledFiles(source, Log())
    meant = _as_written(syntax, batches, source, files, options)
    if _as_recognised(_spelled_as(syntax, batches, source), source, files) == meant:
        return
    fields = fields_to_write(syntax, batches.profile, options)
    named = options.model_copy(update={"fields": fields, "numbered": False})
    sample = LineReader(ReadRequest(source, named), files, syntax, Log()).sample()
    _refuse_differences(meant, _by_file(sample, files))
    write_manifests(out, source, spec_of(syntax.name, fields, options))


def _as_written(syntax: Syntax, batches: Spool, source: Source, files: SampledFiles, options: LineOptions) -> _Files:
    sampled = {file.name for file in files.sample}
    written: _Files = {}
    for batch in batches:
        names = source.names if source.is_file else file_names(syntax, batch, options)
        rows = [row for row, name in enumerate(names) if name in sampled]
        chosen = batch.take(np.array(rows, np.int64))
        written.update(zip([names[row] for row in rows], contents(chosen), strict=True))
    return written


def _spelled_as(syntax: Syntax, batches: Spool, source: Source) -> Syntax:
    """Nothing but quadrilaterals, and no marker among them, is ic15 to the letter."""
    if syntax != OUTLINES or not all(np.all(batch.regions.shapes.counts == 4) for batch in batches):
        return syntax
    return syntax if any(MARKER.encode() in data for data in source.read_all(source.names)) else QUADS


def _as_recognised(own: Syntax, source: Source, files: SampledFiles) -> _Files | None:
    """None if the files would be refused, or if the sample cannot speak for the others."""
    log = Log()
    try:
        format = recognise(source).format
        if format.name not in SYNTAXES or (format.name != own.name and not files.sample_is_whole):
            return None
        request = ReadRequest(source, format.options.model_construct())
        sample = LineReader(request, files, SYNTAXES[format.name], log).sample()
    except RrcdataError:
        return None
    (sample,) = with_plausible_texts([sample], format.name, log)
    return None if log.failed else _by_file(sample, files)


def _by_file(labels: Labels, files: SampledFiles) -> _Files:
    return dict(zip((file.name for file in files.sample), contents(labels), strict=True))


def _refuse_differences(meant: _Files, read: _Files) -> None:
    for name, regions in meant.items():
        for number, (region, other) in enumerate(zip_longest(regions, read[name]), 1):
            if region != other:
                cause = "the line would read back as something else"
                cure = "Write to a folder, or in a format that holds any text, such as parquet."
                raise refusal("bad-line", Place(name, number), cause=cause, cure=cure)
