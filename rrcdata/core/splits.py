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
_YEAR = re.compile("(?:19|20)[0-9]{2}$")
_HUB_WORD = re.compile(
    "(?<![^-._ 0-9/])(?:training|train|validation|valid|val|dev|testing|test|evaluation|eval)(?![^-._ 0-9/])"
)


def split_word(name: str) -> str | None:
    """The word by which a name such as `instances_val2017` or `SceneTrialTest` tells its split, in lower case."""
    stems = (word.lower().removesuffix("set") for word in _WORD.findall(name))
    words = [word for word in stems if word in _PURPOSES]
    return words[0] if len({_PURPOSES[word] for word in words}) == 1 else None


def purpose(split: str | None) -> Purpose | None:
    """What a split of this name is for, if its name tells."""
    return _PURPOSES.get(split_word(split or "") or "")


def mixes_purposes(splits: Iterable[str | None]) -> bool:
    """Whether pictures that are held out for validation or testing stand beside others."""
    purposes = set(map(purpose, set(splits)))
    return len(purposes) > 1 and not purposes.isdisjoint(("val", "test"))


def is_held_out(split: str | None) -> bool:
    return purpose(split) in ("val", "test")


def is_split_name(name: str) -> bool:
    """Whether a folder is called after a split and nothing else, as `Train` and `val2017` are."""
    return _YEAR.sub("", name.lower()) in _PURPOSES


def hub_words(name: str) -> list[str]:
    """The words by which Hugging Face `datasets` takes a file or folder for a split's. It knows only lower case."""
    return _HUB_WORD.findall(name)


def hub_folder(split: str) -> str:
    """A name under which `datasets` loads a split as what it is. One of no known purpose is for training."""
    meant = purpose(split) or "train"
    for name in (split, split.lower()):
        if "/" not in name and set(map(purpose, hub_words(name))) == {meant}:
            return name
    if purpose(split):
        return "validation" if meant == "val" else meant
    return "train-" + hidden_from_hub(split, meant)


def hidden_from_hub(name: str, meant: Purpose) -> str:
    """With a capital letter in each word by which `datasets` would take a folder for another split's."""
    return _HUB_WORD.sub(lambda word: word[0] if purpose(word[0]) == meant else word[0].capitalize(), name)
