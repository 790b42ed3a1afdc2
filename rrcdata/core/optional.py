"""Importing the optional libraries."""

import importlib
from typing import Any

from rrcdata.core.findings import refusal


def require(module: str, extra: str) -> Any:
    """Import a module that an extra provides, or refuse with the install command."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise refusal(
            "missing-extra",
            cause=f"this needs {module.partition('.')[0]}, which the extra `{extra}` provides",
            cure=f'In your clone of rrcdata, run: pip install ".[{extra}]"',
        ) from None
