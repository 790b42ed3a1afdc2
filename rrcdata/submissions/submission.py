"""What users get as `rrcdata.submission`."""

from rrcdata.submissions.checking import check
from rrcdata.submissions.packing import pack

__all__ = ["check", "pack"]
