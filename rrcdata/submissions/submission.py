"""`rrcdata.submission`: pack and check the file of results that a competition's website takes."""

from rrcdata.submissions.checking import check
from rrcdata.submissions.packing import pack

__all__ = ["check", "pack"]
