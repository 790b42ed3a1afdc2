"""Taking a port on loopback, and serving from a thread of its own."""

import errno
import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from rrcdata.core.findings import Place, refusal
from rrcdata.core.optional import require

if TYPE_CHECKING:
    from rrcdata.viewer.viewing import Viewing

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765


def listen(port: int | None) -> socket.socket:
    """Before the data is read, so that nobody waits for that only to hear that the port is busy."""
    for library in ("starlette", "uvicorn"):
        require(library, "view")
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        cause = f"port {port} is in use" if error.errno == errno.EADDRINUSE else f"port {port} cannot be opened"
        detail = () if error.errno == errno.EADDRINUSE else (Place(detail=error.strerror),)
        raise refusal("busy-port", *detail, cause=cause) from None


class Server:
    def __init__(self, viewing: "Viewing", listener: socket.socket) -> None:
        import uvicorn

        from rrcdata.viewer.serving.application import application

        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        config = uvicorn.Config(
            application(viewing),
            log_config=None,  # it would take over the logging of the program that calls us
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
        )
        self._server = uvicorn.Server(config)
        self._listener = listener
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="rrcdata view", daemon=True)
        self._thread.start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, Ctrl-C cannot interrupt a wait without an end

    def stop(self) -> None:
        """A request that takes long is not waited for."""
        self._server.should_exit = True
        self._thread.join(1)
        if not self._thread.is_alive():
            self._listener.close()
