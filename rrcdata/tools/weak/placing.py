"""Giving one picture's keywords their places, one to one. The order of keywords and detections plays no part."""

from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

from rapidfuzz.distance.Levenshtein import distance

from rrcdata.tools.weak.candidates import Candidate, candidates
from rrcdata.tools.weak.detections import Detections, Pieces


class Unplaced(Enum):
    EMPTY = auto()
    UNLIKE = auto()
    TIED = auto()
    TAKEN = auto()
    UNPREDICTED = auto()


@dataclass(eq=False)
class _Keyword:
    """A text, which the picture may have several times."""

    waiting: list[int]  # the positions of the keywords that have no outcome yet
    places: dict[float, list[Pieces]]  # by similarity


def place(
    keywords: list[str], spellings: list[str], detections: Detections, minimum: float
) -> list[Candidate | Unplaced]:
    """An outcome for each keyword, which comes both folded and as it is spelled. The most alike pairs go first."""
    positions = defaultdict(list)
    for position, text in enumerate(keywords):
        positions[text].append(position)
    placing = _Placing(detections, [Unplaced.UNLIKE if text else Unplaced.EMPTY for text in keywords])
    rounds = defaultdict(list)
    for text in sorted(filter(None, positions)):
        keyword = _Keyword(list(positions[text]), defaultdict(list))
        for similarity, pieces in candidates(text, detections, minimum):
            keyword.places[similarity].append(pieces)
        for similarity in keyword.places:
            rounds[similarity].append(keyword)
    for similarity in sorted(rounds, reverse=True):
        placing.settle(rounds[similarity], similarity)
    for alike in positions.values():
        placing.deal_by_spelling({position: spellings[position] for position in alike})
    return placing.outcomes


class _Placing:
    def __init__(self, detections: Detections, outcomes: list[Candidate | Unplaced]) -> None:
        self.outcomes = outcomes
        self._detections = detections
        self._taken = _Spots(detections)

    def settle(self, keywords: list[_Keyword], similarity: float) -> None:
        """One keyword's only place may be what another could not decide on, so this goes on while any is placed."""
        while True:
            wishes = {keyword: self._free_places(keyword, similarity) for keyword in keywords if keyword.waiting}
            decided = [keyword for keyword, own in wishes.items() if len(own) <= len(keyword.waiting)]
            claims = [(keyword, pieces) for keyword in decided for pieces in wishes[keyword]]
            granted = self._unopposed(claims)
            if not granted:
                break
            for keyword, pieces in granted:
                self.outcomes[keyword.waiting.pop(0)] = Candidate(similarity, pieces)
                self._taken.add(pieces)
        for keyword, own in wishes.items():
            if own:
                self._note(keyword, Unplaced.TIED if len(own) > len(keyword.waiting) else Unplaced.TAKEN)
                keyword.waiting = []
            for pieces in own:  # it is more like these keywords than like any that comes later
                self._taken.add(pieces)

    def deal_by_spelling(self, spellings: dict[int, str]) -> None:
        """Deals out anew the places of keywords such as `3.50` and `350`, which are one text once they are folded."""
        if len(set(spellings.values())) == 1:
            return

        def unlikeness(pair: tuple[int, Candidate]) -> tuple[object, ...]:
            spelling = spellings[pair[0]]
            pieces = pair[1].pieces
            read = "".join(self._detections.spellings[index] for index in pieces)
            return distance(spelling, read), spelling, list(map(self._detections.rank, pieces))

        outcomes = [self.outcomes[position] for position in spellings]
        free = {outcome for outcome in outcomes if isinstance(outcome, Candidate)}
        waiting = set(spellings)
        for position, candidate in sorted(product(spellings, free), key=unlikeness):
            if position in waiting and candidate in free:
                self.outcomes[position] = candidate
                waiting.remove(position)
                free.remove(candidate)
        for position in waiting:
            self.outcomes[position] = outcomes[-1]  # the places went to the first, so this is why the rest have none

    def _note(self, keyword: _Keyword, cause: Unplaced) -> None:
        for position in keyword.waiting:
            self.outcomes[position] = cause

    def _free_places(self, keyword: _Keyword, similarity: float) -> list[Pieces]:
        """Of a spot that was detected several times, only the best detection."""
        detections = self._detections
        possible = [pieces for pieces in keyword.places[similarity] if len(pieces) == 1 or detections.area(pieces)]
        if possible:
            self._note(keyword, Unplaced.TAKEN)  # unless it gets one of them
        free = [pieces for pieces in possible if not self._taken.clashing(pieces)]
        if len(free) < 2:
            return free
        distinct = _Spots(detections)
        for pieces in sorted(free, key=self._preference):
            if not any(detections.coincide(pieces, other) for other in distinct.clashing(pieces)):
                distinct.add(pieces)
        return distinct.places

    def _preference(self, pieces: Pieces) -> tuple[object, ...]:
        """A whole reading comes first. A joint one should have the `&` between two words, but no blank beside them."""
        read = sum(bool(self._detections.spellings[index].strip()) for index in pieces)
        return len(pieces) > 1, -read, len(pieces), list(map(self._detections.rank, pieces))

    def _unopposed(self, claims: list[tuple[_Keyword, Pieces]]) -> list[tuple[_Keyword, Pieces]]:
        """A claim on a whole name beats one on a part of it. Other rivals stop each other."""
        if len(claims) < 2:
            return claims
        claimed = _Spots(self._detections)
        for _, pieces in claims:
            claimed.add(pieces)

        def rivals(pieces: Pieces) -> int:
            return sum(not set(other) < set(pieces) for other in claimed.clashing(pieces)) - 1

        return [(keyword, pieces) for keyword, pieces in claims if not rivals(pieces)]


class _Spots:
    """Places, which can be looked up by where they are."""

    def __init__(self, detections: Detections) -> None:
        self.places: list[Pieces] = []
        self._detections = detections
        self._by_piece: dict[int, list[int]] = defaultdict(list)

    def add(self, pieces: Pieces) -> None:
        for index in pieces:
            self._by_piece[index].append(len(self.places))
        self.places.append(pieces)

    def clashing(self, pieces: Pieces) -> list[Pieces]:
        """Those that share a detection with this place, or its spot."""
        if not self.places:
            return []
        around = {index for piece in pieces for index in self._detections.touching(piece)}
        near = [self.places[i] for i in {i for index in around for i in self._by_piece.get(index, ())}]
        return [other for other in near if set(other) & set(pieces) or self._detections.coincide(pieces, other)]
