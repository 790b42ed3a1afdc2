"""Keeping users' text from acting on the line that shows it."""

import re

# Control characters and direction overrides, with which a label could rewrite a terminal's or a table's lines.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With those characters spelled out."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
