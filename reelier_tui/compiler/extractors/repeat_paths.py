"""Writes a repeat as the filters that give it again for any list."""

import re
from enum import Enum, auto

from reelier_tui.base.values import Location, dump_json
from reelier_tui.compiler.extractors.repeats import DAY, Pattern, Repeat, headings_above
from reelier_tui.skill.paths import path_text


class Medium(Enum):
    """What a text is written in, which decides how a value is escaped in it."""

    MARKDOWN = auto()
    PLAIN = auto()
    CSV = auto()
    SQL = auto()
    JSON = auto()


_NUMBERED = r'split("\n") | to_entries | map((.key + 1 | tostring) + .value) | join("\n")'
_ESCAPES = {
    # In MySQL a backslash before a quote would keep it from closing the text.
    Medium.SQL: r' | if test("\u005c\u005c(\u0027|$)") then error else gsub("\u0027"; "\u0027\u0027") end',
    Medium.CSV: r' | if test("[,\u0022\n]") then [.] | @csv else . end',
    Medium.JSON: " | tojson | .[1:-1]",
}


def filters_for(repeat: Repeat, text: str, medium: Medium) -> tuple[int, str]:
    """Where the hole starts, which for a table is at its header, and the filters that follow the list."""
    times = dict.fromkeys(field[:-1] for field in repeat.pattern.fields if DAY in field)
    fields = tuple(field[:-1] if DAY in field else field for field in repeat.pattern.fields)
    start, filters = _filters(repeat._replace(pattern=repeat.pattern._replace(fields=fields)), text, medium)
    cuts = " | ".join(f"{jq_path(field)} |= .[:10]" for field in times)
    return start, f"|jq({filter_argument(f'.[] | {cuts}')})|flat" * bool(times) + filters


def counting(field: Location, inner: Location | None) -> str:
    """The filters that count a list's items by a field, or by the members of a field that is a list."""
    values = jq_path(field) if inner is None else f"{jq_path(field)}[]? | {jq_path(inner)}"
    program = (
        f"reduce (.[] | {values}) as $one (null; .[$one] += 1) | values | to_entries[] | {{name: .key, count: .value}}"
    )
    return f"|jq({filter_argument(program)})|flat"


def _filters(repeat: Repeat, text: str, medium: Medium) -> tuple[int, str]:
    pattern = repeat.pattern
    if repeat.separator == "\n" and medium is Medium.MARKDOWN:
        start, headings = headings_above(text, repeat.start)
        if _is_plain_table(pattern, headings) and ":" not in text[start : repeat.start].split("\n")[1]:
            names = map(_name, pattern.fields)
            columns = (name if name == head else f"{head} = {name}" for head, name in zip(headings, names, strict=True))
            return start, f"|table({', '.join(columns)})"
        texts = [part.replace("{", "{{").replace("}", "}}") for part in pattern.texts]
        line = texts[0] + "".join(
            f"{{{_name(at)}}}{after}" for at, after in zip(pattern.fields, texts[1:], strict=True)
        )
        filters = f"|lines({filter_argument(line)})"
    elif pattern.texts == ("", "") and "\n" not in repeat.separator and medium in (Medium.MARKDOWN, Medium.PLAIN):
        filters = f"{path_text('[*]', pattern.fields[0])}|join({filter_argument(repeat.separator)})"
    else:
        filters = f"|jq({filter_argument(_program(pattern, repeat.separator, medium))})"
    return repeat.start, filters + f"|jq({filter_argument(_NUMBERED)})" * repeat.numbered


def _is_plain_table(pattern: Pattern, headings: list[str]) -> bool:
    is_bare = all(part.strip() == "|" for part in pattern.texts) and len(headings) == len(pattern.fields)
    words = (*headings, *map(_name, pattern.fields))
    return is_bare and all(re.fullmatch(r"[\w .%/-]+", word) for word in words)


def _name(field: Location) -> str:
    return ".".join(map(str, field))


def jq_path(field: Location) -> str:
    return "".join(f".{key}" if str(key).isidentifier() else f".[{dump_json(key)}]" for key in field) or "."


def filter_argument(text: str) -> str:
    return "'" + text.replace("'", "\\'") + "'"


def _program(pattern: Pattern, separator: str, medium: Medium) -> str:
    """A jq program, for what `lines` and `join` cannot write. A field that is gone or null stops it."""
    parts = [dump_json(pattern.texts[0])]
    for at, (field, after) in enumerate(zip(pattern.fields, pattern.texts[1:], strict=True)):
        is_bare = medium is Medium.SQL and "".join(pattern.texts[: at + 1]).count("'") % 2 == 0
        # Outside quotes, anything but a number would be read as SQL.
        escape = r' | if test("^-?[0-9.]+$") then . else error end' if is_bare else _ESCAPES.get(medium, "")
        parts += [f"({jq_path(field)} | if . == null then error else tostring end{escape})", dump_json(after)]
    joined = " + ".join(part for part in parts if part != '""')
    return f"map({joined}) | join({dump_json(separator)})"
