"""The lexicon commands."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import what_was_read, what_was_written
from rrcdata.core.findings import plural

WORDS_SHOWN = 10
ListFile = Annotated[str, o.argument("DST.txt", "The list to write.")]
_RULE = (
    "Which texts become entries: words of Latin or Greek letters as in ICDAR 2015, words of any script, or all texts "
    "as they are. By default it is the first, unless that would throw away words for their script or accents."
)
_LAYOUT = (
    "`portal`, the default, writes plain lists like the competition's. `spotter` writes each as the two files that "
    "Mask TextSpotter, ABCNet and DeepSolo read."
)
RULE: o.Shared = {
    "rule": Annotated[Literal["official", "any-script", "all"] | None, o.choice("--rule", _RULE)],
    "min_length": Annotated[
        int | None, o.option("--min-length", "N", "The fewest characters of an entry. By default the rule says.", min=1)
    ],
}
LAYOUT: o.Shared = {"layout": Annotated[Literal["portal", "spotter"] | None, o.choice("--layout", _LAYOUT)]}


def _rule_line(result: "rrcdata.WordList | rrcdata.StrongLexicons") -> Iterator[str]:
    if result.rule:
        yield f"Chose the words by --rule {result.rule} --min-length {result.min_length}."


def _list_lines(result: "rrcdata.WordList") -> Iterator[str]:
    yield from _rule_line(result)
    entries = plural(result.entries, "entry")
    if not result.pair_list:
        yield f"Wrote {entries} to {result.destination}."
    elif str(result.destination).lower().endswith(".zip"):
        yield f"Wrote {entries} and their pair list to {result.destination}."
    else:
        yield f"Wrote {entries} to {result.destination}, and their pair list to {result.pair_list}."


@o.command(_list_lines, RULE | LAYOUT | o.SOURCE | o.FORCE)
def weak(truth: o.Gt, destination: ListFile, **shared: Any) -> "rrcdata.WordList":
    """List all the words of a dataset.

    A lexicon is a list of the words that a text may be, with which a model's answers are corrected. Benchmarks call
    the one that has all the words of their test set the weak lexicon.

    Examples:
        # Make the list, and score with it.
        rrcdata lexicon weak gt weak.txt
        rrcdata evaluate gt pred --protocol e2e --lexicon weak.txt
    """
    return rrcdata.lexicon.weak(truth, destination, **shared)


def _strong_lines(result: "rrcdata.StrongLexicons") -> Iterator[str]:
    yield from _rule_line(result)
    if result.layout == "spotter":
        yield "Each lexicon is a new_voc_<id>.txt with its pair_voc_<id>.txt."
    lexicons = plural(result.images, "lexicon")
    yield f"Wrote {lexicons} with {plural(result.true_words, 'true word')} to {result.destination}."


_POOL = "Draw the other words from this list, and not from the dataset's own."


@o.command(_strong_lines, RULE | LAYOUT | o.SOURCE | o.FORCE)
def strong(
    truth: o.Gt,
    destination: Annotated[str, o.argument("DST_DIR", "The folder or .zip for the lists.")],
    size: Annotated[int, o.option("--size", "N", "Fill each list up to N entries.", min=1)] = 100,
    seed: o.Seed = 0,
    pool: Annotated[list[Path] | None, o.path_option("--pool", "LEXICON", _POOL)] = None,
    **shared: Any,
) -> "rrcdata.StrongLexicons":
    """Give each picture a short list that has its words.

    A lexicon is a list of the words that a text may be. A strong one is for a single picture: it has that picture's
    words among others that are drawn at random.

    Examples:
        # Make lists of eight words.
        rrcdata lexicon strong gt strong --size 8
    """
    return rrcdata.lexicon.strong(truth, destination, size=size, seed=seed, pool=pool or None, **shared)


_SIZE = "The most entries. By default it is 90000 with --language, and otherwise there is no limit."
_LANGUAGE = "Add the commonest words of this language, as in `en`. It needs the optional package wordfreq."


@o.command(_list_lines, RULE | LAYOUT | o.SOURCE | o.FORCE)
def generic(
    output: Annotated[str, o.option("--output", "DST.txt", "The list to write.")],
    sources: Annotated[list[str] | None, o.argument("SOURCE", "Word lists, texts or datasets.")] = None,
    size: Annotated[int | None, o.option("--size", "N", _SIZE, min=1)] = None,
    language: Annotated[str | None, o.option("--language", "CODE", _LANGUAGE)] = None,
    **shared: Any,
) -> "rrcdata.WordList":
    """List the common words of a language, or of any texts.

    A lexicon is a list of the words that a text may be. A generic one knows nothing of the test pictures, so do not
    make it from their labels. The most frequent words come first.

    Examples:
        # Take the words of two training sets.
        rrcdata lexicon generic sets/streets sets/shops --output generic.txt

        # Take the 1000 commonest words of English.
        rrcdata lexicon generic --language en --size 1000 --output english.txt
    """
    return rrcdata.lexicon.generic(sources or (), output, size=size, language=language, **shared)


def _words(title: str, words: tuple[str, ...]) -> Iterator[str]:
    yield f"{title}: {len(words)}."
    if words:
        rest = " ... (--json lists them)" if len(words) > WORDS_SHOWN else ""
        yield f"  {', '.join(words[:WORDS_SHOWN])}{rest}"


def _audit_lines(result: "rrcdata.LexiconAudit") -> Iterator[str]:
    yield f"Release: {result.release or 'none that is known'}."
    yield f"It has {plural(result.entries, 'entry')}."
    if result.words is None:
        yield "With --gt, the audit also shows how much of a ground truth it covers."
    else:
        yield f"It covers {result.covered} of {plural(result.words, 'word')} by the rule {result.rule}."
        yield f"That is {result.coverage:.1%} of the words, and {result.occurrence_coverage:.1%} of their occurrences."
        yield from _words("Missing words", result.missing)
    if result.added is not None:
        yield f"Entries that the official list lacks: {result.added}."
    if result.added_answers is not None:
        yield from _words("Test answers among those", result.added_answers)


_AGAINST = "The official list that LEXICON should equal. What was added to it is counted."


@o.command(_audit_lines, RULE | o.TRUTH)
def audit(
    lexicon: Annotated[str, o.argument("LEXICON", "A word list, or a folder or zip of lists.")],
    gt: Annotated[str | None, o.option("--gt", "GT", "Show how much of this ground truth the list covers.")] = None,
    against: Annotated[str | None, o.option("--against", "OFFICIAL", _AGAINST)] = None,
    **shared: Any,
) -> "rrcdata.LexiconAudit":
    """Check what a word list is, and whether it is fair.

    It says whether the list is one that a benchmark has published, and how many of a test set's words it has. It warns
    if test answers were added to a general dictionary, since that raises scores.

    Examples:
        # See how many of the test words a training set's list has.
        rrcdata lexicon weak sets/streets streets.txt
        rrcdata lexicon audit streets.txt --gt gt
    """
    return rrcdata.lexicon.audit(lexicon, gt=gt, against=against, **shared)


def _apply_lines(result: "rrcdata.Corrected") -> Iterator[str]:
    yield what_was_read(result)
    yield f"Replaced {plural(result.replaced, 'text')}."
    if result.unmatched:
        yield f"Found no entry near enough for {plural(result.unmatched, 'text')}."
    yield what_was_written(result)


_BARE = "Write words without punctuation or a final 's, as the protocol `word-spotting` wants them."


@o.command(_apply_lines, o.LEXICON_LIMITS | o.SOURCE | o.WRITING_A_COPY)
def apply(
    predictions: o.Pred,
    destination: o.Dst,
    lexicon: Annotated[
        str, o.option("--lexicon", "PATH", "A word list, or a folder or zip with one for each picture.")
    ],
    bare: Annotated[bool, o.flag("--bare", _BARE)] = False,
    **shared: Any,
) -> "rrcdata.Corrected":
    """Correct predicted texts with a word list.

    A text that the list lacks becomes the entry that is the fewest edits away. An edit adds, removes or replaces one
    character. A text that the list could not have held, such as a price, stays as it is.

    Examples:
        # Correct the words that are at most two edits from an entry.
        rrcdata lexicon weak gt known.txt
        rrcdata lexicon apply pred corrected --lexicon known.txt --max-distance 2
    """
    return rrcdata.lexicon.apply(predictions, destination, lexicon=lexicon, bare=bare, **shared)


def _charset_lines(result: "rrcdata.WordList") -> Iterator[str]:
    yield f"Wrote {plural(result.entries, 'character')} to {result.destination}."


@o.command(_charset_lines, o.SOURCE | o.FORCE)
def charset(
    sources: o.Sources,
    destination: ListFile,
    min_count: Annotated[
        int, o.option("--min-count", "N", "Leave out the characters that occur fewer than N times.", min=1)
    ] = 1,
    space: Annotated[bool, o.flag("--space", "List the space too. Most training programs add it themselves.")] = False,
    **shared: Any,
) -> "rrcdata.WordList":
    """List the characters that a dataset's texts use.

    The file has one character on each line. A training program needs it to know what its model can write.

    Examples:
        # List the characters of two datasets.
        rrcdata lexicon charset gt sets/shops characters.txt
    """
    return rrcdata.lexicon.charset(sources, destination, min_count=min_count, space=space, **shared)
