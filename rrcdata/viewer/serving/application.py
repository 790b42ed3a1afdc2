"""The web application, with the guards that keep it private."""

import secrets
from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rrcdata.core.findings import RrcdataError
from rrcdata.viewer.album import NoPixels
from rrcdata.viewer.markup import page
from rrcdata.viewer.paths import shareable_message
from rrcdata.viewer.serving.routes import routes
from rrcdata.viewer.viewing import Viewing

# A site that has pointed its own name at this machine sends that name, and so is refused.
_OWN_HOSTS = ["127.0.0.1", "localhost"]


def application(viewing: Viewing) -> ASGIApp:
    html, policy = page("rrcdata")
    app = Starlette(
        routes=[Route("/", lambda request: HTMLResponse(html)), *routes()],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=_OWN_HOSTS, www_redirect=False)],
        exception_handlers={NoPixels: _reason, RrcdataError: _refusal},
    )
    app.state.viewing = viewing
    headers = {
        "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",  # or another site could show the pictures
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        # The next viewer on this port has other pictures under the same numbers. An open page notices by this header.
        "Cache-Control": "no-store",
        "X-Viewer": secrets.token_hex(8),
    }
    return _with_headers(app, headers)


def _reason(request: Request, error: Exception) -> Response:
    """The page shows it in place of what was asked for."""
    return PlainTextResponse(str(error), 422)


def _refusal(request: Request, error: Exception) -> Response:
    """Of a list that is worked out when it is opened."""
    assert isinstance(error, RrcdataError)
    faults = (finding for finding in error.findings if finding.severity == "error")
    return PlainTextResponse("\n".join(map(shareable_message, faults)), 422)


def _with_headers(app: ASGIApp, headers: dict[str, str]) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded
