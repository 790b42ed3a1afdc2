"""view."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.comparing import FORMAT_OF_EACH
from rrcdata.cli.scoring import CONDITIONS, Lexicon
from rrcdata.core.findings import plural

_METHODS = "Predictions to score against it, each as PATH or NAME=PATH."
_PROTOCOL = "As NAME[:key=value,...]. By default one that fits the labels, such as e2e, iou or words."
_PORT = "By default 8765, or a free one if that is busy. 0 takes a free one."


def _serving(result: "rrcdata.Viewer") -> Iterator[str]:
    if result.signature:
        yield f"Scored by {result.signature}"
    yield f"Showing {plural(result.images, 'picture')} at {result.url}"
    yield "Press Ctrl-C to stop."


def _until_interrupted(result: "rrcdata.Viewer") -> None:
    with suppress(KeyboardInterrupt):  # it may come as soon as the address is out, or a second time
        sys.stdout.flush()
        result.wait()


@o.command(_serving, o.TRUTH_OR_SOURCE | FORMAT_OF_EACH | CONDITIONS, then=_until_interrupted)
def view(
    source: o.Src,
    predictions: Annotated[list[str] | None, o.argument("PRED", _METHODS)] = None,
    protocol: Annotated[str | None, o.option("--protocol", "PROTOCOL", _PROTOCOL)] = None,
    lexicon: Lexicon = None,
    diff: Annotated[bool, o.flag("--diff", "PRED is a later version of the labels: list what changed.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help=_PORT)] = None,
    no_browser: Annotated[bool, o.flag("--no-browser", "Only print the address.")] = False,
    **shared: Any,
) -> "rrcdata.Viewer":
    """Look at a dataset, or at methods' errors, in the browser."""
    methods = predictions or []
    return rrcdata.view(
        source, *methods, protocol=protocol, lexicon=lexicon, diff=diff, port=port, browser=not no_browser, **shared
    )
