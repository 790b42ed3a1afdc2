"""Joining things pair by pair into groups."""

from typing import Generic, TypeVar

Member = TypeVar("Member", str, int)


class Grouping(Generic[Member]):
    """A group is known by its smallest member, so the order of the joins does not matter."""

    def __init__(self) -> None:
        self._leader: dict[Member, Member] = {}

    def join(self, first: Member, second: Member) -> None:
        smaller, larger = sorted([self.lead(first), self.lead(second)])
        if smaller != larger:
            self._leader[larger] = smaller

    def lead(self, member: Member) -> Member:
        leader = self._leader
        while member in leader:
            parent = leader[member]
            leader[member] = leader.get(parent, parent)  # halving the path keeps long chains quick
            member = parent
        return member
