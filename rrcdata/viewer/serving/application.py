"""The web application, with the guards that keep it private."""

import logging
import secrets
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from rrcdata.core.findings import RrcdataError
from rrcdata.viewer.album import NoPixels
from rrcdata.viewer.markup import page
from rrcdata.viewer.paths import shareable_message
from rrcdata.viewer.pixels import recently_decoded
from rrcdata.viewer.serving.routes import routes
from rrcdata.viewer.viewing import Viewing

# A site that has pointed its own name at this machine sends that name, and so is refused.
_OWN_HOSTS = ["127.0.0.1", "localhost"]


class Application:
    def __init__(self, viewing: Viewing, root: str, on_activity: Callable[[], None]) -> None:
        html, policy = page("rrcdata")

        async def front_page(request: Request) -> Response:
            return HTMLResponse(html)

        self._app = Starlette(
            routes=[Mount(root, routes=[Route("/", front_page), *routes()])],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=_OWN_HOSTS, www_redirect=False)],
            exception_handlers={NoPixels: _reason, RrcdataError: _reason, Exception: _fault},
        )
        self._app.state.viewing = viewing
        self._app.state.decode = recently_decoded()
        self._on_activity = on_activity
        self._headers = {
            "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy": "same-origin",  # or another site could show the pictures
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            # The next viewer on this port has other pictures under the same numbers. A page notices by X-Viewer.
            "Cache-Control": "no-store",
            "X-Viewer": secrets.token_hex(8),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            self._on_activity()
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        self._on_activity()
        await self._app(scope, receive, send_with_headers)

    def close(self) -> None:
        """Let go of the data, which a notebook's old variables would otherwise keep."""
        self._app.state.viewing = None
        self._app.state.decode = None


def _reason(request: Request, error: Exception) -> Response:
    """The page shows it in place of what was asked for."""
    if isinstance(error, RrcdataError):
        errors = (finding for finding in error.findings if finding.severity == "error")
        return PlainTextResponse("\n".join(map(shareable_message, errors)), 422)
    return PlainTextResponse(str(error), 422)


def _fault(request: Request, error: Exception) -> Response:
    """A bug. Its traceback names files, and so is for the terminal alone."""
    if request.app.state.viewing:  # or it merely outlived the server
        logging.getLogger("rrcdata").error("The viewer failed to answer a request.", exc_info=error)
    return PlainTextResponse("The viewer failed. The terminal that runs it has the details.", 500)
