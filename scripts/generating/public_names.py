"""The public names of the library, each with its parameters, its fields and the parts of its docstring."""

import dataclasses
import inspect
import re
import textwrap
import typing
from functools import cache, cached_property

import rrcdata


class Docstring:
    """A docstring in Google's style: some text, and then sections such as `Args:`."""

    def __init__(self, docstring):
        text, *parts = re.split(r"^([A-Z][a-z ]+):\n", inspect.cleandoc(docstring or ""), flags=re.MULTILINE)
        self.text = text.strip()
        self.sections = {
            title: textwrap.dedent(body).strip() for title, body in zip(parts[::2], parts[1::2], strict=True)
        }

    @property
    def first_sentence(self):
        return re.match(r".*?\.(?=\s|$)", one_line(self.text))[0]

    def entries(self, title):
        """What a section says of each name."""
        _, *parts = re.split(r"^\**(\w+): ", self.sections.get(title, ""), flags=re.MULTILINE)
        return dict(zip(parts[::2], map(one_line, parts[1::2]), strict=True))


def one_line(text):
    return " ".join(text.split())


@dataclasses.dataclass(frozen=True)
class PublicName:
    name: str  # without "rrcdata.", as in "lexicon.weak" or "Dataset.picture"
    value: object

    @property
    def is_class(self):
        return inspect.isclass(self.value)

    @property
    def is_property(self):
        return isinstance(self.value, property | cached_property)

    @property
    def docstring(self):
        """As it is written, without the pointer to the shared keywords that `help` shows."""
        return Docstring(inspect.unwrap(self.value).__doc__)

    @property
    def signature(self):
        """None for a property, and for a type that users get but never build."""
        if self.is_property or (self.is_class and self.name not in BUILT_BY_USERS):
            return None
        signature = inspect.signature(self.value)
        return signature.replace(parameters=[each for each in signature.parameters.values() if each.name != "self"])

    @property
    def parameters(self):
        """The type of each parameter. Those of a dataclass are its fields, and are not told twice."""
        if self.signature is None or dataclasses.is_dataclass(self.value):
            return {}
        types = typing.get_type_hints(self.value.__init__ if self.is_class else self.value, _FORWARD_REFERENCES)
        return {name: types[name] for name in self.signature.parameters}

    @property
    def fields(self):
        """The type of each field that a class has and its base has not."""
        if not self.is_class:
            return {}
        types = typing.get_type_hints(self.value)
        return {name: types[name] for name in inspect.get_annotations(self.value) if not name.startswith("_")}

    @property
    def members(self):
        """The methods and properties that a class has and its base has not."""
        if not self.is_class:
            return []
        fields = self.fields
        names = [name for name in vars(self.value) if not name.startswith("_") and name not in fields]
        return [PublicName(f"{self.name}.{name}", getattr(self.value, name)) for name in names]


BUILT_BY_USERS = {"Dataset", "Sample", "Region", "Scorer", "plugins.FormatPlugin", "plugins.Holds"}
# The types that are imported only for the type checker.
_FORWARD_REFERENCES = {"FormatPlugin": rrcdata.plugins.FormatPlugin, "Image": object}


@cache
def exported():
    """The functions and classes by name, with those of `lexicon`, `submission` and `plugins`."""
    values = {}
    for name in rrcdata.__all__:
        value = getattr(rrcdata, name)
        if inspect.ismodule(value):
            values |= {f"{name}.{inner}": getattr(value, inner) for inner in value.__all__}
        else:
            values[name] = value
    return {name: PublicName(name, value) for name, value in values.items()}


def with_members(names):
    return [each for public in names for each in (public, *public.members)]


def shared_keywords():
    """The meaning of each keyword that the package's docstring explains, by the title of its section."""
    docstring = Docstring(rrcdata.__doc__)
    return {title: docstring.entries(title) for title in docstring.sections if "keywords" in title.lower()}
