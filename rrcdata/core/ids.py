"""Picture ids: how names become ids, their order, and how two datasets pair up."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".jfif", ".ppm", ".pgm", ".jp2")
PICTURE_SUFFIX = f"(?i:{'|'.join(map(re.escape, PICTURE_SUFFIXES))})"  # as a regular expression
_LABEL_SUFFIXES = frozenset({".txt", ".csv", ".tsv", ".json", ".xml", ".mat", ".gt"})
_PICTURE_SUFFIXES = frozenset(PICTURE_SUFFIXES)
PICTURE_FOLDERS = ("images", "imgs", "img", "image")
_PLAIN_FOLDERS = frozenset({*PICTURE_FOLDERS, "labels", "label", "annotations", "gt"})
_PREFIXES = ("gt_", "res_", "poly_gt_")
# Labelling programs also reach the root by climbing, as in ../../home/.
_ABSOLUTE = re.compile(r"~?/|[A-Za-z][A-Za-z0-9+.-]*:/|(?:\.\./)++(?:home|Users|root)/")
# Nearly every name is as plain as `train/gt_img_1.txt`, and this spares those the slower steps.
_PLAIN_NAME = re.compile(
    r"((?:[\w-]++/)*+)(?:gt_|res_|(?!(?i:gt_|res_|poly_gt_)))([\w-]++)(?:\.(?:txt|jpg|png|json))?", re.ASCII
)
_NUMBERED = re.compile(r"(?:[^\W\d_]+[-_ ]?)*+([0-9]+)")
_COCO_NAME = re.compile("COCO_[a-z]+[0-9]{4}_[0-9]+", re.IGNORECASE)
_DIGITS = re.compile(r"([0-9]+)")


def is_picture(name: str) -> bool:
    """Whether the name ends as a picture's does. Lowering only its end is quicker."""
    return name[-6:].lower().endswith(PICTURE_SUFFIXES)


def base_name(name: str) -> str:
    return name.rpartition("/")[2]


def folder_of(name: str) -> str:
    """`a/b` for a/b/c.txt, and nothing for c.txt."""
    return name.rpartition("/")[0]


def folder_prefix(name: str) -> str:
    """All that stands before the base name: `a/b/` for a/b/c.txt, and nothing for c.txt."""
    return name[: name.rfind("/") + 1]


def folders_above(name: str) -> list[str]:
    """The prefix of every folder that a name lies in, from the top: nothing, `a/` and `a/b/` for a/b/c.txt."""
    return [name[: slash.end()] for slash in re.finditer("^|/", name)]


def folded(name: str) -> str:
    """Without letter case, and with accents composed, which macOS stores apart."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def is_absolute(name: str) -> bool:
    """Whether a name is a URL, or a path that starts at a root, a drive or a home folder."""
    return _ABSOLUTE.match(name.replace("\\", "/")) is not None


def relative_name(name: str) -> str:
    """A path as a source gives it, made relative. Of an absolute path or a URL only the base name counts."""
    name = name.replace("\\", "/")
    if "/" not in name or _is_plain_path(name):
        return name
    if _ABSOLUTE.match(name):
        return base_name(name)
    return "/".join(part for part in name.split("/") if part not in ("", ".", ".."))


def _is_plain_path(name: str) -> bool:
    """Nearly every name of a long list is, and this spares it the slower tests."""
    return name[0] not in "./~" and name[-1] != "/" and ":" not in name and "/." not in name and "//" not in name


def stem(name: str) -> str:
    """A name without its picture or label extension. Other dots stay: `a.2024.jpg` is `a.2024`."""
    for suffixes in (_LABEL_SUFFIXES, _PICTURE_SUFFIXES):
        dot = name.rfind(".")
        if dot > 0 and name[dot:].lower() in suffixes:
            name = name[:dot]
    return name


def id_of(name: str) -> str:
    """The id that the name of a label file or a picture stands for."""
    if plain := _PLAIN_NAME.fullmatch(name):
        return plain[1] + plain[2]
    folder, slash, base = stem(relative_name(name)).rpartition("/")
    if base[:8].lower().startswith(_PREFIXES):
        underscores = 2 if base[0] in "pP" else 1  # poly_gt_ has two
        base = base.split("_", underscores)[-1] or base
    return folder + slash + base


def ids_of(names: Sequence[str]) -> list[str]:
    """The ids of several names. Those that differ only in the picture's extension, as in `gt_1.png.txt`, keep it."""
    ids = list(map(id_of, names))
    if len(set(ids)) == len(ids):
        return ids
    uses = Counter(ids)
    return [own + _picture_suffix(name) if uses[own] > 1 else own for name, own in zip(names, ids, strict=True)]


