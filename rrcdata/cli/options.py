"""The arguments and options that several commands share, each declared once, and the way to make a command."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from rrcdata.cli.completing import NAMES, writable_formats
from rrcdata.cli.printing import say, say_findings, say_json, series
from rrcdata.core.findings import Result

Outcome = TypeVar("Outcome", bound=Result)
SHARED_PANEL = "Shared options"


def argument(name: str, help: str) -> Any:
    return typer.Argument(metavar=name, help=help, autocompletion=NAMES.get(name))


def option(flags: str, value: str | None, help: str, **settings: Any) -> Any:
    """`flags` are its spellings, between blanks. `value` names its value, and is None for a switch or for choices.

    The help gains the default by itself, and says whether the option may be repeated.
    """
    settings.setdefault("autocompletion", NAMES.get(value or ""))
    return typer.Option(*flags.split(), metavar=value, help=help, **settings)


def flag(name: str, help: str) -> Any:
    return option(name, None, help)


def choice(flags: str, help: str, *, case_sensitive: bool = True) -> Any:
    return option(flags, None, help, case_sensitive=case_sensitive)


def path_option(flags: str, value: str, help: str) -> Any:
    """For a list of paths, where the Python function would take strings for the ids or words themselves."""
    return option(flags, value, help, parser=_path)


def _path(given: str) -> Path:
    if not given:  # as an unset shell variable leaves it; Path would make it the working folder
        raise typer.BadParameter("the path is empty")
    return Path(given)


def _shared(flags: str, value: str | None, help: str, **settings: Any) -> Any:
    """An option that the help lists after a command's own, and that the manual explains only once."""
    return option(flags, value, help, rich_help_panel=SHARED_PANEL, **settings)


Src = Annotated[str, argument("SRC", "The labels: a file, a folder or a zip, in any format.")]
Sources = Annotated[list[str], argument("SRC", "The labels: files, folders or zips, in any formats.")]
Dst = Annotated[str, argument("DST", "Where to write: a file, a folder or a .zip, as the format needs.")]
Gt = Annotated[str, argument("GT", "The ground truth, which is the correct labels, in any format.")]
Pred = Annotated[str, argument("PRED", "A model's predictions, in any format.")]
Methods = Annotated[list[str], argument("PRED", "Each method's predictions, as PATH or NAME=PATH.")]
Charset = Annotated[
    list[str] | None,
    option("--charset", "CHARACTERS", "The characters that texts may have, or a file that lists them."),
]
Seed = Annotated[int, option("--seed", "N", "Fixes the random draw: the same seed gives the same result.")]
Stable = Annotated[
    bool, flag("--stable", "Draw the parts so that added data never moves a test picture. Sizes are then not exact.")
]
Scheduler = Annotated[str | None, option("--scheduler", "ADDRESS", "Do the work on this Dask cluster.")]
ApplyExif = Annotated[
    bool, flag("--apply-exif", "The outlines were drawn on each picture as turned by its camera's EXIF tag.")
]
Json = Annotated[bool, _shared("--json", None, "Print the result as one JSON object.")]

