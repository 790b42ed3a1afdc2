"""The alphabet of a `bezier` source, whose numbers in `rec` must be able to spell the new texts."""

from collections.abc import Callable
from functools import partial

from rrcdata.core import headers
from rrcdata.core.labels import Labels
from rrcdata.formats.coco.alphabets import ALPHABETS
from rrcdata.tools.transform.extras import Values, inner, rewritten


def with_wider_alphabet(labels: Labels, change: Callable[[str], str]) -> Labels:
    return labels.with_pictures(extra=rewritten(labels.pictures.extra, "alphabet", partial(_widen, change)))


def _widen(change: Callable[[str], str], owners: Values) -> None:
    header = inner(owners, "bezier", headers.KEY)
    alphabet = header.get("alphabet")
    if not isinstance(alphabet, str) or alphabet == ALPHABETS["96"]:
        return
    needed = dict.fromkeys("".join(map(change, alphabet)))
    added = "".join(character for character in needed if character not in alphabet)
    fits_the_next = alphabet == ALPHABETS["37"] and added.isascii()
    if added:
        header["alphabet"] = ALPHABETS["96"] if fits_the_next else alphabet + added
