"""XML files: parsed without entities, with line numbers for faults."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.transcriptions import plain_number
from rrcdata.files.staging import Output
from rrcdata.formats.parsing.preview import FilePreview

Element = Any  # lxml is imported only when XML is met
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def parse(preview: FilePreview) -> Element:
    """The root element. The declared encoding is honoured unless the user named one."""
    from lxml import etree

    source = preview.source
    data = source.text(preview.name).encode() if source.encoding else source.read(preview.name)
    parser = etree.XMLParser(
        encoding="utf-8" if source.encoding else None, resolve_entities=False, no_network=True, remove_comments=True
    )
    entities = refusal(
        "bad-file",
        Place(preview.where),
        cause="the XML declares entities, which are refused",
        cure="Remove its DOCTYPE.",
    )
    try:
        root: Element = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        place = Place(preview.where, error.lineno or None, detail=error.msg)
        if "<!ENTITY" in preview.head:
            raise entities from None
        if "encoding" in error.msg.lower():
            raise refusal("bad-encoding", place, cause="the bytes are not UTF-8 or the declared encoding") from None
        raise refusal("bad-file", place, cause="the file is not well-formed XML") from None
    info = root.getroottree().docinfo
    if (info.internalDTD and info.internalDTD.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise entities
    return root


def children(element: Element, tag: str) -> list[Element]:
    """The children with a tag in any letter case, since SVT spells `Resolution` and ICDAR 2003 `resolution`."""
    return [child for child in element if isinstance(child.tag, str) and child.tag.lower() == tag.lower()]


def child_text(element: Element, tag: str) -> str | None:
    found = children(element, tag)
    return (found[0].text or "") if found else None


def attribute(element: Element, name: str) -> str:
    value: str | None = element.get(name)
    if value is None:
        value = next((v for k, v in element.attrib.items() if k.lower() == name.lower()), None)
    if value is None:
        raise ValueError(f"<{element.tag}> has no attribute {name}")
    return value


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
        log.add("bad-record", Place(preview.where, element.sourceline, detail=str(error)))


def add(parent: Element | None, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A new element. Attributes that are None are left out."""
    from lxml import etree

    spelled = {
        key: str(plain_number(round(value, 9)) if isinstance(value, float) else value)
        for key, value in attributes.items()
        if value is not None
    }
    try:
        element = etree.Element(tag, spelled) if parent is None else etree.SubElement(parent, tag, spelled)
        element.text = text
    except ValueError:
        place = Place(detail=excerpt(f"{text or ''} {spelled}"))
        raise refusal("unsafe-path", place, cause="XML cannot hold a character of this name") from None
    return element


def write(root: Element, out: Output, name: str, *, declaration: bool = True) -> None:
    from lxml import etree

    out.write(name, etree.tostring(root, encoding="UTF-8", xml_declaration=declaration, pretty_print=True))
