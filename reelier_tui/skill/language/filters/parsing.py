"""`|json`, `|jsonl`, `|number` and `|urldecode`: the values that a string spells."""

import re
from urllib.parse import unquote

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import MISSING, Json, parse_json, read_json_at
from reelier_tui.skill.language.filters.filter import Filter, Gives, Takes, without_arguments
from reelier_tui.skill.result import json_series

_MAX_JSON_STARTS = 200


def embedded_json(text: str) -> Json:
    """The JSON that a text is or holds: a code fence's, else the longest object or array in the prose."""
    if (whole := parse_json(text)) is not MISSING:
        return whole
    for fenced in text.split("```")[1::2]:
        if (value := parse_json(fenced.partition("\n")[2])) is not MISSING:
            return value
    best, longest, at = MISSING, 0, 0
    opener = re.compile(r'\{\s*["}]|\[\s*[-\d"\[\]{tfn]')
    for _ in range(_MAX_JSON_STARTS):
        if not (start := opener.search(text, at)):
            break
        try:
            value, at = read_json_at(text, start.start())
        except ValueError as error:
            # Go on after the damage: a piece from inside a cut value is not the result.
            at = max(getattr(error, "pos", len(text)), start.start() + 1)
            continue
        if at - start.start() > longest:
            best, longest = value, at - start.start()
    return best


def as_number(value: Json) -> Json:
    """The number that a string spells. Anything else stays as it is."""
    number = parse_json(value) if isinstance(value, str) else value
    return number if is_number(number) else value


def _json(value: Json) -> Json:
    return embedded_json(value) if isinstance(value, str) else value


def _jsonl(value: Json) -> Json:
    return json_series(value) if isinstance(value, str) else MISSING


def _urldecode(value: Json) -> Json:
    return unquote(value) if isinstance(value, str) else value


URLDECODE = Filter("urldecode", Takes.MATCH, Gives.VALUE, without_arguments(_urldecode), "|urldecode")
JSON = Filter("json", Takes.MATCH, Gives.VALUE, without_arguments(_json), "|json")
JSONL = Filter("jsonl", Takes.MATCH, Gives.VALUE, without_arguments(_jsonl), "|jsonl")
NUMBER = Filter("number", Takes.MATCH, Gives.VALUE, without_arguments(as_number), "|number")
