"""What the writers of hOCR, ALTO and PAGE share: a file for each picture, and counting what its tree cannot hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import LEVELS, Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import DONT_CARE, plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.confidences import with_plain_confidences
from rrcdata.formats.contract import FormatOptions, Holds
from rrcdata.formats.engines.holders import MADE, Made, paragraphs_of, regions_of, upward_parents, without_made
from rrcdata.formats.engines.pages import Found, every_region, with_texts
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.pieces import pieces

SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"


class Sheet(NamedTuple):
    """One picture, as its file will have it."""

    file_name: str
    width: int | None
    height: int | None
    paragraphs: list[Found]
    numbers: Iterator[int]

    def new_id(self, found: Found) -> str:
        return f"{MADE if isinstance(found, Made) else ''}{found.level}_{next(self.numbers)}"


@dataclass(frozen=True, kw_only=True)
class TreeWriter:
    name: str
    suffix: str
    document: Callable[[Sheet], xml.Element]
    prepare: Callable[[Labels, Log], Labels]  # leaves out or changes the regions that the format cannot take
    reduce: Callable[[Found], None]  # takes from a region the text, confidence and fields that its element lacks
    down_to_words: bool
    limits: dict[str, Any]  # the keywords of `Holds` in which the three differ
    doctype: str = ""

    def holds(self, profile: Profile, options: FormatOptions) -> Holds:
        usual = Holds(
            shape="polygon",
            forbidden=xml.NOT_XML,
            marks=(DONT_CARE,) if profile.role == "truth" else (),
            ignore="no",
            confidence="optional",
            levels=LEVELS,
            usual_level="word",
            parent=True,
            size="optional",
            file_name="required",
            unplaced=True,
            extra=(self.name,),
            fit=self._fit,
        )
        return replace(usual, **self.limits)

    def write(self, batches: Spool, out: Output, options: FormatOptions) -> None:
        for labels in pieces(batches):
            pictures = labels.pictures
            trees = self._trees(labels, regions_of(labels, self.name))
            rows = zip(pictures.id, pictures.file_name, pictures.width, pictures.height, trees, strict=True)
            for picture_id, name, width, height, paragraphs in rows:
                root = self.document(Sheet(name, width, height, paragraphs, count(1)))
                xml.write(root, out, relative_name(picture_id) + self.suffix, doctype=self.doctype)

    def _trees(self, labels: Labels, regions: list[Found]) -> list[list[Found]]:
        trees = paragraphs_of(labels, regions, down_to_words=self.down_to_words)
        for paragraphs in trees:
            for found in every_region(paragraphs):
                self.reduce(found)
        return trees

    def _fit(self, batches: Spool, log: Log) -> Iterator[Labels]:
        """Count the losses by building each tree and taking it apart again, as a reader would."""
        for batch in batches:
            labels = with_plain_confidences(self.prepare(batch, log), log)
            _count_links(labels, log)
            regions = regions_of(labels, self.name)
            fields = [set(found.others or ()) - extra.BOOKKEEPING for found in regions]
            for paragraphs in self._trees(labels, regions):
                with_texts(without_made(paragraphs))  # as reading does, so that `regions` are what will come back
            _count_texts(labels, regions, log)
            unscored = np.array([found.score is None for found in regions], bool)
            cause = "the format has a confidence only for words and characters, so it was dropped"
            labels.flag_regions(log, "lost-confidence", unscored & labels.regions.confidence.present, cause=cause)
            fewer = [not had.issubset(found.others or ()) for had, found in zip(fields, regions, strict=True)]
            labels.flag_regions(log, "lost-extra", np.array(fewer, bool), cause="a field is not valid, so was dropped")
            yield labels


def _count_links(labels: Labels, log: Log) -> None:
    regions = labels.regions
    alone = upward_parents(labels) < 0
    cause = "the parent is of no higher level, so the link to it was dropped"
    labels.flag_regions(log, "lost-parent", alone & regions.parent.present, cause=cause)
    cause = "the format needs a line or a paragraph round it, so one was made up, which reading leaves out"
    labels.flag_regions(log, "filled-in", alone & (regions.level != "paragraph"), cause=cause, cure="", severity="info")


def _count_texts(labels: Labels, back: list[Found], log: Log) -> None:
    text = labels.regions.text
    differs = np.array([found.text != own for found, own in zip(back, text, strict=True)], bool)
    holding = np.array([bool(found.children) for found in back], bool)

    def both(i: int) -> str:
        return f"{excerpt(text[i] or '')} became {excerpt(back[i].text or '')}"

    changed = differs & text.present
    cause = "it will read as the texts of the regions in it, or without its outer spaces"
    labels.flag_regions(log, "lost-text", changed & holding, both, cause=cause)
    cause = "the text is blank, or has spaces that the format does not keep"
    labels.flag_regions(log, "lost-text", changed & ~holding, both, cause=cause)
    cause = "it has no text, and will read as the texts of the regions in it"
    labels.flag_regions(log, "filled-in", differs & ~text.present, cause=cause, cure="", severity="info")

    hashes = np.array([found.text == DONT_CARE for found in back], bool)
    scored = np.array([found.score is not None for found in back], bool)
    cause = "a file without confidences is taken for truth, where the text ### means do-not-care"
    cure = "To have it as a text, read it with the option role=results."
    labels.flag_regions(log, "lost-text", hashes & ~labels.in_pictures_with(scored), cause=cause, cure=cure)


def leave_out(labels: Labels, unfit: Mask, cause: str, log: Log) -> Labels:
    labels.flag_regions(log, "lost-regions", unfit, cause=f"{cause}, so left out")
    return labels.keep_regions(~unfit)


def spelled_points(flat: Sequence[float], between: str) -> str:
    """Points, with a space after each and `between` its x and its y."""
    numbers = [plain_number(round(float(number), 9)) for number in flat]
    return " ".join(f"{x}{between}{y}" for x, y in zip(numbers[::2], numbers[1::2], strict=True))
