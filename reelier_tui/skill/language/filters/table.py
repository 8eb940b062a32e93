"""Every filter that a path may have."""

from reelier_tui.skill.language.filters.lists import COUNT, FLAT, JOIN, SUM, UNIQUE
from reelier_tui.skill.language.filters.ordering import FIRST, MAX, MIN, SORT
from reelier_tui.skill.language.filters.parsing import JSON, JSONL, NUMBER

_ROWS = (
    JSON,
    JSONL,
    NUMBER,
    FIRST,
    MAX,
    MIN,
    SORT,
    FLAT,
    COUNT,
    SUM,
    UNIQUE,
    JOIN,
)
FILTERS = {row.name: row for row in _ROWS}
