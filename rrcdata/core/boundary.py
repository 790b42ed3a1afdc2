"""What every public function does first and last: check its arguments, and let only one kind of exception out."""

import difflib
import inspect
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from types import UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from rrcdata.core.findings import Place, RrcdataError, misuse, refusal
from rrcdata.core.options import choose

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Confidence = Annotated[float, Field(allow_inf_nan=False)]
UNCHECKED = "the function takes this in many shapes, and checks it itself"  # for `Annotated`
_SEE_SHARED = "The keywords that are not listed here are shared by many calls, and `help(rrcdata)` explains them."


def public(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Marks an entry point of the API. Each argument is held to its annotation.

    Shared keywords are declared once, as `**reading: Unpack[...]`. `help` and `inspect` show them one by one.
    """
    declared = inspect.signature(function)
    signature = _spelled_out(declared)
    title = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{title}() {_unknown_keyword(signature, kwargs) or error}") from None
        for name, value in call.arguments.items():
            call.arguments[name] = _checked(signature.parameters[name], value)
        with guarded():
            return function(*call.args, **call.kwargs)

    annotations = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    checked.__annotations__ = annotations | {"return": signature.return_annotation}
    checked.__signature__ = _with_types(signature, get_type_hints(checked))  # type: ignore[attr-defined]
    if function.__doc__ and signature is not declared:
        checked.__doc__ = f"{inspect.cleandoc(function.__doc__)}\n\n{_SEE_SHARED}"
    return checked


def check_fields(record: Any) -> None:
    """Hold the fields of a frozen dataclass to their annotations, as `public` holds arguments."""
    for name, parameter in inspect.signature(type(record)).parameters.items():
        object.__setattr__(record, name, _checked(parameter, getattr(record, name)))


@contextmanager
def guarded() -> Iterator[None]:
    """What the system refuses comes out as an RrcdataError, like all else."""
    try:
        yield
    except OSError as error:
        place = Place(None if error.filename is None else str(error.filename), detail=error.strerror or str(error))
        raise refusal("system", place) from error
    except MemoryError:
        raise refusal("limit", cause="the input is past the limit of this machine's memory") from None
    except UnicodeEncodeError as error:
        raise not_unicode(error) from None


def not_unicode(error: UnicodeEncodeError) -> RrcdataError:
    place = Place(detail=ascii(error.object[max(error.start - 30, 0) : error.end + 30]))
    cause = "a file name or text is not valid Unicode"
    return refusal("bad-encoding", place, cause=cause, cure="Rename the file, or use a UTF-8 locale.")


def suggestion(name: str, known: Sequence[str], what: str) -> str:
    """What to say of a name that is not among the known ones."""
    overlapping = [other for other in known if name in other.split("_") or other in name.split("_")]
    near = overlapping or difflib.get_close_matches(name, known, n=2)
    return f"Did you mean {' or '.join(near)}?" if near else f"The {what} are: {', '.join(known)}."


def _unknown_keyword(signature: inspect.Signature, given: Iterable[str]) -> str | None:
    """This is told first, since a misspelt keyword is often a missing one too."""
    parameters = signature.parameters.values()
    known = [each.name for each in parameters if each.kind is not each.VAR_POSITIONAL and each.name != "self"]
    for name in given:
        if name not in known:
            return f"got an unexpected keyword argument {name!r}. {suggestion(name, known, 'keywords')}"
    return None


def _with_types(signature: inspect.Signature, types: Mapping[str, Any]) -> inspect.Signature:
    """`help` shows the bare types, without the limits and notes of `Annotated`."""
    parameters = [parameter.replace(annotation=types[name]) for name, parameter in signature.parameters.items()]
    return signature.replace(parameters=parameters)


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    """With the shared keywords one by one."""
    *named, last = signature.parameters.values()
    if last.kind is not last.VAR_KEYWORD:
        return signature
    (keywords,) = get_args(last.annotation)
    shared = [
        inspect.Parameter(name, last.KEYWORD_ONLY, default=_default_of(kind), annotation=kind)
        for name, kind in keywords.__annotations__.items()
    ]
    return signature.replace(parameters=named + shared)


def _default_of(kind: Any) -> Any:
    """What a shared keyword means if it is left out: False for a flag, the first of its choices, or None."""
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    return False if kind is bool else None


def _checked(parameter: inspect.Parameter, value: Any) -> Any:
    kinds = _alternatives(parameter.annotation)
    # A validator takes milliseconds to build, and most arguments are plainly right.
    if value is parameter.default or type(value) in kinds:
        return value
    if parameter.name == "self" or any(UNCHECKED in get_args(kind) for kind in kinds):
        return value
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    if choices and isinstance(value, str):
        return choose(value, choices, parameter.name.replace("_", " "))
    value = list(value) if _is_like_a_list(value) else value
    try:
        return _validator(parameter.annotation).validate_python(value)
    except ValidationError as error:
        raise misuse(f"{parameter.name} cannot be {reprlib.repr(value)}", f"{error.errors()[0]['msg']}.") from None


def _is_like_a_list(value: object) -> bool:
    """A set, an array or a generator does as well. An array without dimensions is one number."""
    listable = isinstance(value, Iterable) and getattr(value, "shape", None) != ()
    return listable and not isinstance(value, Sequence | Mapping)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


@cache
def _validator(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))
