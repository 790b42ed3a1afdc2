"""Keeping the machine's other users out. Loopback is open to them all.

Linux tells who is calling, so there the server hangs up on them. Elsewhere they cannot guess its address.
"""

import os
import secrets
import socket
import sys
from contextlib import suppress
from typing import Any

_TELLS_THE_CALLER = sys.platform == "linux"
_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")  # a caller may reach an IPv4 address from a socket for IPv6
_LOOKS = 3  # a table that changes while it is read may skip a line
_ROOT = 0  # who can read the files anyway, and runs the relays of containers and of WSL


def private_path() -> str:
    """What every path of a server starts with."""
    return "" if _TELLS_THE_CALLER else f"/{secrets.token_urlsafe(16)}"


class OwnListener(socket.socket):
    """It hangs up on other users."""

    def accept(self) -> tuple[socket.socket, Any]:
        while True:
            connection, caller = super().accept()
            if not _is_another_user(caller, self.getsockname()):
                return connection, caller
            connection.close()


def _is_another_user(caller: tuple[str, int], own: tuple[str, int]) -> bool:
    if sys.platform != "linux":
        return False
    for _ in range(_LOOKS):
        user = _owner(_spelled(caller), _spelled(own))
        if user is not None:
            return user not in (os.geteuid(), _ROOT)
    return False  # it is no socket of this system, as when a browser on Windows calls into WSL


def _owner(local: str, remote: str) -> int | None:
    for table in _TABLES:
        with suppress(OSError), open(table, encoding="ascii") as lines:
            for fields in map(str.split, lines):
                if fields[1].endswith(local) and fields[2].endswith(remote):
                    return int(fields[7])
    return None


def _spelled(address: tuple[str, int]) -> str:
    """As the tables have it. In the one for IPv6, it ends so."""
    host, port = address
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
