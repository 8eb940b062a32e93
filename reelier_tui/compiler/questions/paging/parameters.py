"""The parameters of a call that may choose a page or set its size: arguments, URL and form fields, parts of a text."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote_plus

from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves, value_at
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.safety.words import split_words
from reelier_tui.skill.step_calls import without_member, without_offset, without_parameters

Arguments = dict[str, Json]

_LONGEST = 8000
_FORM = re.compile(r"[\w.%\[\]$-]+=\S*")
_PAIR = re.compile(r"(?:^|[?&])([^?&=#]+)=([^&#]*)")
_IN_TEXT = re.compile(r"""(?<![\w-])([A-Za-z_]{1,20})(?:["']?\s*[:=]\s*["']?|\s+|/)([0-9]{1,9})(?![\w.-])""")
_IS_SQL = re.compile(r"(?i)\s*(?:select|with)\b")
_QUOTED = re.compile(r"'[^']*'|\((?:[^()]|\([^()]*\))*\)")


class Role(Enum):
    PAGE = auto()
    OFFSET = auto()
    SIZE = auto()
    CURSOR = auto()
    OTHER = auto()


_ROLES = {
    Role.PAGE: r"(current|start)?(page|pg)(number|num|no|nr|index|idx)?|p|paged",
    Role.OFFSET: r"(page|result|row)?(offset|skip)(count)?|start(at|index|row|position)?|from|firstresult",
    Role.SIZE: r"(page|results?|rows?|items?|query|search)?limit|resultcount|\w*perpage|(page|batch)?size"
    r"|pagelen(gth)?|count|take|top|first|last|rows|num|n|topk"
    r"|(max|num|numberof)(results?|items|records|rows|count|entries|keys|hits|pagesize)|max",
    Role.CURSOR: r"\w*(cursor|marker|after|before|bookmark)(id)?|(next|page|nextpage|continuation|pagination)token"
    r"|next(page)?|continue|continuation|(since|max|last|from|start|until)(id|key)|since|until|latest|pageinfo",
}


def role_of(key: str) -> Role:
    plain = "".join(split_words(key[-60:]))
    # `page[number]` and `page[size]` are read whole, and `options[limit]` by its last part.
    names = (plain, "".join(split_words(re.split(r"[\[.]", key[-60:])[-1])))
    return next((role for name in names for role, known in _ROLES.items() if re.fullmatch(known, name)), Role.OTHER)


class Form(Enum):
    ARGUMENT = auto()
    PAIR = auto()
    """`name=value` in a URL's query or a form."""
    CLAUSE = auto()
    """`OFFSET n` or `LIMIT n` in SQL."""
    TEXT = auto()
    """A number after its name in any other text, such as a URL's path or a GraphQL query."""


class Parameter(NamedTuple):
    location: Location
    key: str
    form: Form
    role: Role

    def value(self, args: Arguments) -> Json:
        """What a call gives it, or MISSING."""
        whole = _at(args, self.location)
        if self.form is Form.ARGUMENT:
            return whole
        span = self.span(whole) if isinstance(whole, str) else None
        return unquote_plus(whole[span[0] : span[1]]) if span else MISSING

    def span(self, text: str) -> tuple[int, int] | None:
        """Where its value stands in its argument."""
        if self.form is Form.ARGUMENT:
            return 0, len(text)
        own = (found for found in _matches(self.form, text) if found[1].lower() == self.key.lower())
        return next((found.span(2) for found in own), None)

    def removed(self, args: Arguments) -> Arguments:
        """The arguments without it, which are the same for all the pages of a list."""
        if self.form is Form.ARGUMENT:
            rest: Arguments = without_member(args, self.location)
            return rest
        if not isinstance(text := _at(args, self.location), str):
            return args
        if self.form is Form.TEXT:
            return self.filled(args, "") if self.span(text) else args
        text = without_parameters(text, [self.key]) if self.form is Form.PAIR else without_offset(text)
        return _with(args, self.location, text)

    def filled(self, args: Arguments, hole: str) -> Arguments:
        """The arguments with a hole as its value. It is added where they leave it out."""
        if self.form is Form.ARGUMENT:
            return _with(args, self.location, hole)
        text = as_text(_at(args, self.location))
        if span := self.span(text):
            return _with(args, self.location, text[: span[0]] + hole + text[span[1] :])
        if self.form is Form.CLAUSE:
            head, end = text.rstrip("; \t\n"), f" {self.key} {hole}"
            return _with(args, self.location, head + end + text[len(head) :])
        head, mark, fragment = text.partition("#")
        joint = "&" if "?" in head or self.location != ("url",) else "?"
        return _with(args, self.location, f"{head}{joint}{self.key}={hole}{mark}{fragment}")


def parameters(args: Arguments) -> list[Parameter]:
    """Every parameter of a call that could be about paging, whatever its name."""
    found = []
    for at, leaf in leaves(args):
        if not at or not all(isinstance(part, str) for part in at):
            continue
        form = _form(at, leaf) if isinstance(leaf, str) and len(leaf) < _LONGEST else None
        key = str(at[-1])
        # `{"page": {"number": 2}}` is named by both its keys.
        role = role_of(f"{at[-2]}.{key}" if at[1:] else key)
        found.append(Parameter(at, key, Form.ARGUMENT, role))
        forms = [form, Form.TEXT] if at == ("url",) else [form]
        for one in filter(None, forms):
            inner = (Parameter(at, match[1], one, role_of(unquote_plus(match[1]))) for match in _matches(one, leaf))
            found += [named for named in inner if one is Form.PAIR or named.role is not Role.OTHER]
    return list(dict.fromkeys(found))[:60]


def page_size(args: Arguments, noun: str) -> int | None:
    """The most items that a call asks for. The argument may be named for them, as `max_issues` is."""
    named = ((noun, "limit"), (noun, "count"), ("max", noun), ("num", noun))
    limits = (one for one in parameters(args) if one.role is Role.SIZE or key_words(one.key) in named)
    return next(filter(None, (whole_number(one.value(args)) for one in limits)), None)


def is_sql(args: Arguments) -> bool:
    return any(isinstance(leaf, str) and _IS_SQL.match(leaf) for _, leaf in leaves(args))


def whole_number(value: Json) -> int | None:
    text = str(value) if isinstance(value, int | str) else ""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None


def _form(at: Location, text: str) -> Form | None:
    if at == ("url",) or (at == ("body",) and _FORM.fullmatch(text)) or re.fullmatch(r"/?[\w/.{}-]+\?\w\S*=\S*", text):
        return Form.PAIR
    if _IS_SQL.match(text):
        return Form.CLAUSE
    return Form.TEXT if re.match(r"\s*(?:[{\[]|query\b)", text) else None


def _matches(form: Form, text: str) -> Iterator[re.Match[str]]:
    if form is Form.PAIR:
        return _PAIR.finditer(text)
    if form is Form.CLAUSE:
        # A subquery's LIMIT says nothing of the result's size.
        outer = _QUOTED.sub(lambda inner: " " * len(inner[0]), text)
        return re.finditer(r"(?i)\b(limit|offset|top|first)\s+([0-9]{1,9})\b", outer)
    return _IN_TEXT.finditer(text.partition("?")[0] if text.startswith("http") else text)


def _at(args: Arguments, location: Location) -> Json:
    try:
        return value_at(args, location)
    except (LookupError, TypeError):
        return MISSING


def _with(args: Json, at: Location, value: Json) -> Arguments:
    members = args if isinstance(args, dict) else {}
    return {**members, str(at[0]): _with(members.get(at[0]), at[1:], value) if at[1:] else value}
