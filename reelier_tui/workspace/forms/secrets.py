"""Which characters of a field must stay off the screen."""

import re
from collections.abc import Iterable, Iterator

from reelier_tui.base.values import MISSING, Json, as_text, leaves, parse_json, value_at
from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.safety.secret_spans import secret_spans
from reelier_tui.safety.secrets import fills_password_field, find_secrets
from reelier_tui.workspace.forms.entry import Entry
from reelier_tui.workspace.forms.fields import Field, Kind
from reelier_tui.workspace.forms.holes import Holes

DOT = "•"

_JSON_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?(\s*:)?|[\[{]|[\]}]|,|([^\s,:"\[\]{}]+)')
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token) +")


def is_secret(entry: Entry) -> bool:
    """Whether all that is typed here is a secret, going by the field, its name and the fields around it."""
    if entry.is_key or entry.kind is Kind.CHOICE or not entry.parent:
        return False
    if entry.name in ("text", "value"):
        beside = {other.name: other.text.value for other in entry.parent.children}
        if fills_password_field(beside) or _is_named(beside.get("name", "")):
            return True
    return entry.field.is_secret or _is_named(entry.name) or is_secret(entry.parent)


def masked(entry: Entry, holes: Holes | None, known: Iterable[str] = ()) -> str:
    """The entry's text with a dot for each character of a secret. A hole is no secret, even while it is typed."""
    text = entry.text.value
    if is_secret(entry):
        spans = [(scheme.end() if (scheme := _SCHEME.match(text)) else 0, len(text))]
    else:
        spans = [(span.start, span.end) for span in secret_spans(text, entry.name)]
        spans += _in_json(text, entry.field, known) if entry.kind is Kind.JSON else ()
    if not spans:
        return text
    shown = list(text)
    for start, end in spans:
        shown[start:end] = re.sub(r"[^\n]", DOT, text[start:end])
    if holes:
        start, names = holes.completions(text)
        begun = [(start - 2, len(text))] if names else []
        for start, end in [*begun, *((hole.start, hole.end) for hole in holes.find(text) if hole.name)]:
            shown[start:end] = text[start:end]
    return "".join(shown)


def _is_named(name: str) -> bool:
    return naming(name).value >= Naming.TOKEN.value


def _in_json(text: str, field: Field, known: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The secrets in JSON that may be half typed."""
    value: Json = parse_json(text)
    values = {*known}
    if value is not MISSING and len(text) < 100_000:
        values |= {value_at(value, one.location)[one.start : one.end] for one in find_secrets(value)}
    names = field.secret_names
    outer, secret = [False], False
    for token in _JSON_TOKEN.finditer(text):
        if token[2]:
            secret = outer[-1] or token[1] in names or _is_named(token[1])
        elif token[0] in "[{":
            outer.append(secret)
        elif token[0] in "]},":
            outer = outer if token[0] == "," else outer[:-1] or outer
            secret = outer[-1]
        elif token[3] not in ("true", "false", "null"):
            inside = token[3] or token[1]
            if secret or (inside if token[3] else parse_json(f'"{inside}"')) in values:
                yield token.span(3 if token[3] else 1)


def secrets_in(root: Entry) -> set[str]:
    """What was typed into secret fields, so that it stays masked in the form's JSON."""
    texts = (entry.text.value for entry in root.shown() if is_secret(entry))
    return {part for text in texts for part in (text, *(as_text(leaf) for _, leaf in _parts(text))) if part}


def _parts(text: str) -> Iterator[tuple[object, Json]]:
    return leaves(value) if (value := parse_json(text)) is not MISSING else iter(())
