"""HTML files, which may be XHTML or have tags that are never closed."""

import codecs
import re

from rrcdata.core.findings import Place, RrcdataError, excerpt, refusal
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.preview import FilePreview

SUFFIXES = (".html", ".htm", ".xhtml")
SPACES = r"[ \t\n\r\f]+"  # each such run shows as one space

# The patterns are compiled on use, since every command imports this module.
_HOCR_MARK = r"""(?i:\sclass)\s*=\s*(?:["'](?:[\w-]+\s+){0,9})?ocr_page[\s"'/>]|\sname\s*=\s*["']?ocr-capabilities"""
_DECLARED = rb"""(?i)<(?:\?xml[^<>]*?encoding|meta[^<>]*?charset)\s*=\s*["']?([\w.:-]+)"""


def has_hocr_mark(head: str) -> bool:
    text = head.replace("\0", "").lstrip("\ufffd \t\r\n")  # it may be UTF-16
    return text.startswith("<") and re.search(_HOCR_MARK, text) is not None


def is_web_page(file: FilePreview) -> bool:
    """Whether it is HTML without labels, such as a report, which may lie beside labels of any format."""
    return file.name.lower().endswith(SUFFIXES) and not has_hocr_mark(file.head)


def parse(file: FilePreview) -> xml.Element:
    """The root element. Nothing that a DOCTYPE names is loaded."""
    text = xml.without_leading_blanks(_decoded(file).encode()).decode()
    if "<!ENTITY" in text:
        raise xml.entities_refusal(file.where)
    try:
        return xml.parse_bytes(re.sub(r"&(\w+;)", _by_number, text).encode(), file.where, "utf-8")
    except RrcdataError:
        return _parse_leniently(text, file.where)


def _decoded(file: FilePreview) -> str:
    data = file.source.read(file.name)
    encoding = None if file.source.encoding else _encoding_of(data)
    if encoding is None:
        return file.source.text(file.name, data)
    try:
        return data.decode(encoding)
    except (LookupError, ValueError):
        cause = f"the bytes are not {excerpt(encoding)}, which the file declares"
        raise refusal("bad-encoding", Place(file.where), cause=cause) from None


def _encoding_of(data: bytes) -> str | None:
    """None for UTF-8. A declaration of UTF-16 that can be read byte by byte is left from before the file was saved."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = None if data.startswith(codecs.BOM_UTF8) else re.search(_DECLARED, data[:4096])
    return declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else None


def _by_number(entity: re.Match[str]) -> str:
    """XML knows a name such as &shy; only from the DTD."""
    from html.entities import html5

    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def _parse_leniently(text: str, where: str) -> xml.Element:
    from lxml import etree

    if not _is_whole(text.lower()):
        cause = "the file is cut short, or is no HTML"
        raise refusal("bad-file", Place(where, text.count("\n") + 1), cause=cause, cure="Save or download it again.")
    # The parser stops at the end of the first of several documents, and takes all after <title/> for the title.
    text = re.sub(r"(?i)</(?:body|html)\s*>|<(?:title|script|style)\b[^<>]*/>", "", text)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root: xml.Element = etree.fromstring(f"{text}<hr id='the-end'>".encode(), parser)
    if root is None or root.find(".//hr[@id='the-end']") is None:
        cause = "the HTML cannot be read to its end: it is nested too deeply, or a comment or a quote is never closed"
        raise refusal("bad-file", Place(where), cause=cause)
    return root


def _is_whole(text: str) -> bool:
    """A lenient parser would take any part of a file. Libraries return a page without the document round it."""
    start = max(text.rfind("<html"), text.rfind("<body"))
    if start >= 0:
        return max(text.rfind("</html"), text.rfind("</body")) > start
    opened = len(re.findall(r"<div\b[^<>]*+(?<!/)>", text))
    return text.rstrip().endswith("</div>") and opened <= text.count("</div")


def shown_text(element: xml.Element) -> str:
    """All the text inside, with its spaces as a browser shows them."""
    return re.sub(SPACES, " ", _text(element))


def _text(element: xml.Element) -> str:
    if not isinstance(element.tag, str):
        return ""
    own = " " if xml.local_name(element) == "br" else element.text or ""
    return own + "".join([_text(child) + (child.tail or "") for child in element])
