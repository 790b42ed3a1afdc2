"""`rrcdata.lexicon`: build, examine and apply lexicons, which are lists of the words that a text may be."""

from rrcdata.tools.lexicon.applying import apply
from rrcdata.tools.lexicon.auditing import audit
from rrcdata.tools.lexicon.building import charset, generic, strong, weak

__all__ = ["apply", "audit", "charset", "generic", "strong", "weak"]
