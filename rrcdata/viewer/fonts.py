"""Finding a font on this machine that can draw a text."""

import os
import shutil
import subprocess

from PIL import ImageFont

from rrcdata.core.findings import Place, refusal

Font = ImageFont.FreeTypeFont
# Where there is no fontconfig: the broad fonts of Windows and macOS. Pillow looks for them in the system's folders.
_KNOWN = ("msyh.ttc", "malgun.ttf", "Nirmala.ttf", "arial.ttf", "Arial Unicode.ttf", "PingFang.ttc", "DejaVuSans.ttf")
_NO_GLYPH = "\U0010fffd"


class Fonts:
    def __init__(self, preferred: str | None) -> None:
        self._loaded: dict[tuple[str | None, int], Font] = {}
        self._has: dict[tuple[str | None, str], bool] = {}
        self._asked: set[str] = set()
        self._names: list[str | None] = [None]  # Pillow's own
        if preferred is not None and not self._add(preferred, first=True):
            cause = "the font cannot be opened"
            raise refusal("no-source", Place(preferred), cause=cause, cure="Name a .ttf or .otf file.")

    def choose(self, text: str, size: int) -> tuple[Font, str]:
        """The best font for a text, and the text with what that font lacks spelled as code points."""
        best = self._best(text)
        if unasked := self._lacking(best, text) - self._asked:
            self._search(text, unasked)
            best = self._best(text)
        lacking = self._lacking(best, text)
        drawable = (f"<{ord(character):04X}>" if character in lacking else character for character in text)
        return self._font(best, size), "".join(drawable)

    def _best(self, text: str) -> str | None:
        return min(self._names, key=lambda name: len(self._lacking(name, text)))

    def _search(self, text: str, lacking: set[str]) -> None:
        first_search = not self._asked
        self._asked |= lacking
        suggested = _ask_fontconfig(text)
        if suggested is not None:
            self._add(suggested)
        elif first_search:
            for name in _KNOWN:
                self._add(name)

    def _add(self, name: str, *, first: bool = False) -> bool:
        try:
            self._font(name, 16)
        except (OSError, ValueError):
            return False
        if name not in self._names:
            self._names.insert(0 if first else len(self._names), name)
        return True

    def _font(self, name: str | None, size: int) -> Font:
        if (name, size) not in self._loaded:
            font = ImageFont.load_default(size) if name is None else ImageFont.truetype(name, size)
            if not isinstance(font, Font):
                cause = "Pillow was built without FreeType"
                raise refusal("missing-extra", cause=cause, cure="Install Pillow's own wheel.")
            self._loaded[name, size] = font
        return self._loaded[name, size]

    def _lacking(self, name: str | None, text: str) -> set[str]:
        font = self._font(name, 16)
        for character in set(text):
            if (name, character) not in self._has:  # a font draws all that it lacks with one and the same glyph
                drawn = character == " " or bytes(font.getmask(character)) != bytes(font.getmask(_NO_GLYPH))
                self._has[name, character] = drawn and character not in "\r\n"
        return {character for character in text if not self._has[name, character]}


def _ask_fontconfig(text: str) -> str | None:
    """The file of the font that suits a text best; None where fontconfig does not answer."""
    program = shutil.which("fc-match")
    if not program:
        return None
    pattern = ":charset=" + " ".join(f"{ord(character):x}" for character in sorted(set(text))[:200])
    try:
        answer = subprocess.run([program, "-f", "%{file}", pattern], capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(answer.stdout)
