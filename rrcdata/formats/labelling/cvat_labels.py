"""The labels that a CVAT file declares, with their colours and the kinds of their attributes."""

from typing import Any

from rrcdata.core import extra
from rrcdata.core.classes import TEXT_CLASS, class_numbers, class_of
from rrcdata.core.headers import FileHeaders, Header
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.attribute_names import IGNORE_NAMES

NAME = "cvat"
Fields = dict[str, Any]
_TEXT_FIELD = {"mutable": "False", "input_type": "text", "default_value": "", "values": ""}
_CHECKBOX = {"mutable": "False", "input_type": "checkbox", "default_value": "false", "values": "false"}


def read_header(root: xml.Element, labels: Labels) -> Header:
    """The file's labels and their declarations. Empty if it declares only what an export would by itself."""
    declared = {xml.child_text(label, "name"): _declaration(label) for label in root.iterfind("meta/*/labels/label")}
    used = [(class_of(kept) or TEXT_CLASS).name for kept in labels.regions.extra.distinct()]
    names = list(filter(None, dict.fromkeys([*declared, *used])))
    declarations = {name: fields for name, fields in declared.items() if name and fields}
    if names in ([], [TEXT_CLASS.name]) and not declarations:
        return {}
    return {"labels": names, "declarations": declarations}


def free_text_attributes(root: xml.Element) -> list[str]:
    """The attributes that are declared for typing, and that some shape has filled."""
    declared = root.iterfind("meta/*/labels/label/attributes/attribute[input_type='text']")
    filled = {attribute.get("name") for attribute in root.iterfind("image/*/attribute") if attribute.text}
    names = {xml.child_text(attribute, "name") for attribute in declared}
    return sorted(name for name in names if name and name in filled)


def _declaration(label: xml.Element) -> Fields:
    fields = _fields(label)
    stated = {
        xml.child_text(attribute, "name") or "": _fields(attribute)
        for attribute in label.iterfind("attributes/attribute")
    }
    attributes = {name: own for name, own in stated.items() if own != _TEXT_FIELD and name.lower() not in IGNORE_NAMES}
    return fields | {"attributes": attributes} if attributes else fields


def _fields(element: xml.Element) -> Fields:
    children = element.iterchildren("*")
    return {child.tag: child.text or "" for child in children if child.tag not in ("name", "attributes", "svg")}


def declare_labels(parent: xml.Element, batches: Spool, text_name: str) -> None:
    """Declare each label with the attributes that its source declared, and those that its shapes have."""
    declarations: dict[str, Fields] = {}
    for header in FileHeaders(NAME, batches).by_digest.values():
        declarations = header.get("declarations", {}) | declarations
    used = _used_attributes(batches)
    for name in dict.fromkeys(kind.name for kind in class_numbers(batches) or [TEXT_CLASS]):
        fields = dict(declarations.get(name, {}))
        attributes = {text_name: _TEXT_FIELD, "ignore": _CHECKBOX} | dict.fromkeys(used.get(name, ()), _TEXT_FIELD)
        attributes |= fields.pop("attributes", {})
        listing = xml.add(_add_named(parent, "label", name, fields), "attributes")
        for attribute_name, attribute_fields in attributes.items():
            _add_named(listing, "attribute", attribute_name, attribute_fields)


def _used_attributes(batches: Spool) -> dict[str, Fields]:
    used: dict[str, Fields] = {}
    for batch in batches:
        for kept in batch.regions.extra.distinct():
            name = (class_of(kept) or TEXT_CLASS).name
            used.setdefault(name, {}).update(extra.unpack(NAME, kept).get("attributes", {}))
    return used


def _add_named(parent: xml.Element, tag: str, name: str, fields: Fields) -> xml.Element:
    element = xml.add(parent, tag)
    for key, value in {"name": name, **fields}.items():
        xml.add(element, key, value)
    return element
