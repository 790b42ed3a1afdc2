"""The lexicon commands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import rrcdata
from rrcdata.cli import common as c
from rrcdata.cli.converting import written

if TYPE_CHECKING:
    from rrcdata.tools.lexicon.auditing import Audit
    from rrcdata.tools.lexicon.results import StrongLexicons, WordList

Rule = Annotated[
    Literal["official", "any-script", "all"] | None,
    typer.Option(help="Which transcriptions become entries. By default, the rule that suits their script."),
]
MinLength = Annotated[int | None, typer.Option(min=1, metavar="N", help="Of an entry; by default, the rule's.")]
MaxDistance = Annotated[int | None, typer.Option(min=0, metavar="N", help="The most edits to a lexicon entry.")]
Unmatched = Annotated[Literal["keep", "drop"], typer.Option(help="What becomes of texts beyond --max-distance.")]
ListFile = Annotated[str, c.argument("DST.txt", "The list to write.")]


def _listed(result: "WordList") -> list[str]:
    return [f"Wrote {result.entries} entries to {result.destination}{_by_rule(result)}."]


def _by_rule(result: "WordList | StrongLexicons") -> str:
    return f", by --rule {result.rule} --min-length {result.min_length}" if result.rule else ""


def weak(
    truth: c.Gt,
    destination: ListFile,
    rule: Rule = None,
    min_length: MinLength = None,
    from_format: c.From = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """List all the words of a dataset."""
    result = rrcdata.lexicon.weak(
        truth,
        destination,
        rule=rule,
        min_length=min_length,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        force=force,
    )
    c.finish(result, json, _listed)


def strong(
    truth: c.Gt,
    destination: Annotated[str, c.argument("DST_DIR", "The folder or .zip for the voc_<id>.txt files.")],
    size: Annotated[int, typer.Option(min=1, metavar="N", help="Entries in each list.")] = 100,
    seed: c.Seed = 0,
    pool: Annotated[str | None, c.option("--pool", "LEXICON", "Draw distractors from this, not the weak list.")] = None,
    rule: Rule = None,
    min_length: MinLength = None,
    from_format: c.From = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Give each picture a list of its words and distractors."""
    result = rrcdata.lexicon.strong(
        truth,
        destination,
        size=size,
        seed=seed,
        pool=pool,
        rule=rule,
        min_length=min_length,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        force=force,
    )
    c.finish(
        result,
        json,
        lambda r: [f"Wrote {r.images} lexicons with {r.true_words} true words to {r.destination}{_by_rule(r)}."],
    )


def generic(
    output: Annotated[str, c.option("--output", "DST.txt", "The list to write.")],
    sources: Annotated[list[str] | None, c.argument("[SOURCE]...", "Word lists, texts or datasets.")] = None,
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most entries; 90000 with --language.")
    ] = None,
    language: Annotated[str | None, c.option("--language", "CODE", "Take its commonest words from wordfreq.")] = None,
    rule: Rule = None,
    min_length: MinLength = None,
    from_format: c.From = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """List common words, most frequent first."""
    result = rrcdata.lexicon.generic(
        sources or (),
        output,
        size=size,
        language=language,
        rule=rule,
        min_length=min_length,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        force=force,
    )
    c.finish(result, json, _listed)


def audit(
    lexicon: Annotated[str, c.argument("LEXICON", "A list, or a folder or zip of lists.")],
    gt: Annotated[str, c.option("--gt", "GT", "The ground truth.")],
    against: Annotated[str | None, c.option("--against", "OFFICIAL", "Find the answers added to this list.")] = None,
    rule: Rule = None,
    min_length: MinLength = None,
    gt_from: c.OnlyGtFrom = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    json: c.Json = False,
) -> None:
    """Show how much of the truth a lexicon covers."""
    result = rrcdata.lexicon.audit(
        lexicon,
        gt=gt,
        against=against,
        rule=rule,
        min_length=min_length,
        gt_format=gt_from,
        encoding=encoding,
        skip_invalid=skip_invalid,
    )
    c.finish(result, json, _audit)


def _audit(r: "Audit") -> Iterator[str]:
    def some(words: tuple[str, ...]) -> str:
        return (
            f"{len(words)}"
            + (f": {' '.join(words[:20])}" if words else "")
            + " ... (all with --json)" * (len(words) > 20)
        )

    shares = f"{r.coverage:.1%}; {r.occurrence_coverage:.1%} of their occurrences"
    yield f"{r.entries} entries cover {r.covered} of {r.words} words by the rule {r.rule} ({shares})."
    yield f"Missing {some(r.missing)}"
    if r.added_answers is not None:
        yield f"Not in the official list: {r.added}. Test answers among those: {some(r.added_answers)}"


def apply(
    predictions: c.Pred,
    destination: c.Dst,
    lexicon: Annotated[str, c.option("--lexicon", "FILE_OR_DIR", "One list, or one for each picture.")],
    max_distance: MaxDistance = None,
    unmatched: Unmatched = "keep",
    from_format: c.From = None,
    to: c.To = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Replace each misread word by its nearest entry."""
    result = rrcdata.lexicon.apply(
        predictions,
        destination,
        lexicon=lexicon,
        max_distance=max_distance,
        unmatched=unmatched,
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(result, json, lambda r: [*written(r), f"{r.replaced} texts were replaced, {r.unmatched} had no entry."])


def charset(
    sources: c.Sources,
    destination: ListFile,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer characters.")] = 1,
    space: Annotated[bool, typer.Option("--space", help="List the space too; most trainers add it.")] = False,
    from_format: c.From = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """List the characters, one on each line, for a trainer."""
    result = rrcdata.lexicon.charset(
        sources,
        destination,
        min_count=min_count,
        space=space,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        force=force,
    )
    c.finish(result, json, _listed)