# Sets of options for `command`, by the keyword that the Python function has for each.
Shared = dict[str, Any]
READING: Shared = {
    "images": Annotated[list[str] | None, _shared("--images", "DIR", "A folder or zip of the pictures.")],
    "image_size": Annotated[
        str | None, _shared("--image-size", "WxH", "The size of pictures that are not at hand, as in 1280x720.")
    ],
    "level": Annotated[
        Literal["paragraph", "line", "word", "char"] | None,
        _shared("--level", None, "Read only the regions of this level. One without is a word.", case_sensitive=False),
    ],
    "encoding": Annotated[str | None, _shared("--encoding", "NAME", "The encoding of text files that are not UTF-8.")],
    "skip_invalid": Annotated[
        bool, _shared("--skip-invalid", None, "Go on without faulty lines or pictures, and count them.")
    ],
}
SOURCE: Shared = {
    "from_format": Annotated[
        str | None, _shared("--from", "FORMAT", "The format to read. By default it is recognised from the content.")
    ],
    **READING,
}
SOURCES: Shared = {
    "from_format": Annotated[
        list[str] | None, option("--from", "FORMAT", "The sources' format: once for all, or once for each.")
    ],
    **READING,
}
_GT_FROM = "The format of the ground truth. By default it is recognised."
TRUTH: Shared = {"gt_format": Annotated[str | None, option("--gt-from --from", "FORMAT", _GT_FROM)], **READING}
GT_FROM: Shared = {"gt_format": Annotated[str | None, option("--gt-from", "FORMAT", _GT_FROM)]}
PRED_FROM: Shared = {
    "pred_format": Annotated[
        str | None, option("--pred-from", "FORMAT", "The format of the predictions. By default it is recognised.")
    ]
}
EACH_PRED_FROM: Shared = {
    "pred_format": Annotated[
        list[str] | None, option("--pred-from", "FORMAT", "The predictions' format: once for all, or once for each.")
    ]
}
BOTH_SIDES: Shared = {
    "from_format": Annotated[str | None, option("--from", "FORMAT", "The format of both sides.")],
    **READING,
}
STRICT: Shared = {"strict": Annotated[bool, _shared("--strict", None, "Treat every warning as an error.")]}
FORCE: Shared = {"force": Annotated[bool, _shared("--force", None, "Replace an earlier output, but never an input.")]}


def writing(default: str) -> Shared:
    """The options of a command that writes labels. `default` says which format it takes without --to."""
    help = f"The format to write, as NAME or NAME:key=value. `rrcdata formats` lists them. {default}"
    to_format = option("--to", "FORMAT", help, autocompletion=writable_formats)
    return {"to_format": Annotated[str | None, to_format], **STRICT, **FORCE}


WRITING_A_COPY = writing("By default it is the one that was read, unless DST ends in .parquet.")
LEXICON_LIMITS: Shared = {
    "max_distance": Annotated[
        int | None, option("--max-distance", "N", "Correct a text only if an entry is at most N edits away.", min=0)
    ],
    "unmatched": Annotated[
        Literal["drop", "keep"] | None,
        choice("--unmatched", "What becomes of a prediction beyond --max-distance. By default it is kept."),
    ],
}


def for_each_side(from_format: str | None = None, **shared: Any) -> dict[str, Any]:
    """The keywords of the Python function, where --from serves each side that has no format of its own."""
    return {"gt_format": from_format, "pred_format": from_format} | shared


def command(
    describe: Callable[[Outcome], Iterable[str]],
    shared: Shared,
    *,
    files: dict[str, str] | None = None,
    then: Callable[[Outcome], None] | None = None,
) -> Callable[[Callable[..., Outcome]], Any]:
    """Make a command of a function that ends in `**shared` and returns a result.

    The command gains the shared options, and passes on those that were given. It prints the findings and then what
    `describe` says, or the JSON, and exits with 1 if there is an error.

    `files` has the options that name a further file to write, each with the words for what that file holds.
    A command that goes on running does `then`. Its JSON is one line, so that a program knows when it has read it all.
    """

    def decorate(function: Callable[..., Outcome]) -> Any:
        def run(*, json: bool, **given: Any) -> None:
            keywords = {name: value for name, value in given.items() if value is not None or name not in shared}
            result = function(**keywords)
            say_findings(result.findings)
            if json:
                say_json(result.to_dict(), indent=None if then else 2)
            else:
                for line in [*describe(result), *_further_files(files or {}, given)]:
                    say(line)
            if then:
                then(result)
            if not result.ok:
                raise typer.Exit(1)

        _declare(run, function, shared | {"json": Json})
        return run

    return decorate


def _further_files(files: dict[str, str], given: dict[str, Any]) -> list[str]:
    written = [f"{content} to {given[name]}" for name, content in files.items() if given[name] is not None]
    return ["", f"Wrote {series(written)}."] if written else []


def _declare(run: Any, function: Callable[..., Any], shared: Shared) -> None:
    """Show typer the function's docstring and parameters, with the shared options in place of `**shared`."""
    *own, _ = inspect.signature(function).parameters.values()
    parameters = own + [_parameter(name, kind) for name, kind in shared.items()]
    run.__signature__ = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = function.__doc__


def _parameter(name: str, kind: Any) -> inspect.Parameter:
    default = False if kind.__origin__ is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
