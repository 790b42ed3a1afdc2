"""The lexicon commands."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import written

ListFile = Annotated[str, o.argument("DST.txt", "The list to write.")]
RULE: o.Shared = {
    "rule": Annotated[
        Literal["official", "any-script", "all"] | None,
        typer.Option(help="Which transcriptions become entries. By default, the rule that suits their script."),
    ],
    "min_length": Annotated[int | None, typer.Option(min=1, metavar="N", help="Of an entry; by default, the rule's.")],
}
LAYOUT: o.Shared = {
    "layout": Annotated[
        Literal["portal", "spotter"] | None,
        typer.Option(help="spotter writes a _new list and a pair list, for Mask TextSpotter, ABCNet and DeepSolo."),
    ],
}
WORDS_SHOWN = 20


def _by_rule(result: "rrcdata.WordList | rrcdata.StrongLexicons") -> str:
    return f", by --rule {result.rule} --min-length {result.min_length}" if result.rule else ""


def _listed(result: "rrcdata.WordList") -> Iterator[str]:
    yield f"Wrote {result.entries} entries to {result.destination}{_by_rule(result)}."
    if result.pair_list:
        yield f"Its pair list is {result.pair_list}."


@o.command(_listed, RULE | LAYOUT | o.SOURCE | o.FORCE)
def weak(truth: o.Gt, destination: ListFile, **shared: Any) -> "rrcdata.WordList":
    """List all the words of a dataset."""
    return rrcdata.lexicon.weak(truth, destination, **shared)


def _strong(result: "rrcdata.StrongLexicons") -> Iterator[str]:
    lexicons = f"{result.images} lexicons with {result.true_words} true words"
    yield f"Wrote {lexicons} to {result.destination}{_by_rule(result)}."
    if result.layout == "spotter":
        yield "Each is a new_voc_<id>.txt with its pair_voc_<id>.txt."


@o.command(_strong, RULE | LAYOUT | o.SOURCE | o.FORCE)
def strong(
    truth: o.Gt,
    destination: Annotated[str, o.argument("DST_DIR", "The folder or .zip for the lists.")],
    size: Annotated[int, typer.Option(min=1, metavar="N", help="Entries in each list.")] = 100,
    seed: o.Seed = 0,
    pool: Annotated[
        list[Path] | None, o.path_option("--pool", "LEXICON", "Draw distractors from this, not the weak list.")
    ] = None,
    **shared: Any,
) -> "rrcdata.StrongLexicons":
    """Give each picture a list of its words and distractors."""
    return rrcdata.lexicon.strong(truth, destination, size=size, seed=seed, pool=pool or None, **shared)


@o.command(_listed, RULE | LAYOUT | o.SOURCE | o.FORCE)
def generic(
    output: Annotated[str, o.option("--output", "DST.txt", "The list to write.")],
    sources: Annotated[list[str] | None, o.argument("[SOURCE]...", "Word lists, texts or datasets.")] = None,
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most entries; 90000 with --language.")
    ] = None,
    language: Annotated[str | None, o.option("--language", "CODE", "Take its commonest words from wordfreq.")] = None,
    **shared: Any,
) -> "rrcdata.WordList":
    """List common words, most frequent first."""
    return rrcdata.lexicon.generic(sources or (), output, size=size, language=language, **shared)


def _some(words: tuple[str, ...]) -> str:
    listed = f"{len(words)}: {' '.join(words[:WORDS_SHOWN])}" if words else "0"
    return f"{listed} ... (all with --json)" if len(words) > WORDS_SHOWN else listed


def _audit(result: "rrcdata.LexiconAudit") -> Iterator[str]:
    yield f"Release: {result.release or 'none that is known'}."
    if result.words is None:
        yield f"{result.entries} entries. With --gt, the audit also shows how much of a truth they cover."
    else:
        shares = f"{result.coverage:.1%}; {result.occurrence_coverage:.1%} of their occurrences"
        covered = f"{result.covered} of {result.words} words"
        yield f"{result.entries} entries cover {covered} by the rule {result.rule} ({shares})."
        yield f"Missing {_some(result.missing)}"
    if result.added_answers is not None:
        yield f"Not in the official list: {result.added}. Test answers among those: {_some(result.added_answers)}"
    elif result.added is not None:
        yield f"Not in the official list: {result.added}."


@o.command(_audit, RULE | o.TRUTH)
def audit(
    lexicon: Annotated[str, o.argument("LEXICON", "A list, or a folder or zip of lists.")],
    gt: Annotated[str | None, o.option("--gt", "GT", "Show how much of this ground truth it covers.")] = None,
    against: Annotated[str | None, o.option("--against", "OFFICIAL", "Find the answers added to this list.")] = None,
    **shared: Any,
) -> "rrcdata.LexiconAudit":
    """Name a published lexicon, and show its coverage and the test answers in it."""
    return rrcdata.lexicon.audit(lexicon, gt=gt, against=against, **shared)


def _applied(result: "rrcdata.Corrected") -> Iterator[str]:
    yield from written(result)
    yield f"{result.replaced} texts were replaced, {result.unmatched} had no entry."


@o.command(_applied, o.LEXICON_LIMITS | o.SOURCE | o.WRITING)
def apply(
    predictions: o.Pred,
    destination: o.Dst,
    lexicon: Annotated[str, o.option("--lexicon", "FILE_OR_DIR", "One list, or one for each picture.")],
    bare: Annotated[bool, o.flag("--bare", "Write words without punctuation or 's, for word spotting.")] = False,
    **shared: Any,
) -> "rrcdata.Corrected":
    """Replace each misread word by its nearest entry."""
    return rrcdata.lexicon.apply(predictions, destination, lexicon=lexicon, bare=bare, **shared)


@o.command(_listed, o.SOURCE | o.FORCE)
def charset(
    sources: o.Sources,
    destination: ListFile,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer characters.")] = 1,
    space: Annotated[bool, o.flag("--space", "List the space too; most trainers add it.")] = False,
    **shared: Any,
) -> "rrcdata.WordList":
    """List the characters, one on each line, for a trainer."""
    return rrcdata.lexicon.charset(sources, destination, min_count=min_count, space=space, **shared)
