"""The public way to add a format. docs/how-to/add-a-format.md builds one."""

from rrcdata.formats.plugin import FormatPlugin, Holds
from rrcdata.formats.registry import register

__all__ = ["FormatPlugin", "Holds", "register"]
