"""A lexicon in memory: one list of words for all pictures, or one for each."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property

from rrcdata.core.findings import Place, refusal
from rrcdata.core.ids import pair_ids
from rrcdata.core.splits import purpose
from rrcdata.core.tracks import video_of
from rrcdata.tools.lexicon.spellings import Entries, Listed


@dataclass(frozen=True)
class Lexicon:
    name: str
    shared: Listed = field(default_factory=Listed)
    by_picture: dict[str, Listed] = field(default_factory=dict)
    paths: tuple[str, ...] = ()
    folder: str = ""  # within the source, of all the lists for single pictures

    def for_pictures(self, ids: list[str]) -> list[Listed | None]:
        """Each picture's list, or None if it has none. Refuses if no picture has one."""
        if not self.by_picture:
            return [self.shared] * len(ids)
        listed_ids = list(self.by_picture)
        paired = pair_ids(ids, listed_ids)
        if -1 in paired:
            paired = _or_their_videos(paired, ids, listed_ids)
        if split := purpose(self.folder):
            paired = _only_of_split(paired, ids, split)
        if ids and max(paired) < 0:
            detail = f"it has lists for {', '.join(listed_ids[:2])}, and the pictures are {', '.join(ids[:2])}"
            raise refusal("no-lexicon", Place(self.name, detail=detail), cause="no list is for any of the pictures")
        return [self.by_picture[listed_ids[i]] if i >= 0 else None for i in paired]

    @cached_property
    def digest(self) -> str:
        """Of the entries, however they were stored. Their order counts, since it settles ties."""
        lists = {"": self.shared} | self.by_picture
        entries = [[picture, lists[picture].pairs()] for picture in sorted(lists)]
        if any(listed.keys_only for listed in lists.values()):
            entries.append(["keys only"])
        return hashlib.sha256(json.dumps(entries).encode()).hexdigest()[:12]

    def everything(self) -> Entries:
        lists = self.by_picture.values()
        return self.shared.entries or {key: word for listed in lists for key, word in listed.entries.items()}

    def originals(self) -> set[str]:
        return {word for listed in (self.shared, *self.by_picture.values()) for _, word in listed.pairs()}


def _only_of_split(paired: list[int], ids: list[str], split: str) -> list[int]:
    """A picture in the folder of another split gets no list: train/voc_img_1.txt is not for val/img_1."""
    splits = (purpose(picture_id.rpartition("/")[0]) for picture_id in ids)
    return [position if own in (None, split) else -1 for position, own in zip(paired, splits, strict=True)]


def _or_their_videos(paired: list[int], ids: list[str], listed_ids: list[str]) -> list[int]:
    """A frame that has no list of its own takes its video's."""
    videos = [video_of(picture_id) or "" for picture_id in ids]
    names = list(dict.fromkeys(videos))
    lists = dict(zip(names, pair_ids(names, listed_ids), strict=True))
    return [lists[video] if own < 0 else own for own, video in zip(paired, videos, strict=True)]
