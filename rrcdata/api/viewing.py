"""`view`: a dataset, or methods against it, in the browser."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Self, Unpack, cast

from pydantic import Field

from rrcdata.api.comparing import Methods
from rrcdata.api.measuring import ScoringKeywords, given_conditions, reading_keywords
from rrcdata.api.view_contents import Request, viewing_of
from rrcdata.core.boundary import public
from rrcdata.core.findings import NOT_JSON, Log, Result
from rrcdata.pipeline.options import SourceKeywords
from rrcdata.pipeline.results import Input
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.viewer.serving.browser import open_in_browser
from rrcdata.viewer.serving.listening import Server, listen

Port = Annotated[int, Field(ge=0, le=65535)]


class _ViewingKeywords(ScoringKeywords, SourceKeywords):
    pass


@dataclass(frozen=True, kw_only=True)
class Viewer(Result):
    """A server that runs until `stop()`, the end of its `with` block, or the end of the program."""

    url: str
    images: int
    signature: str | None  # of the methods' scores
    _server: Server = field(repr=False, compare=False, metadata=NOT_JSON)

    def wait(self) -> None:
        """Serve until Ctrl-C. A script needs this, and a notebook does not."""
        try:
            self._server.wait()
        except KeyboardInterrupt:
            self.stop()

    def stop(self) -> None:
        """Free the port, and the memory that the data takes."""
        self._server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()


@public
def view(
    source: Input,
    *predictions: Methods,
    protocol: str | None = None,
    lexicon: LexiconInput | None = None,
    diff: bool = False,
    port: Port | None = None,
    browser: bool = True,
    pred_format: str | Sequence[str] | None = None,
    **shared: Unpack[_ViewingKeywords],
) -> Viewer:
    """Serve a dataset on this machine alone, open the browser on it, and return at once.

    Methods are given as to `compare`, and scored as by `evaluate`. Without a `protocol`, one that fits is taken.
    With `diff`, the second source is a later version of the labels, and the viewer lists what changed.
    `port` 0 takes a free one. So does None, if 8765 is busy.
    """
    reading = cast("SourceKeywords", reading_keywords(shared))
    request = Request(source, predictions, protocol, lexicon, given_conditions(shared), diff, pred_format, reading)
    listener = listen(port)
    try:
        return _serve(request, listener, browser)
    except BaseException:
        listener.close()
        raise


def _serve(request: Request, listener: socket.socket, browser: bool) -> Viewer:
    log = Log()
    viewing, images, signature = viewing_of(request, log)
    server = Server(viewing, listener)
    if browser:
        open_in_browser(server.url)
    return Viewer(findings=log.findings, url=server.url, images=images, signature=signature, _server=server)
