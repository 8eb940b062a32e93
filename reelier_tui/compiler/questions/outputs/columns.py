"""Chooses the columns that a person would pick for some records."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reelier_tui.base.values import Json, as_text
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_name_key, key_words
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.questions.outputs.report import Report, amount, is_telling
from reelier_tui.safety.secrets import MASK
from reelier_tui.safety.words import split_words, word_set

Cells = dict[str, list[Json]]
"""A record's values by column. A column that goes through a list has several."""

_PLAIN_KEY = re.compile(r"[^\s.,\[\]`|*]+(?: [^\s.,\[\]`|*]+)*")
_PROSE = word_set("body description content text message comment note summary")
_WRAPPERS = word_set("fields attributes properties node data metadata spec status")
_IDS = ("key", "identifier", "number", "iid", "id")
_NAMES = ("title", "subject", "full_name", "name", "summary", "display_name", "login", "username")
_SMALL_ROW = 8
_DEEPEST = 5
_SAMPLE = 200


class Asking(NamedTuple):
    """The words around one task."""

    hints: Hints
    """Of the request alone. The closing words tell what was found, and so explain no choice."""
    request: Report
    report: Report


def cells_of(record: Json) -> Cells:
    found: Cells = {}
    if isinstance(record, dict):
        _add_cells(found, record, "", 0)
    return found


@lru_cache(maxsize=4096)
def _is_plain(key: str) -> bool:
    return bool(_PLAIN_KEY.fullmatch(key))


def _add_cells(found: Cells, value: Json, at: str, depth: int) -> None:
    if isinstance(value, dict) and value and depth < _DEEPEST and (not at or all(map(_is_plain, value))):
        for key, inner in value.items():
            # Any other key is reached only as it stands, and not on the way to something else.
            if _is_plain(key):
                _add_cells(found, inner, f"{at}.{key}" if at else key, depth + 1)
            elif re.fullmatch(r"[^\s,](?:[^,]*[^\s,])?", key) and key.isprintable():
                _add_whole(found, inner, key)
    elif isinstance(value, list) and value and depth < _DEEPEST and all(isinstance(item, dict) for item in value):
        for item in filter(None, value[:_SAMPLE]):
            _add_cells(found, item, f"{at}[*]", depth + 1)
    elif at:
        _add_whole(found, value, at)


def _add_whole(found: Cells, value: Json, at: str) -> None:
    cells = found.setdefault(at, [])
    if isinstance(value, (dict, list)):
        for inner in list(value.values() if isinstance(value, dict) else value)[:_SAMPLE]:
            _add_whole(found, inner, at)
    elif value is not None and value != "":
        cells.append(value)


def last_key(column: str) -> str:
    return column.rpartition(".")[2]


def is_prose(column: str) -> bool:
    return not _PROSE.isdisjoint(key_words(last_key(column))[-1:])


def identity(columns: Sequence[str]) -> list[str]:
    """The column that identifies a row and the one that names it, where it has them."""
    own = [column for column in columns if "." not in column]
    ids = [key for key in _IDS if key in own] or [key for key in own[:3] if is_id_key(key)]
    inner = [column for column in columns if column.count(".") == 1 and "[" not in column]
    names = [key for key in _NAMES if key in own] or [key for key in own if is_name_key(key) and key not in ids]
    names = names or [column for column in inner if last_key(column) in ("title", "summary", "subject")]
    return list(dict.fromkeys([*ids[:1], *names[:1]]))


def is_small_and_flat(records: Sequence[Json]) -> bool:
    return all(
        isinstance(record, dict)
        and len(record) <= _SMALL_ROW
        and not any(isinstance(value, dict | list) for value in record.values())
        for record in records[:_SAMPLE]
    )


def by_column(rows: Sequence[Cells]) -> Cells:
    found: Cells = {}
    for row in rows:
        for column, values in row.items():
            found.setdefault(column, []).extend(values)
    return {column: values for column, values in found.items() if MASK not in values}


def columns_for(records: Sequence[Json], asking: Asking, *, in_full: bool = False) -> tuple[str, ...]:
    """The columns in the order to show them, or none for all. `in_full` is for records that were read one by one."""
    if is_small_and_flat(records) or not all(isinstance(record, dict) for record in records):
        return ()
    rows = [cells_of(record) for record in records[:_SAMPLE]]
    values = by_column(rows)
    first, told = identity(list(values)), reported(rows, asking)
    if not told and len(first) < 2:
        return ()
    wanted = {*told, *requested(values, told, asking), *(key for key in ("state", "status") if key in values)}
    if in_full or len(first) < 2:
        wanted.update(key for key, own in values.items() if "." not in key and is_prose(key) and _are_texts(own))
    return tuple(dict.fromkeys([*first, *(column for column in values if column in wanted)]))


