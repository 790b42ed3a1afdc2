"""The addresses that the server answers. Each only reads, and names lists, pictures and words by number."""

import re
from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rrcdata.viewer import pixels
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.searching import Finder, Query
from rrcdata.viewer.serving import answers
from rrcdata.viewer.viewing import Entry, Viewing

MOST_ROWS = 20_000  # in one answer
_NUMBER = re.compile("[0-9]{1,18}")  # Starlette's own `int` fails on a very long one
Parsed = TypeVar("Parsed")


class _Span(msgspec.Struct):
    start: Annotated[int, msgspec.Meta(ge=0, le=2**53)] = 0
    count: Annotated[int, msgspec.Meta(ge=0, le=MOST_ROWS)] = 48


def routes() -> list[Route]:
    return [
        Route("/overview", _overview),
        Route("/lists/{list}/summary", _summary),
        Route("/lists/{list}/slow-summary", _slow_summary),
        Route("/lists/{list}/pictures", _paged(answers.pictures)),
        Route("/lists/{list}/ids", _paged(answers.ids)),
        Route("/lists/{list}/words", _paged(answers.words)),
        Route("/lists/{list}/picture", _picture),
        Route("/lists/{list}/pictures/{index}", _whole_picture),
        Route("/lists/{list}/thumbnails/{index}", _thumbnail),
        Route("/lists/{list}/masks/{index}", _mask),
        Route("/lists/{list}/crops/{index}", _crop),
    ]


def _overview(request: Request) -> Response:
    return _json(_viewing(request).overview())


def _summary(request: Request) -> Response:
    return _json(_entry(request).summary())


def _slow_summary(request: Request) -> Response:
    return _json(_entry(request).slow_summary())


def _paged(answer: Callable[[Finder, Query, int, int], answers.Answer]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        span = _parsed(_given(request), _Span)
        return _json(answer(_finder(request), _query(request), span.start, span.count))

    return endpoint


def _picture(request: Request) -> Response:
    return _json(answers.picture(_finder(request), _query(request), request.query_params.get("id", "")))


def _whole_picture(request: Request) -> Response:
    listing = _finder(request).listing
    return _image(pixels.whole_picture(listing.album, _picture_index(request, listing), request.app.state.decode))


def _thumbnail(request: Request) -> Response:
    listing = _finder(request).listing
    return _image(pixels.thumbnail(listing.album, _picture_index(request, listing)))


def _mask(request: Request) -> Response:
    listing = _finder(request).listing
    if listing.masks is None:
        raise HTTPException(404, "This list has no masks.")
    return _image(pixels.whole_picture(listing.masks, _picture_index(request, listing), request.app.state.decode))


def _crop(request: Request) -> Response:
    listing = _finder(request).listing
    row = _below(len(listing.side), request.path_params["index"], "word")
    picture = int(listing.rows.owner[row])
    outline = listing.rows.regions.shapes.take(np.array([row]))
    trust_start = not listing.side[row]  # a detector starts its outlines anywhere
    return _image(pixels.crop(listing.album, picture, outline, request.app.state.decode, trust_start=trust_start))


def _viewing(request: Request) -> Viewing:
    viewing: Viewing = request.app.state.viewing
    return viewing


def _entry(request: Request) -> Entry:
    entries = _viewing(request).entries
    return entries[_below(len(entries), request.path_params["list"], "list")]


def _finder(request: Request) -> Finder:
    return _entry(request).finder()


def _picture_index(request: Request, listing: Listing) -> int:
    return _below(len(listing.rows.pictures), request.path_params["index"], "picture")


def _below(length: int, number: str, what: str) -> int:
    if not _NUMBER.fullmatch(number) or int(number) >= length:
        raise HTTPException(404, f"There is no such {what}.")
    return int(number)


def _given(request: Request) -> dict[str, str]:
    return {key: value for key, value in request.query_params.items() if value}


def _query(request: Request) -> Query:
    given = _given(request)
    return _parsed(given | {"filters": given}, Query)


def _parsed(values: object, kind: type[Parsed]) -> Parsed:
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"The address is wrong: {error}.") from None


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _image(encoded: pixels.Encoded) -> Response:
    return Response(encoded.content, media_type=encoded.media_type)
