"""What users get as `rrcdata.lexicon`."""

from rrcdata.tools.lexicon.applying import apply
from rrcdata.tools.lexicon.auditing import audit
from rrcdata.tools.lexicon.building import charset, generic, strong, weak

__all__ = ["apply", "audit", "charset", "generic", "strong", "weak"]