def reported(rows: Sequence[Cells], asking: Asking) -> list[str]:
    """The columns whose values the closing words give. Of several spellings of one fact, the first is kept."""
    report, values = asking.report, by_column(rows)
    first = identity(list(values))
    named = [row for row in rows if any(_names(report, one) for key in first for one in row.get(key, ()))] or rows
    own = {as_text(one) for key in first for one in values[key]}
    own_days = {_day(one) for column, cells in values.items() if "." not in column for one in cells}
    found, seen = [], set()
    for column, shown in by_column(named).items():
        fresh = [one for one in shown[:_SAMPLE] if not asking.request.says_all_of(one)] if report.words else []
        said = [one for one in fresh if report.says(one) or (is_prose(column) and report.retells(one))]
        is_labelled = report.words.issuperset(set(split_words(last_key(column))) - {"is", "has"})
        if column in first:
            is_told = bool(said)
        elif any(isinstance(one, bool) for one in shown):
            is_told = is_labelled and column.count(".") < 2
        elif is_id_key(last_key(column)) and all(as_text(one) in own or not is_telling(one) for one in said):
            is_told = False
        elif said and _is_date_of_a_part(column, said[0]):
            is_told = is_labelled or names_field(asking.hints, (last_key(column),), loosely=False)
            is_told = is_told or (not any(_day(one) in own_days for one in said) and len(set(map(_day, shown))) > 1)
        elif any(map(is_telling, said)):
            is_told = True
        else:
            figures = [one for one in said if (number := amount(one)) is None or abs(number) in report.figures]
            is_told = bool(figures) and len(figures) * 2 >= len(fresh)
        owner = column.rpartition(".")[0] or column
        fact = ("" if "." in owner else owner, tuple(map(as_text, shown[:20])))
        if is_told and column in values and fact not in seen:
            seen.add(fact)
            found.append(column)
    return found


def requested(values: Cells, told: Sequence[str], asking: Asking) -> Iterator[str]:
    """The columns that the request speaks of. Of an object or a list, those that name it or hold its text."""
    groups: dict[str, list[str]] = {}
    for column in values:
        parts = column.replace("[*]", "").split(".")
        keys = parts[: 2 if parts[0] in _WRAPPERS else 1]
        if asked := next((parts[: end + 1] for end, key in enumerate(keys) if _is_asked(key, asking)), None):
            groups.setdefault(".".join(asked), []).append(column)
    for head, columns in groups.items():
        inner = [column for column in columns if column.count(".") == head.count(".") + 1]
        if not inner and re.sub("(?:_at|At)$", "", head) in groups.keys() - {head}:
            continue  # "Archived" means the flag, and not the time beside it.
        if not inner:
            yield columns[0]
        elif set(columns).isdisjoint(told) or "[*]" in inner[0]:
            by_key = {last_key(column): column for column in inner}
            texts = [column for column in inner if "[*]" in column and is_prose(column) and _are_texts(values[column])]
            texts = [column for column in texts if last_key(column) != "description"]
            names = [by_key[key] for key in identity(list(by_key)) if not is_id_key(key)]
            yield from [*names, *texts] or [inner[0].rpartition(".")[0].removesuffix("[*]")]


def _is_asked(key: str, asking: Asking) -> bool:
    """Whether the request has each word of the key that says what it holds: not just `issue` for `issue_url`."""
    words = [word for word in key_words(key) if word not in ("at", "is", "has", "list", "count", "html", "web", "date")]
    if words == ["url"]:
        return key != "url" and asking.hints.asked.say("links?|urls?")
    asked = asking.hints.asked.stems
    return bool(words) and all(word in asked or names_field(asking.hints, (word,), loosely=False) for word in words)


def _day(value: Json) -> str:
    return value[:10] if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value) else ""


def _is_date_of_a_part(column: str, value: Json) -> bool:
    """A date such as `user.created`, which often falls on a reported day by chance."""
    return bool(_day(value)) and "." in column and "[" not in column and column.split(".")[0] not in _WRAPPERS


def _names(report: Report, value: Json) -> bool:
    return report.says(value) if amount(value) is None or is_telling(value) else as_text(value) in report.references


def _are_texts(values: Sequence[Json]) -> bool:
    return all(isinstance(value, str) for value in values)
