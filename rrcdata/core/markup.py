"""Keeping users' text as text in Markdown and LaTeX."""

import re

from rrcdata.core.printable import printable

# An underscore inside a word is no emphasis, so it stays.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # at the start of a row, they would belong to the line break before it
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_LATEX_LIGATURES = re.compile(r"([-',])(?=\1)")
# pdflatex stops at these, though it has them all in its mathematics.
_LATEX_SYMBOLS = {
    "αβγδεζηθικλμ": "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu",
    "νξπρσςτυφχψω": "nu xi pi rho sigma varsigma tau upsilon varphi chi psi omega",
    "ΓΔΘΛΞΠΣΥΦΨΩ": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    "≤≥≈≠∞∗⋆ℓ": "leq geq approx neq infty ast star ell",
}
_LATEX_MATHEMATICS = {
    ord(symbol): f"$\\{command}$"
    for symbols, commands in _LATEX_SYMBOLS.items()
    for symbol, command in zip(symbols, commands.split(), strict=True)
}


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(text)).translate(_MARKDOWN_ENTITIES)


def latex_text(text: str) -> str:
    return _LATEX_LIGATURES.sub(r"\1{}", printable(text).translate(_LATEX_SIGNS | _LATEX_MATHEMATICS))
