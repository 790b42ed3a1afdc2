"""The command view."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.scoring import CONDITIONS, PROTOCOL_HELP, Lexicon
from rrcdata.core.findings import plural

_METHODS = "Predictions to score against SRC, each as PATH or NAME=PATH."
_PROTOCOL = f"{PROTOCOL_HELP} By default one is taken that fits the labels, such as `e2e`, `iou` or `words`."
_DIFF = "PRED is a later version of the labels: show what changed."
_PORT = "The port to listen on. By default it is 8765, or a free one if that is busy. 0 takes a free one."
SOURCE_FROM: o.Shared = {
    "from_format": Annotated[
        str | None, o.option("--from --gt-from", "FORMAT", "The format of SRC. By default it is recognised.")
    ]
}


def _view_lines(result: "rrcdata.Viewer") -> Iterator[str]:
    if result.signature:
        yield f"Scored by {result.signature}"
    yield f"Showing {plural(result.images, 'picture')} at {result.url}"
    yield "Press Ctrl-C to stop."


def _until_interrupted(result: "rrcdata.Viewer") -> None:
    with suppress(KeyboardInterrupt):  # it may come as soon as the address is out, or a second time
        sys.stdout.flush()
        result.wait()


@o.command(_view_lines, CONDITIONS | SOURCE_FROM | o.EACH_PRED_FROM | o.READING, then=_until_interrupted)
def view(
    source: o.Src,
    predictions: Annotated[list[str] | None, o.argument("PRED", _METHODS)] = None,
    protocol: Annotated[str | None, o.option("--protocol", "PROTOCOL", _PROTOCOL)] = None,
    diff: Annotated[bool, o.flag("--diff", _DIFF)] = False,
    port: Annotated[int | None, o.option("--port", "N", _PORT, min=0, max=65535)] = None,
    no_browser: Annotated[bool, o.flag("--no-browser", "Print the address, but open no browser.")] = False,
    lexicon: Lexicon = None,
    **shared: Any,
) -> "rrcdata.Viewer":
    """Look at a dataset, or at a model's errors, in the browser.

    It serves a page on this machine alone, until you press Ctrl-C, and writes nothing. With predictions, the page shows
    what each method found, missed and misread. It needs the optional part of the installation that is called `view`.

    Examples:
        # Browse the labels.
        rrcdata view gt --images images

        # See where two methods go wrong.
        rrcdata view gt pred pred_b --images images
    """
    methods = predictions or []
    return rrcdata.view(
        source, *methods, protocol=protocol, lexicon=lexicon, diff=diff, port=port, browser=not no_browser, **shared
    )
