"""The reference of the Python API, from the signatures and the docstrings."""

import inspect
import re
import textwrap
from dataclasses import dataclass

import rrcdata

from .markdown import code_block, table
from .public_names import Docstring, exported, one_line, shared_keywords, with_members
from .python_types import in_words

MAIN_PAGE = "python"
ARGUMENTS = "Kinds of argument"  # a section of the package's docstring
SIGNATURE_WIDTH = 88
# The names on each page of docs/reference/, by job.
PAGES = {
    MAIN_PAGE: {
        "Reading and writing": "read scan write convert roundtrip",
        "Looking at data": "info view show demo",
        "Scoring": "evaluate compare",
        "Checking labels": "validate repair diff suspects",
        "Preparing data": "split merge filter transform duplicates crop pseudo_label",
        "Lexicons": "lexicon.weak lexicon.strong lexicon.generic lexicon.charset lexicon.audit lexicon.apply",
        "Competitions": "submission.pack submission.check",
    },
    "python-classes": {
        "Labels in memory": "Dataset Sample Region",
        "Scoring in a training loop": "Scorer",
        "Faults and refusals": "Finding Place RrcdataError",
        "Adding a format": "plugins.FormatPlugin plugins.Holds plugins.register",
    },
    "python-results": {
        "What results share": "Result Counts Changed ReleaseStatus",
        "Reading and writing": "Written RoundTrip",
        "Looking at data": "Summary Distribution Viewer Shown Demo",
        "Scoring": "Evaluation Score Slice Requirement Confusion Comparison ComparisonRow MethodScore DifferingPicture",
        "Checking labels": "Validation Repaired Diff Difference Agreement Suspects Suspect",
        "Preparing data": "Split Filtered Leak Transformed Duplicates DuplicateGroup Cropped PseudoLabelled",
        "Lexicons": "WordList StrongLexicons LexiconAudit Corrected",
        "Competitions": "Packed SubmissionVerdict",
    },
}


def jobs_of(page):
    return {job: [exported()[name] for name in names.split()] for job, names in PAGES[page].items()}


def spelled(public):
    """How a text names it."""
    return public.name if public.is_class or public.is_property else f"{public.name}()"


def heading_of(public):
    """The word `class` keeps the anchor of `Split` apart from that of `split()`."""
    return f"class {public.name}" if public.is_class else spelled(public)


def anchor_of(heading):
    """GitHub and MkDocs agree on this, for headings of words, dots and brackets."""
    return re.sub(r"[.()]", "", heading).lower().replace(" ", "-")


def signature_of(public):
    """With the defaults. The types are in the table below it."""
    parameters = []
    for parameter in public.signature.parameters.values():
        has_star = any(earlier.startswith("*") for earlier in parameters)
        if parameter.kind is parameter.KEYWORD_ONLY and not has_star:
            parameters.append("*")
        parameters.append(_with_default(parameter))
    is_method = public.name[0].isupper() and inspect.isfunction(public.value)
    owner, _, method = public.name.partition(".")
    call = f"{owner.lower()}.{method}" if is_method else f"rrcdata.{public.name}"
    listed = ", ".join(parameters)
    if len(f"{call}({listed})") <= SIGNATURE_WIDTH:
        return f"{call}({listed})"
    lines = textwrap.wrap(listed, SIGNATURE_WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"{call}(", *lines, ")"])


def _with_default(parameter):
    bare = parameter.replace(annotation=parameter.empty)
    return str(bare).replace("'", '"')


