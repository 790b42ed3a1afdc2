"""The competition's rules for transcriptions."""

import re

DONT_CARE = "###"
SCRIPTS = ("Arabic", "Latin", "Chinese", "Japanese", "Korean", "Bangla", "Hindi", "Symbols", "Mixed", "None")
_ESCAPE = re.compile(r'\\(["\\])')


def is_quoted(text: str) -> bool:
    """Whether the text stands between double quotes. A lone quote is part of the text."""
    text = text.strip()
    return len(text) >= 2 and text[0] == text[-1] == '"'


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquote(text: str) -> str:
    """The inverse of `quote`; a text without quotes stays as it is."""
    return _ESCAPE.sub(r"\1", text.strip()[1:-1]) if is_quoted(text) else text


def plain_number(value: float) -> int | float:
    """A whole number as an int, so that it is written without a decimal point."""
    return int(value) if value == int(value) else value


def fixed_point(value: float) -> str:
    """A confidence with all its digits, a decimal point and no exponent, as the portal wants it."""
    text = repr(value)
    if "e" in text:
        from decimal import Decimal

        text = format(Decimal(text), "f")
    return text if "." in text else text + ".0"
