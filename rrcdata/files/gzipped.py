"""Reading gzipped label files, within the limits that zips have."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import suppress

from rrcdata.core.findings import Place, refusal
from rrcdata.files.archive import check_growth
from rrcdata.files.disk import check_size
from rrcdata.files.source import BLOCK_BYTES, Source

_MARK = b"\x1f\x8b"
_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error)
_HEADER_BYTES = 1 << 12  # room for the name and the comment before the data


def unpacked(source: Source, name: str) -> Source:
    """A source in which this file reads as its content, whether it is gzipped or not. Its name plays no part."""
    return _Gunzipping(source.path, source.encoding) if source.start(name, len(_MARK)) == _MARK else source


class _Gunzipping(Source):
    def start(self, name: str, size: int) -> bytes:
        content = b""
        packed = io.BytesIO(super().start(name, size + _HEADER_BYTES))
        with suppress(*_DAMAGE), gzip.GzipFile(fileobj=packed) as file:  # reading it all will say what is wrong
            while block := file.read1(size - len(content)):
                content += block
        return content

    def read(self, name: str) -> bytes:
        content = io.BytesIO()
        for block in self._byte_blocks(name):
            content.write(block)
            check_size(self.where(name), content.tell())
        return content.getvalue()

    def _byte_blocks(self, name: str, *, any_size: bool = False) -> Iterator[bytes]:
        packed = io.BytesIO(super().read(name))
        try:
            with gzip.GzipFile(fileobj=packed) as file:
                while block := file.read(BLOCK_BYTES):
                    # A gzipped file does not reliably state its size, so it is judged as it unpacks.
                    check_growth("gzipped file", self.where(name), packed.tell(), file.tell())
                    yield block
        except _DAMAGE as error:
            cause = "the gzipped file is damaged, or cut short"
            raise refusal("bad-archive", Place(self.where(name), detail=str(error)), cause=cause) from None
