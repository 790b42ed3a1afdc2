"""How the viewer spells its numbers, ranges and notes."""


def number(value: float) -> str:
    """A count, or a sum of fractions."""
    rounded = round(value, 2) + 0  # which also turns -0.0 into 0.0
    return f"{rounded:,}" if isinstance(value, int) else f"{rounded:,.2f}"


def fraction(value: float) -> str:
    return f"{value:.4f}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def range_label(name: str) -> str:
    """From the name of a slice, such as "16-23" or "96+"."""
    return name.replace("-", "–").replace("+", " and more")


def joined_note(*parts: str | None) -> str | None:
    """Of the parts that say something. None if no part does."""
    return " · ".join(filter(None, parts)) or None
