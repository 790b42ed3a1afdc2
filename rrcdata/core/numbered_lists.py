"""Lists whose entries are referred to by number, such as classes and licences. Every source counts for itself."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from rrcdata.core.ids import natural_key

Entry = dict[str, Any]  # with its number under `id`


def entries_in(header: dict[str, Any], key: str) -> list[Entry]:
    entries = header.get(key)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def by_name(entry: Entry) -> Hashable:
    """A class is its name. One without a name is only its number."""
    return str(entry["name"]) if "name" in entry else (str(entry.get("id")),)


def by_content(entry: Entry) -> Hashable:
    return repr(sorted((key, value) for key, value in entry.items() if key != "id"))


class NumberedList:
    """Joins the lists of several sources. An entry keeps its number, unless an earlier source used that otherwise."""

    def __init__(self, identity: Callable[[Entry], Hashable]) -> None:
        self._identity = identity
        self._entries: dict[str, Entry] = {}  # numbers are texts here, since files mix 7 and "7"
        self._alike: defaultdict[Hashable, list[str]] = defaultdict(list)
        self._numbers: dict[tuple[Hashable, str], Any] = {}
        self.disagreements: set[str] = set()  # the keys in which two sources describe one entry differently

    @property
    def entries(self) -> list[Entry]:
        return [self._entries[number] for number in sorted(self._entries, key=natural_key)]

    def add(self, entries: Iterable[Entry]) -> None:
        """The list of one source. Its own entries stay apart, even if they are alike."""
        unknown = {self._key(entry): entry for entry in entries if self._key(entry) not in self._numbers}
        new = [entry for entry in unknown.values() if not self._merge_into_earlier(entry)]
        displaced = []
        for entry in new:
            if str(entry.get("id")) in self._entries:
                displaced.append(entry)
            else:
                self._append(entry, entry.get("id"))
        if displaced:
            for number, entry in enumerate(displaced, self._next_number()):
                self._append(entry, number)

    def number(self, entry: Entry) -> Any:
        """Its number in the joined list, if the entry was added; otherwise its own."""
        return self._numbers.get(self._key(entry), entry.get("id"))

    def unlisted(self, number: Any) -> Any:
        """This number, or one that no entry has if some entry has this."""
        return self._next_number() if str(number) in self._entries else number

    def _next_number(self) -> int:
        return max((int(number) for number in self._entries if number.isdecimal()), default=0) + 1

    def _key(self, entry: Entry) -> tuple[Hashable, str]:
        return self._identity(entry), str(entry.get("id"))

    def _merge_into_earlier(self, entry: Entry) -> bool:
        """Add an entry's fields to an earlier source's entry for the same thing. False if there is none."""
        alike = self._alike[self._identity(entry)]
        if not alike:
            return False
        earlier = self._entries[alike[0]]
        for key, value in entry.items():
            if key != "id" and earlier.setdefault(key, value) != value and value:
                self.disagreements.add(key)
        self._numbers[self._key(entry)] = earlier["id"]
        return True

    def _append(self, entry: Entry, number: Any) -> None:
        self._entries[str(number)] = entry | {"id": number}
        self._alike[self._identity(entry)].append(str(number))
        self._numbers[self._key(entry)] = number
