"""What the names of splits mean."""

import re
from collections.abc import Iterable
from typing import Literal

Purpose = Literal["train", "val", "test"]
_PURPOSES: dict[str, Purpose] = {
    **dict.fromkeys(["train", "training", "trainval"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "eval", "evaluation", "holdout"], "test"),
}
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def split_word(name: str) -> str | None:
    """The word by which a name such as `instances_val2017` or `SceneTrialTest` tells its split, in lower case."""
    words = [word for word in map(str.lower, _WORD.findall(name)) if word.removesuffix("set") in _PURPOSES]
    words = [word.removesuffix("set") for word in words]
    return words[0] if len({_PURPOSES[word] for word in words}) == 1 else None


def purpose(split: str | None) -> Purpose | None:
    return _PURPOSES.get(split_word(split or "") or "")


def mixes_purposes(splits: Iterable[str | None]) -> bool:
    """Whether pictures that are held out for validation or testing stand beside others."""
    purposes = set(map(purpose, set(splits)))
    return len(purposes) > 1 and not purposes.isdisjoint(("val", "test"))
