"""XML files: parsed without entities, with line numbers for faults."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rrcdata.core.findings import Log, Place, RrcdataError, excerpt, refusal
from rrcdata.core.transcriptions import plain_number
from rrcdata.files.source import is_utf8
from rrcdata.files.staging import Output
from rrcdata.formats.parsing.preview import FilePreview

Element = Any  # lxml is imported only when XML is met
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_DECLARATION = re.compile(rb"<\?xml[^>]*>")


def parse(preview: FilePreview) -> Element:
    """The root element. The declared encoding is honoured unless the user named one."""
    source = preview.source
    data = source.text(preview.name).encode() if source.encoding else source.read(preview.name)
    return parse_bytes(without_leading_blanks(data), preview.where, "utf-8" if source.encoding else None)


def without_leading_blanks(data: bytes) -> bytes:
    """Nothing may precede a declaration, so blank lines move behind it. The other lines keep their numbers."""
    stripped = data.lstrip()
    blank_lines = data.count(b"\n", 0, len(data) - len(stripped))
    if not blank_lines or not stripped.startswith(b"<"):
        return stripped
    declaration = _DECLARATION.match(stripped)
    end = declaration.end() if declaration else 0
    return stripped[:end] + b"\n" * blank_lines + stripped[end:]


def parse_bytes(data: bytes, where: str, encoding: str | None = None) -> Element:
    from lxml import etree

    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root: Element = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _syntax_refusal(error, where, data) from None
    if _has_entities(root):
        raise entities_refusal(where)
    return root


def _has_entities(root: Element) -> bool:
    from lxml import etree

    declarations = root.getroottree().docinfo.internalDTD
    return bool(declarations and declarations.entities()) or next(root.iter(etree.Entity), None) is not None


def entities_refusal(where: str) -> RrcdataError:
    cause = "the XML declares entities, which are refused"
    return refusal("bad-file", Place(where), cause=cause, cure="Remove its DOCTYPE.")


def _syntax_refusal(error: Any, where: str, data: bytes) -> RrcdataError:
    if b"<!ENTITY" in data:
        return entities_refusal(where)
    if "Excessive depth" in error.msg:  # libxml2 has no code for it in all its versions
        return refusal("limit", Place(where, error.lineno or None), cause="the XML is past the limit of 256 in depth")
    place = Place(where, error.lineno or None, detail=error.msg)
    if _is_encoding_fault(error.code, data):
        return refusal("bad-encoding", place, cause="the bytes are not UTF-8 or the declared encoding")
    return refusal("bad-file", place, cause="the file is not well-formed XML")


def _is_encoding_fault(code: int, data: bytes) -> bool:
    from lxml import etree

    codes: Any = etree.ErrorTypes
    if code == codes.ERR_INVALID_CHAR and etree.LIBXML_VERSION < (2, 13):  # its code for stray bytes too
        return not is_utf8(data)
    return code in (
        codes.ERR_INVALID_ENCODING,
        codes.ERR_UNKNOWN_ENCODING,
        codes.ERR_UNSUPPORTED_ENCODING,
        codes.ERR_ENCODING_NAME,
        codes.I18N_CONV_FAILED,
    )


def local_name(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def children(element: Element, tag: str) -> list[Element]:
    """The children with a tag in any letter case, since SVT spells `Resolution` and ICDAR 2003 `resolution`."""
    return [child for child in element if isinstance(child.tag, str) and child.tag.lower() == tag.lower()]


def child_text(element: Element, tag: str) -> str | None:
    found = children(element, tag)
    return (found[0].text or "") if found else None


def attribute(element: Element, name: str) -> str:
    """In any letter case, though the exact spelling comes first."""
    if (exact := element.get(name)) is not None:
        return str(exact)
    for key, value in element.attrib.items():
        if key.lower() == name.lower():
            return str(value)
    raise ValueError(f"<{local_name(element)}> has no attribute {name}")


def number(element: Element, name: str) -> float:
    text = attribute(element, name)
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{name}={excerpt(text)} is not a number") from None


def size(element: Element, name: str) -> int:
    value = number(element, name)
    if not 0 <= value < 2**31:
        raise ValueError(f"{name}={value} is not a size")
    return round(value)


@contextmanager
def reading(element: Element, preview: FilePreview, log: Log) -> Iterator[None]:
    """Turn a ValueError in the block into a finding at the element's line."""
    try:
        yield
    except ValueError as error:
        report(error, element, preview, log)


def report(error: ValueError, element: Element, preview: FilePreview, log: Log) -> None:
    log.add("bad-record", Place(preview.where, element.sourceline, detail=str(error)))


def add(parent: Element | None, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A new element. Attributes that are None are left out."""
    from lxml import etree

    spelled = {key: _spelled(value) for key, value in attributes.items() if value is not None}
    try:
        element = etree.Element(tag, spelled) if parent is None else etree.SubElement(parent, tag, spelled)
        element.text = text
    except ValueError:
        place = Place(detail=excerpt(f"{text or ''} {spelled}"))
        raise refusal("unsafe-path", place, cause="XML cannot hold a character of this name") from None
    return element


def _spelled(value: object) -> str:
    return str(plain_number(round(value, 9)) if isinstance(value, float) else value)


def write(root: Element, out: Output, name: str, *, declaration: bool = True, doctype: str = "") -> None:
    from lxml import etree

    heading: dict[str, Any] = {"xml_declaration": declaration, "doctype": doctype or None}
    out.write(name, etree.tostring(root, encoding="UTF-8", pretty_print=True, **heading))
