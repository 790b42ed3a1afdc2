"""The summary of a dataset."""

import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.tools.summary import Summary, cared_sizes, texts_of_one_level
from rrcdata.viewer.summary.histograms import bars_of, histogram
from rrcdata.viewer.summary.sections import Bars, Cell, Counted, Figure, Figures, Section
from rrcdata.viewer.summary.wording import number, percent

_COMMONEST = 60  # characters
_RAREST = 300
_MOST_BARS = 12


def statistics_sections(batches: Iterable[Labels], summary: Summary) -> list[Section]:
    return [_figures(summary), *_histograms(batches), *_tallies(summary), *_characters(summary)]


def _figures(summary: Summary) -> Figures:
    figures = [
        Figure("Pictures", number(summary.images), "images", "All of them, labelled or not.", "lead"),
        Figure("Regions", number(summary.regions), "regions", "Words, lines and the like, do-not-care ones included."),
        Figure("Do-not-care", percent(summary.ignored_share), "ignored_share", "The regions that no score counts."),
        Figure("Distinct characters", number(len(summary.characters)), "characters", "In the texts that count."),
    ]
    details = {
        "transcribed": ("Regions with a text", "The regions that have a transcription."),
        "with_confidence": ("Regions with a confidence", "The regions that say how sure a method was."),
        "empty_images": ("Pictures without regions", "The pictures that are labelled as having no text."),
        "unlabelled_images": ("Unlabelled pictures", "The pictures of which nothing is known."),
    }
    for key, (name, meaning) in details.items():
        if count := getattr(summary, key):
            figures.append(Figure(name, number(count), key, meaning, "small"))
    sentences = [f"Read as {summary.format} {summary.role}."] if summary.format else []
    sentences += [f"{summary.release}."] if summary.release else []
    sentences.append("Sizes, lengths and characters leave do-not-care regions out.")
    return Figures(title="The dataset", figures=figures, note=" ".join(sentences))


def _histograms(batches: Iterable[Labels]) -> Iterator[Bars]:
    sizes = [np.zeros((0, 2))]
    lengths = [np.zeros(0, np.int64)]
    counts = [np.zeros(0, np.int64)]
    are_shares = True
    for batch in batches:
        sizes.append(cared_sizes(batch))
        lengths.append(texts_of_one_level(batch).lengths())
        counts.append(batch.counts[batch.pictures.labelled])
        are_shares &= bool(in_shares(batch)[batch.owner].all())
    widths, heights = np.concatenate(sizes).T
    unit = "shares of the picture" if are_shares else "pixels"
    measures: dict[str, Floats | Ints] = {
        f"Box width, in {unit}": widths,
        f"Box height, in {unit}": heights,
        "Text length, in characters": np.concatenate(lengths),
        "Pictures by their number of regions": np.concatenate(counts),
    }
    return (Bars(title=title, bars=histogram(values)) for title, values in measures.items() if len(values))


def _tallies(summary: Summary) -> Iterator[Section]:
    tallies = {
        "Pictures by split": summary.splits,
        "Pictures by source": summary.sources,
        "Regions by script": summary.scripts,
        "Regions by level": summary.levels,
    }
    for title, counts in tallies.items():
        if len(counts) > _MOST_BARS:
            yield Counted(title=title, items=[Cell(name, detail=number(count)) for name, count in counts.items()])
        elif counts:
            yield Bars(title=title, bars=bars_of(counts))


def _characters(summary: Summary) -> Iterator[Counted]:
    counts = list(summary.characters.items())
    lists = {"The commonest characters": counts[:_COMMONEST], "The rarest characters": counts[_COMMONEST:][-_RAREST:]}
    for title, listed in lists.items():
        if listed:
            items = [Cell(_visible(character), detail=number(count)) for character, count in listed]
            yield Counted(title=title, items=items)


def _visible(character: str) -> str:
    if character == " ":
        return "␣"
    if unicodedata.category(character)[0] in "CZ":
        return f"U+{ord(character):04X}"
    return character
