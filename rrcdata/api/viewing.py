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
    """A running server of the viewer, which `view()` returns.

    It runs until `stop()` is called, its `with` block ends, or the program ends.

    Attributes:
        url: The address to open in a browser.
        images: The number of pictures that it shows.
        signature: The signature of the methods' scores, or `None` if nothing was scored.

    Example:
        >>> with rrcdata.view("gt", images="images", port=0, browser=False) as viewer:
        ...     print(viewer.url.startswith("http://"), viewer.signature)
        True None
    """

    url: str
    images: int
    signature: str | None
    _server: Server = field(repr=False, compare=False, metadata=NOT_JSON)

    def wait(self) -> None:
        """Keep serving until Ctrl-C is pressed or the server is stopped.

        A script needs this, since it would otherwise end at once. A notebook does not.

        Example:
            >>> from threading import Timer
            >>> viewer = rrcdata.view("gt", images="images", port=0, browser=False)
            >>> Timer(0.1, viewer.stop).start()  # in place of Ctrl-C
            >>> viewer.wait()
        """
        try:
            self._server.wait()
        except KeyboardInterrupt:
            self.stop()

    def stop(self) -> None:
        """Stop the server, and free its port and the memory that the data takes.

        Example:
            >>> viewer = rrcdata.view("gt", images="images", port=0, browser=False)
            >>> viewer.stop()
        """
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
    """Browse a dataset, or the errors of some methods, in the web browser.

    This starts a server that only this machine can reach, and returns at once. It needs the extra `view`.

    Args:
        source: The labels to show. With predictions, they are the truth.
        *predictions: The methods to score against the truth, given as to `compare()`.
        protocol: The rules to score by, as in `evaluate()`. Without it, one that fits the labels is taken.
        lexicon: The words to correct the predicted texts with, as in `evaluate()`.
        diff: Takes the second source for a later version of the labels, and lists what changed.
        port: The port to listen on, or 0 for any free one. By default it is 8765, or a free one if that is busy.
        browser: Whether to open the browser.

    Returns:
        A `Viewer`, which has the address of the page and can stop the server.

    Example:
        >>> with rrcdata.view("gt", "pred", images="images", port=0, browser=False) as viewer:
        ...     print(viewer.images)
        4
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
