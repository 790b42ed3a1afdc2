"""Reading many small files quickly."""

import os
import sys
from collections.abc import Generator, Sequence
from itertools import repeat

from rrcdata.core import limits
from rrcdata.core.findings import Place, refusal

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL = 1 << 14
_AHEAD = 32  # files open at once; macOS allows a process 256


def read_file(path: str, size: int | None = None) -> bytes:
    """A file, or its start. Most are tiny, and for those a file object would cost more than the reading."""
    descriptor = os.open(path, _READ_ONLY)
    try:
        return _read_open(descriptor, path, size)
    finally:
        os.close(descriptor)


def read_files(paths: Sequence[str], size: int | None = None) -> Generator[bytes, None, None]:
    """Many files, or their starts. Asking the disk for several at once halves the time when none is cached."""
    for start in range(0, len(paths), _AHEAD):
        batch = paths[start : start + _AHEAD]
        descriptors = []
        try:
            for path in batch:
                descriptors.append(os.open(path, _READ_ONLY))
                if sys.platform == "linux":
                    os.posix_fadvise(descriptors[-1], 0, size or _SMALL, os.POSIX_FADV_WILLNEED)
            yield from map(_read_open, descriptors, batch, repeat(size))
        finally:
            for descriptor in descriptors:
                os.close(descriptor)


def _read_open(descriptor: int, path: str, size: int | None) -> bytes:
    data = os.read(descriptor, size or _SMALL)
    if size or (len(data) < _SMALL and not os.read(descriptor, 1)):
        return data
    check_size(path, os.fstat(descriptor).st_size)
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        file.seek(0)
        return file.readall()


def check_size(path: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        cause = f"the file is past the size limit of {limits.FILE_BYTES // limits.MIB} MiB"
        raise refusal("limit", Place(path), cause=cause)
