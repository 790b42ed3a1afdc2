"""Taking a port on loopback, and serving from a thread of its own."""

import asyncio
import errno
import logging
import socket
import threading
from contextlib import suppress

from rrcdata.core.findings import Place, refusal
from rrcdata.core.optional import require
from rrcdata.viewer.serving.peers import OwnListener, private_path
from rrcdata.viewer.serving.warming import Warming
from rrcdata.viewer.viewing import Viewing

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765
_THREAD = "rrcdata view"


def listen(port: int | None) -> socket.socket:
    """Before the data is read, so that nobody waits for that only to hear that the port is busy."""
    for library in ("starlette", "uvicorn"):
        require(library, "view")
    if port is None:
        with suppress(OSError):
            return _bound(USUAL_PORT)
    try:
        return _bound(port or 0)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise refusal("busy-port", cause=f"port {port} is in use") from None
        raise refusal("busy-port", Place(detail=error.strerror), cause=f"port {port} cannot be opened") from None


def _bound(port: int) -> socket.socket:
    listener = OwnListener(fileno=socket.create_server((LOOPBACK, port)).detach())
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer would wait 40 ms
    return listener


class Server:
    def __init__(self, viewing: Viewing, listener: socket.socket) -> None:
        self._warming = Warming(viewing)  # first, so that it goes on during the imports

        import uvicorn

        from rrcdata.viewer.serving.application import Application

        for name in ("uvicorn.error", "uvicorn.access", "asyncio"):
            logging.getLogger(name).addFilter(_is_of_another_server)
        root = private_path()
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}{root}/"
        self._application = Application(viewing, root, self._warming.pause)
        config = uvicorn.Config(
            self._application,
            log_config=None,  # it would take over the logging of the program that calls us
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=0,
        )
        self._server = uvicorn.Server(config)
        self._listener = listener
        self._ended = threading.Event()  # the thread itself lasts as long as the slowest request
        threading.Thread(target=asyncio.run, args=(self._serve(),), name=_THREAD, daemon=True).start()

    async def _serve(self) -> None:
        try:
            with self._listener:
                await self._server.serve([self._listener])
        finally:
            self._ended.set()

    def wait(self) -> None:
        while not self._ended.wait(0.5):  # on Windows, Ctrl-C cannot interrupt a wait without an end
            pass

    def stop(self) -> None:
        """Free the port and the data. A request that takes long is not waited for."""
        self._warming.stop()
        self._server.should_exit = True
        self._ended.wait()
        self._application.close()


def _is_of_another_server(record: logging.LogRecord) -> bool:
    """A dropped connection or a garbled request is no news to the user. The application logs its own faults."""
    return record.threadName != _THREAD
