"""How many pictures each part of a split is due."""

import re
from collections.abc import Mapping
from fractions import Fraction

from rrcdata.core.allocation import exact_sizes
from rrcdata.core.findings import excerpt, misuse

_SIZE = re.compile(r"\d{1,18}/[1-9]\d{0,17}|(?:\d{1,18}(?:[.,]\d{0,30})?|\.\d{1,30}) ?%?")
_CURE = "Give shares that add up to 1 (train=0.8,val=0.2), percentages, or counts; one part may be `rest`."


def assignments(text: str) -> list[str]:
    """The items of NAME=VALUE,NAME=VALUE. A value may have commas of its own."""
    return re.split(r",(?=[^,=]*=)", text)


def named_pairs(text: str, example: str) -> dict[str, str]:
    items = [item.partition("=") for item in assignments(text)]
    pairs = {name.strip(): value.strip() for name, equals, value in items if equals}
    if len(pairs) < len(items):
        raise misuse(f"{excerpt(text)} does not give each part once, as NAME=VALUE", f"For example: {example}")
    return pairs


class Sizes:
    """The sizes as the user gave them: by `parts`, or as a number of equal `folds`."""

    def __init__(self, parts: str | Mapping[str, float | str] | None, folds: int | None) -> None:
        self._folds = folds
        if isinstance(parts, str):
            self._given = named_pairs(parts, "train=0.8,val=0.2")
        else:
            self._given = {name: str(size) for name, size in (parts or {}).items()}
        self.names = list(self._given)

    def of(self, total: int) -> dict[str, int]:
        return _in_proportion(self._shares(total), total)

    def lasting_shares(self, total: int) -> dict[str, Fraction]:
        """They add up to 1, and are the same for any number of pictures."""
        if counted := [f"{name}={size}" for name, size in self._given.items() if size.isdecimal()]:
            cause = f"--stable cannot give a part a number of pictures, as {counted[0]} asks"
            raise misuse(cause, "Give shares or percentages, as in train=rest,val=10%.")
        shares = self._shares(max(total, 1))
        whole = sum(shares.values())
        return {name: share / whole for name, share in shares.items()}

    @staticmethod
    def after(sizes: dict[str, int], part: str, held: int) -> dict[str, int]:
        """What is left to draw once a part has some pictures. If those are too many, the others shrink alike."""
        left = {name: Fraction(size) for name, size in sizes.items()}
        if part in left:
            left[part] = Fraction(max(sizes[part] - held, 0))
        return _in_proportion(left, sum(sizes.values()) - held)

    def _shares(self, total: int) -> dict[str, Fraction]:
        if self._folds is None:
            return self._given_shares(total)
        if not 2 <= self._folds <= total:
            cure = "There must be at least 2, with a picture for each."
            raise misuse(f"{total} pictures cannot make {self._folds} folds", cure)
        return {f"fold_{i + 1}": Fraction(1) for i in range(self._folds)}

    def _given_shares(self, total: int) -> dict[str, Fraction]:
        shares = {name: _share(name, value, total) for name, value in self._given.items() if value != "rest"}
        rest = self._given.keys() - shares.keys()
        used = sum(shares.values(), Fraction())
        all_counts = all(map(str.isdecimal, self._given.values()))
        tolerance = 0 if all_counts else Fraction(1, 100)  # thirds may be written as 0.33
        if len(rest) == 1 and used <= 1:
            shares[rest.pop()] = 1 - used
        elif rest or abs(used - 1) > tolerance:
            raise misuse(f"the parts add up to {float(used * total):g} pictures, and there are {total} to draw", _CURE)
        return {name: shares[name] for name in self._given}


def _share(name: str, value: str, total: int) -> Fraction:
    if not _SIZE.fullmatch(value):
        raise misuse(f"{name}={value} is neither a share nor a count", _CURE)
    number = Fraction(value.rstrip(" %").replace(",", "."))
    if value.isdecimal():
        return number / max(total, 1)
    return number / 100 if value.endswith("%") else number


def _in_proportion(shares: dict[str, Fraction], total: int) -> dict[str, int]:
    whole = sum(shares.values()) or 1
    return dict(zip(shares, exact_sizes([share / whole for share in shares.values()], total), strict=True))
