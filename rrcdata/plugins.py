"""Add a format of your own: describe it with a `FormatPlugin`, and `register()` it."""

from rrcdata.formats.plugin import FormatPlugin, Holds
from rrcdata.formats.registry import register

__all__ = ["FormatPlugin", "Holds", "register"]
