"""The HTML page. It carries all its code, so that the server and the single files can share it."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import jinja2
import msgspec
from markupsafe import Markup

_FOLDER = files("rrcdata.viewer") / "page"


class Page(NamedTuple):
    html: str
    policy: str  # its content security policy


def page(title: str, data: object = None, plain_lines: list[str] | None = None) -> Page:
    """Without `data`, the page asks its server. `plain_lines` are for a reader that runs no scripts, such as a mail
    program's preview."""
    embedded = _inert_json(data)
    modules = _inert_json({"imports": _modules()})
    # No text in the data can know a digest of that data, and so none can pass itself off as a script.
    nonce = hashlib.sha256((embedded + modules).encode()).hexdigest()[:32]
    code = f"script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'"
    loads = "img-src 'self' data:; connect-src 'self'" if data is None else "img-src data:"
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; {code}; {loads}"
    template = jinja2.Template(_FOLDER.joinpath("page.html").read_text("utf-8"), autoescape=True, trim_blocks=True)
    html = template.render(
        title=title,
        policy=policy,
        nonce=nonce,
        plain_lines=plain_lines or [],
        styles=Markup(_styles()),
        modules=modules,
        data=embedded,
    )
    return Page(html, policy)


def _inert_json(value: object) -> Markup:
    """Without a `<`, nothing in it can end its element."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def _sources(suffix: str) -> dict[str, str]:
    found = sorted((file for file in _FOLDER.iterdir() if file.name.endswith(suffix)), key=lambda file: file.name)
    return {file.name: file.read_text("utf-8") for file in found}


@cache
def _styles() -> str:
    return "\n".join(_sources(".css").values())


@cache
def _modules() -> dict[str, str]:
    """An import map. A module at a data address has no folder, so its imports must go by the map too."""
    modules = {}
    for name, source in _sources(".js").items():
        code = source.replace('from "./', 'from "page/') + f"\n//# sourceURL=page/{name}"
        modules[f"page/{name}"] = data_address(code.encode(), "text/javascript;charset=utf-8")
    return modules


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
