"""Asking a viewer's server, as its page does."""

import http.client
import io
import json
import threading
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from PIL import Image

import rrcdata


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Site:
    def __init__(self, url, viewer=None):
        self.address = (urlsplit(url).hostname, urlsplit(url).port)
        self.root = urlsplit(url).path.rstrip("/")
        self.viewer = viewer

    def ask(self, path, method="GET", **headers):
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method, self.root + path, headers=headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def _found(self, path):
        answer = self.ask(path)
        assert answer.status == 200, (path, answer.text)
        return answer.body

    def json(self, path, **query):
        return json.loads(self._found(f"{path}?{urlencode(query)}"))

    def image(self, path):
        return Image.open(io.BytesIO(self._found(path)))

    def pictures(self, **query):
        """The columns of the first list's pictures."""
        return self.json("/lists/0/pictures", **query)["pictures"]

    def words(self, **query):
        return self.json("/lists/0/words", **query)["words"]


@contextmanager
def served(*sources, **options):
    viewer = rrcdata.view(*sources, port=0, browser=False, **options)
    try:
        yield Site(viewer.url, viewer)
    finally:
        threading.Thread(target=viewer.stop).start()  # it takes a fifth of a second, which the next test need not wait
