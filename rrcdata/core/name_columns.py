"""The rules of `core/ids.py` for whole columns of names, of which a list may have millions.

Arrow takes the plain names. The others go through those rules one by one, so the results are the same.
"""

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.ids import PICTURE_SUFFIXES, id_of, relative_name, telling_folders

_ODD_PATH = r"^[./~]|[\\:]|/[./]|/$"
_AFTER_A_DOT = r"^\./[^./~\\:][^\\:]*$"
PREFIXED = "(?:^|/)(?i:gt|res|poly_gt)_"


def relative_names(names: Texts) -> Texts:
    plain, odd = _plain_paths(names, _ODD_PATH)
    return plain.changed(odd, map(relative_name, names[odd]))


def picture_ids(names: Texts) -> Texts:
    plain, odd = _plain_paths(names, f"{_ODD_PATH}|{PREFIXED}")
    stems, extensions = plain.cut(".", from_end=True)
    odd |= (stems.sizes() == 0) | ~extensions.where(lambda extension: f".{extension.lower()}" in PICTURE_SUFFIXES)
    return stems.changed(odd, map(id_of, names[odd]))


def in_telling_folders(names: Texts) -> Mask:
    """Where a name has a folder that says more than what kind of file lies there."""
    folders, _ = names.cut("/", from_end=True)
    return folders.where(lambda folder: folder and telling_folders(f"{folder}/"))


def _plain_paths(names: Texts, oddity: str) -> tuple[Texts, Mask]:
    """The names without a leading `./`, and which of them are odd even so."""
    odd = names.matches(oddity)
    if not odd.any():
        return names, odd
    dotted = names.matches(_AFTER_A_DOT)
    plain = names.changed(dotted, names[dotted].cut("/")[1])
    return plain, plain.matches(oddity)
