"""The places that a keyword could have: single detections, and chains of neighbouring ones."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance.Levenshtein import distance

from rrcdata.tools.weak.detections import Detections, Pieces

_MOST_CHAINS = 50  # of each length; on a full page, their number would multiply with every piece


class Candidate(NamedTuple):
    similarity: float
    pieces: Pieces


class _Chain(NamedTuple):
    pieces: Pieces
    line: Pieces  # those on its last line
    text: str
    edits: int  # from its text to the keyword
    helped: bool  # its last piece brought it nearer to the keyword


def candidates(keyword: str, detections: Detections, minimum: float) -> list[Candidate]:
    """The places that are alike enough. The keyword is folded, and not empty."""
    found = []
    parts = []
    for index, text in enumerate(detections.texts):
        if not text:
            continue
        edits = distance(keyword, text)
        similarity = _similarity(keyword, text, edits)
        if similarity >= minimum:
            found.append(Candidate(similarity, (index,)))
        if edits and 2 * (len(keyword) - edits) >= len(text):  # half of it or more occurs in the keyword
            parts.append(_Chain((index,), (index,), text, edits, True))
    supplied = sum(len(keyword) - part.edits for part in parts)  # no chain has more of its characters
    if len(parts) > 1 and supplied / len(keyword) >= minimum:
        for chain in _chains(keyword, parts, detections):
            similarity = _similarity(keyword, chain.text, chain.edits)
            if similarity >= minimum and _needs_all(keyword, chain, detections):
                found.append(Candidate(similarity, chain.pieces))
    return found


def _similarity(keyword: str, text: str, edits: int) -> float:
    """With one rounding, so that 3 edits in 10 characters are exactly the 0.7 that a user types."""
    longer = max(len(keyword), len(text))
    return (longer - edits) / longer


def _chains(keyword: str, parts: list[_Chain], detections: Detections) -> Iterator[_Chain]:
    """The chains of several pieces that start and end with a part of the keyword."""
    ends = {part.pieces[0] for part in parts}

    def promise(chain: _Chain) -> tuple[object, ...]:
        wrong = distance(keyword[: len(chain.text)], chain.text)
        return wrong / len(chain.text), list(map(detections.rank, chain.pieces))

    chains = parts
    while chains:
        longer = (grown for chain in chains for grown in _longer(keyword, chain, ends, detections))
        distinct: dict[tuple[int, int, str], _Chain] = {}  # many ways may lead to one text
        for chain in sorted(longer, key=promise):
            distinct.setdefault((chain.pieces[0], chain.pieces[-1], chain.text), chain)
        chains = list(distinct.values())[:_MOST_CHAINS]
        yield from (chain for chain in chains if chain.helped)


def _longer(keyword: str, chain: _Chain, ends: set[int], detections: Detections) -> Iterator[_Chain]:
    """With one more piece. A piece that is misread may stand between two good ones."""
    near = {index for piece in chain.line for index in detections.near(piece)}
    for index in near.difference(chain.pieces):
        own = detections.texts[index]
        if own is None:
            continue
        text = chain.text + own
        edits = distance(keyword, text)
        helps = edits < chain.edits and index in ends
        may_bridge = chain.helped and 0 < edits <= chain.edits
        line = detections.continued(chain.line, index) if helps or may_bridge else None
        if line:
            yield _Chain((*chain.pieces, index), line, text, edits, helps)


def _needs_all(keyword: str, chain: _Chain, detections: Detections) -> bool:
    """A piece without which the text is more like the keyword is another word. At either end, it must be of use."""
    texts = [detections.texts[index] or "" for index in chain.pieces]
    without = [distance(keyword, "".join(texts[:i] + texts[i + 1 :])) for i in range(len(texts))]
    return min(without) >= chain.edits and min(without[0], without[-1]) > chain.edits
