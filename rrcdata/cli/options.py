"""The arguments and options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from rrcdata.cli.printing import say, say_findings, say_json
from rrcdata.core.findings import Result

Outcome = TypeVar("Outcome", bound=Result)


def argument(name: str, help: str) -> Any:
    return typer.Argument(metavar=name, help=help, show_default=False)


def option(flag: str, value: str, help: str) -> Any:
    return typer.Option(flag, metavar=value, help=help)


def path_option(flag: str, value: str, help: str) -> Any:
    """For a list of paths, where the Python function would take strings for the ids or words themselves."""
    return typer.Option(flag, metavar=value, help=f"{help} May be repeated.", parser=_path)


def _path(given: str) -> Path:
    if not given:  # as an unset shell variable leaves it; Path would make it the working folder
        raise typer.BadParameter("the path is empty")
    return Path(given)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


Src = Annotated[str, argument("SRC", "A label file, a folder or a zip.")]
Sources = Annotated[list[str], argument("SRC...", "Label files, folders or zips.")]
Dst = Annotated[str, argument("DST", "A file, a folder or a .zip, as the format needs.")]
Gt = Annotated[str, argument("GT", "The ground truth, in any format.")]
Pred = Annotated[str, argument("PRED", "The predictions, in any format.")]
Charset = Annotated[
    list[str] | None, option("--charset", "FILE|CHARACTERS", "The characters that texts may have. May be repeated.")
]
Seed = Annotated[int, option("--seed", "N", "The same seed gives the same result.")]
ApplyExif = Annotated[bool, flag("--apply-exif", "Say that the labels lie on the view after EXIF rotation.")]
Json = Annotated[bool, flag("--json", "Print the result as one JSON object.")]

# Sets of options for `command`, by the keyword that the Python function has for each.
Shared = dict[str, Any]
READING: Shared = {
    "images": Annotated[
        list[str] | None, option("--images", "DIR", "A folder or zip of the pictures. May be repeated.")
    ],
    "image_size": Annotated[str | None, option("--image-size", "WxH", "The size of pictures that are not at hand.")],
    "level": Annotated[
        Literal["paragraph", "line", "word", "char"] | None,
        typer.Option(case_sensitive=False, help="Keep only this level. A region without one is a word."),
    ],
    "encoding": Annotated[str | None, option("--encoding", "NAME", "Of the text files read, if not UTF-8.")],
    "skip_invalid": Annotated[bool, flag("--skip-invalid", "Go on without faulty lines or pictures, and count them.")],
}
SOURCE: Shared = {
    "from_format": Annotated[str | None, option("--from", "FORMAT", "The source's format; recognised if left out.")],
    **READING,
}
SOURCES: Shared = {
    "from_format": Annotated[
        list[str] | None, option("--from", "FORMAT", "Like --images: once for all sources, or once for each.")
    ],
    **READING,
}
TRUTH: Shared = {
    "gt_format": Annotated[
        str | None, typer.Option("--gt-from", "--from", metavar="FORMAT", help="The truth's format.")
    ],
    **READING,
}
TRUTH_OR_SOURCE: Shared = {
    "from_format": Annotated[
        str | None, typer.Option("--from", "--gt-from", metavar="FORMAT", help="SRC's format; recognised if left out.")
    ],
    **READING,
}
GT_FROM: Shared = {
    "gt_format": Annotated[str | None, option("--gt-from", "FORMAT", "The truth's format; recognised if left out.")]
}
STRICT: Shared = {"strict": Annotated[bool, flag("--strict", "Treat warnings, losses among them, as errors.")]}
FORCE: Shared = {"force": Annotated[bool, flag("--force", "Replace what exists at the destination.")]}
WRITING: Shared = {
    "to_format": Annotated[str | None, option("--to", "FORMAT", "The format to write, as NAME[:key=value,...].")],
    **STRICT,
    **FORCE,
}
LEXICON_LIMITS: Shared = {
    "max_distance": Annotated[int | None, typer.Option(min=0, metavar="N", help="The most edits to a lexicon entry.")],
    "unmatched": Annotated[
        Literal["drop", "keep"] | None,
        typer.Option(help="What becomes of texts beyond --max-distance; keep by default."),
    ],
}


def command(
    describe: Callable[[Outcome], Iterable[str]], shared: Shared, then: Callable[[Outcome], None] | None = None
) -> Callable[[Callable[..., Outcome]], Any]:
    """Make a command of a function that ends in `**shared` and returns a result.

    The command gains the shared options, and passes on those that were given. It prints the findings and then what
    `describe` says, or the JSON, and exits with 1 if there is an error. One that goes on running does `then`;
    its JSON is one line, so that a program knows when it has read it all.
    """

    def decorate(function: Callable[..., Outcome]) -> Any:
        def run(*, json: bool, **given: Any) -> None:
            result = function(
                **{name: value for name, value in given.items() if value is not None or name not in shared}
            )
            say_findings(result.findings)
            if json:
                say_json(result.to_dict(), indent=None if then else 2)
            else:
                for line in describe(result):
                    say(line)
            if then:
                then(result)
            if not result.ok:
                raise typer.Exit(1)

        *own, _ = inspect.signature(function).parameters.values()
        parameters = own + [_parameter(name, kind) for name, kind in (shared | {"json": Json}).items()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__ = function.__name__
        run.__doc__ = function.__doc__
        return run

    return decorate


def _parameter(name: str, kind: Any) -> inspect.Parameter:
    default = False if kind.__origin__ is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
