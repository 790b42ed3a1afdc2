"""Pieces of Markdown that read the same on GitHub and on the site."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def code_block(language, text):
    return f"```{language}\n{text}\n```"