@dataclass(frozen=True)
class Page:
    """Links are written as seen from this page."""

    name: str

    def link(self, text, page, heading):
        file = "" if page == self.name else f"{page}.md"
        return f"[{text}]({file}#{anchor_of(heading)})"

    def mention(self, name):
        """A name as code, and as a link if it is a public one."""
        if name not in _TARGETS:
            return f"`{name}`"
        return self.link(f"`{name}`", *_TARGETS[name])

    def linked(self, text):
        return re.sub(r"`([^`]+)`", lambda code: self.mention(code[1]), text)

    def type_name(self, name):
        if name in Docstring(rrcdata.__doc__).entries(ARGUMENTS):
            return self.link(name, MAIN_PAGE, ARGUMENTS)
        return self.mention(f"plugins.{name}" if f"plugins.{name}" in _TARGETS else name)

    def index(self):
        rows = []
        for job, names in jobs_of(self.name).items():
            for public in names:
                first_cell = f"**{job}**" if public is names[0] else ""
                rows.append((first_cell, self.mention(spelled(public)), public.docstring.first_sentence))
        return table(["Job", "Name", "In short"], rows)

    def shared(self):
        """What the package's docstring explains."""
        docstring = Docstring(rrcdata.__doc__)
        types = _types_of_shared_keywords()
        kinds = [(name, self.linked(text)) for name, text in docstring.entries(ARGUMENTS).items()]
        blocks = [f"### {ARGUMENTS}", table(["Kind", "What it may be"], kinds)]
        for title, meanings in shared_keywords().items():
            blocks += [f"### {title}", self.described("Keyword", meanings, types)]
        return "\n\n".join(blocks)

    def entries(self):
        blocks = []
        for job, names in jobs_of(self.name).items():
            blocks.append(f"## {job}")
            for public in names:
                blocks += [f"### {heading_of(public)}", *self.entry(public)]
                for member in public.members:
                    blocks += [f"#### {heading_of(member)}", *self.entry(member)]
        return "\n\n".join(blocks)

    def entry(self, public):
        """The blocks of Markdown under a name's heading."""
        docstring = public.docstring
        if public.signature is not None:
            yield code_block("py", signature_of(public))  # a block marked `python` would be run
        yield self.linked(docstring.text)
        if arguments := docstring.entries("Args"):
            yield self.described("Argument", arguments, public.parameters)
        if sections := _shared_sections(public):
            links = [self.link(title.lower(), MAIN_PAGE, title) for title in sections]
            yield f"Its other keywords are among the {_enumerated(links)}."
        if fields := docstring.entries("Attributes"):
            yield self.described("Field", fields, public.fields)
        if bases := _public_bases(public):
            yield f"It also has the fields and methods of {_enumerated(list(map(self.mention, bases)))}."
        if returns := docstring.sections.get("Returns"):
            yield f"**Returns:** {self.linked(one_line(returns))}"
        yield code_block("pycon", docstring.sections["Example"])

    def described(self, what, meanings, types):
        """The signature shows where an argument may be None, so only a field's type says it."""
        rows = [
            (f"`{name}`", in_words(types[name], self.type_name, with_none=what == "Field"), self.linked(meaning))
            for name, meaning in meanings.items()
        ]
        return table([what, "Type", "Meaning"], rows)


def _shared_sections(public):
    """The titles of those that explain the parameters which its own docstring leaves out."""
    others = public.parameters.keys() - public.docstring.entries("Args").keys()
    return [title for title, meanings in shared_keywords().items() if others & meanings.keys()]


def _types_of_shared_keywords():
    """Each with all that it may be in any call."""
    types = {}
    for public in exported().values():
        own = public.docstring.entries("Args")
        for name, kind in public.parameters.items():
            if name not in own:
                types[name] = types.get(name, kind) | kind
    return types


def _public_bases(public):
    bases = public.value.__mro__[1:] if public.is_class else ()
    return [base.__name__ for base in bases if base.__name__ in exported()]


def _enumerated(items):
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


# The page and the heading of each public name, by its spelling.
_TARGETS = {
    spelled(public): (page, heading_of(public))
    for page in PAGES
    for names in jobs_of(page).values()
    for public in with_members(names)
}
SECTIONS = {
    "python-shared": Page(MAIN_PAGE).shared,
    **{f"{page}-index": Page(page).index for page in PAGES},
    **{f"{page}-entries": Page(page).entries for page in PAGES},
}