def _picture_suffix(name: str) -> str:
    suffix = "." + name[len(stem(name)) + 1 :].partition(".")[0]
    return suffix if suffix.lower() in _PICTURE_SUFFIXES else ""


def prefixed(picture_id: str, prefix: str) -> str:
    """The id with a prefix such as `gt_` before its base name."""
    folder, slash, base = picture_id.rpartition("/")
    return folder + slash + prefix + base


def natural_key(name: str) -> str:
    """Sorts `img_2` before `img_10`."""
    parts = _DIGITS.split(name)
    if len(parts) == 3:
        return f"{parts[0]}{parts[1].zfill(24)}{parts[2]}\0{name}"
    parts[1::2] = [digits.zfill(24) for digits in parts[1::2]]
    return "".join(parts) + "\0" + name


def last_number(name: str) -> str:
    """The last run of digits in a base name, without leading zeros; empty if there is none."""
    runs = _DIGITS.findall(base_name(name))
    return (runs[-1].lstrip("0") or "0") if runs else ""


def number_after_letters(base: str) -> str | None:
    """`7` for im0007, img_7, 007 and COCO_val2014_0007, but nothing for another name with further digits."""
    return last_number(base) if _NUMBERED.fullmatch(base) or is_coco_name(base) else None


def is_coco_name(base: str) -> bool:
    """Whether it is like COCO_train2014_000000000036, whose last number is the picture's id in COCO."""
    return _COCO_NAME.fullmatch(base) is not None


def is_number(base: str) -> bool:
    return base.isascii() and base.isdecimal()


def unique_numbers(ids: Sequence[str]) -> dict[str, int]:
    """The position of each id whose number no other has, by that number."""
    return _unique_keys(ids, last_number)


def telling_folders(name: str) -> tuple[str, ...]:
    """The folders of a path in lower case, without those that only say what kind of file lies there."""
    return tuple(folder for folder in name.casefold().split("/")[:-1] if folder not in _PLAIN_FOLDERS)


def name_different_folders(first: str, second: str) -> bool:
    """Whether two paths cannot be one picture's: `a/1` may be `set/a/1` or `1`, but it is not `b/1`."""
    inner_first = zip(reversed(telling_folders(first)), reversed(telling_folders(second)), strict=False)
    return any(ours != theirs for ours, theirs in inner_first)


def pair_ids(wanted: Sequence[str], known: Sequence[str]) -> list[int]:
    """For each wanted id, its index among the known ones, or -1.

    Ids pair as they are. Failing that, they pair without regard to case, by base name or by that and its folder, where
    that is unique on both sides and they do not name different folders.
    """
    index = {name: i for i, name in enumerate(known)}
    paired = [index.get(name, -1) for name in wanted]
    looser: list[Callable[[str], str]] = [folded, base_name, lambda name: folded(base_name(name)), _bare, _tail]
    for key in looser:
        if -1 not in paired:
            break
        taken = set(paired)
        free = {name: i for name, i in _unique_keys(known, key).items() if i not in taken}
        for name, i in _unique_keys(wanted, key).items():
            if paired[i] < 0 and name in free and not name_different_folders(wanted[i], known[free[name]]):
                paired[i] = free[name]
    return paired


def _tail(picture_id: str) -> str:
    """The frames of all videos have the same base names, so `train/Video_1/5` needs its folder to find `Video_1/5`."""
    return folded("/".join(picture_id.split("/")[-2:]))


def _bare(picture_id: str) -> str:
    """The labels a.jpg.txt have the id `a`, and their picture a.jpg.jpg has the id `a.jpg`."""
    base = folded(base_name(picture_id))
    return base.rpartition(".")[0] if base.endswith(PICTURE_SUFFIXES) else base


def _unique_keys(names: Sequence[str], key: Callable[[str], str]) -> dict[str, int]:
    """The position of each name whose key no other has, by that key."""
    keys = list(map(key, names))
    uses = Counter(keys)
    return {own: i for i, own in enumerate(keys) if own and uses[own] == 1}


class Suggester:
    """Finds the id that was probably meant: the one with the same number, or else the most alike."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = known[:2000]
        self._by_number = {last_number(name): name for name in reversed(known)}

    def hint(self, name: str) -> str:
        import difflib  # only a fault needs it

        near = self._by_number.get(last_number(name)) if last_number(name) else None
        if not near:
            # img_400 is another picture than img_40, and no slip of the pen.
            letters = _without_digits(name)
            others = [known for known in self._known if _without_digits(known) != letters]
            near = next(iter(difflib.get_close_matches(name, others, n=1)), None)
        return f"did you mean {near}?" if near else f"the truth has ids such as {', '.join(self._known[:2])}"


def _without_digits(name: str) -> str:
    return re.sub("[0-9]", "", name)
