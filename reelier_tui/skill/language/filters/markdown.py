"""`|table` and `|lines`: a list as Markdown, in which every value stays text."""

import re
from collections.abc import Iterable
from itertools import accumulate

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.markdown import escaped, inline_text
from reelier_tui.base.values import MISSING, Json, brief, type_name
from reelier_tui.skill.language.filters.fields import field
from reelier_tui.skill.language.filters.filter import Apply, Arguments, Filter, Gives, Takes, count_arguments

_ITEM = "."
_TOKEN = re.compile(r"(\{\{|\}\}|\\n)|\{([^{}]*)\}|([{}])|(.)", re.DOTALL)
_LITERALS = {"{{": "{", "}}": "}", "\\n": "\n"}
_ONLY_MARKERS = re.compile(r"[\s>*+\-#=.)0-9]*")
# Where a backslash keeps a text from opening a heading, a list item, a rule or a table.
_OPENS_BLOCK = re.compile(r"(?=(?:#+|[-+])(?: |$)|[-=: ]+$)|[0-9]*(?=[.)](?: |$))")


def _value(item: Json, name: str, n: int, filter_name: str) -> Json:
    value = item if name == _ITEM else field(item, name)
    if value is MISSING:
        raise ReelierError(f"|{filter_name}: item {n} has no field {brief(name)}")
    return value


def _column(argument: str) -> tuple[str, str]:
    """The heading and the field of `field` or `Heading = field`."""
    heading, equals, name = (part.strip() for part in argument.rpartition("="))
    if not name:
        raise ReelierError("a column needs the name of a field")
    return heading if equals else name, name


def _drawn(headings: list[str], rows: Iterable[Iterable[Json]]) -> str:
    def line(cells: Iterable[Json]) -> str:
        return f"| {' | '.join(escaped(cell, strict=True) for cell in cells)} |"

    return "\n".join([line(headings), "|" + "---|" * len(headings), *map(line, rows)]) if headings else ""


def _table_of_all_fields(items: list[Json]) -> str:
    for n, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise ReelierError(f"|table needs records, and item {n} is none ({type_name(item)})")
    names = list(dict.fromkeys(name for item in items for name in item))
    if items and not names:
        raise ReelierError("|table: no item has a field")
    return _drawn(names, (map(item.get, names) for item in items))


def _table(arguments: Arguments) -> Apply:
    if not arguments:
        return _table_of_all_fields
    columns = list(map(_column, arguments))
    return lambda items: _drawn(
        [heading for heading, _ in columns],
        ([_value(item, name, n, "table") for _, name in columns] for n, item in enumerate(items, 1)),
    )


def _split_template(template: str) -> tuple[list[str], list[str]]:
    """The texts of a template, and the fields between them."""
    texts, names = [""], []
    for token in _TOKEN.finditer(template):
        literal, name, stray, character = token.groups()
        if stray:
            raise ReelierError(f"its template has a lone {stray}", remedy=f"Write {stray * 2} for a brace.")
        if name is None:
            texts[-1] += character or _LITERALS[literal]
        else:
            names.append(name.strip() or _ITEM)
            texts.append("")
    return texts, names


def _placed(value: Json, before: str, after: str) -> str:
    """A value escaped for its place in a line, where it may join up with its neighbours."""
    text = escaped(value, strict=True)
    if _ONLY_MARKERS.fullmatch(before) and (opener := _OPENS_BLOCK.match(text)):
        text = f"{text[: opener.end()]}\\{text[opener.end() :]}"
    if before.rfind("](") > before.replace("\\)", "  ").rfind(")"):
        text = re.sub(r"(?<!\\)[()]|(?<=\\\\)[()]", r"\\\g<0>", text).replace(" ", "%20")
    elif before.endswith("]") and text.startswith(("(", ":")):
        text = f"\\{text}"
    if text.endswith("!") and after[:1] in ("[", "") and after != "\n":
        text = f"{text[:-1]}\\!"
    if before.lstrip("> ").startswith("#"):
        text = re.sub(r"(?<![^ ])#+$", r"\\\g<0>", text)
    return text


def _lines(arguments: Arguments) -> Apply:
    count_arguments(arguments, 0, 1)
    texts, names = _split_template(arguments[0] if arguments else "{}")
    afters = [*texts[1:-1], texts[-1] + "\n"]
    in_code = [ticks % 2 == 1 for ticks in accumulate(len(re.findall("`+", text)) for text in texts)]

    def line(n: int, item: Json) -> str:
        text = texts[0]
        for at, name in enumerate(names):
            value = _value(item, name, n, "lines")
            if not in_code[at]:
                text += _placed(value, text.rpartition("\n")[2], afters[at])
            elif "`" in (code := inline_text(value)):
                raise ReelierError(f"|lines: item {n} has a backtick in {brief(name)}, which would end its code span")
            else:
                text += code or " "
            text += texts[at + 1]
        return text

    return lambda items: "\n".join(line(n, item) for n, item in enumerate(items, 1))


TABLE = Filter("table", Takes.LIST, Gives.VALUE, _table, "|table(name, Owner = owner.login)")
LINES = Filter("lines", Takes.LIST, Gives.VALUE, _lines, "|lines('* {name}: {total}')")
