"""Every filter that a path may have."""

from reelier_tui.skill.language.filters.added_field import WITH
from reelier_tui.skill.language.filters.css import CSS
from reelier_tui.skill.language.filters.jq import JQ
from reelier_tui.skill.language.filters.lists import COUNT, FLAT, JOIN, SQL_LIST, SUM, UNIQUE
from reelier_tui.skill.language.filters.markdown import LINES, TABLE
from reelier_tui.skill.language.filters.numbers import AVG, ROUND, THOUSANDS
from reelier_tui.skill.language.filters.ordering import FIRST, MAX, MIN, SORT
from reelier_tui.skill.language.filters.parsing import JSON, JSONL, NUMBER, URLDECODE
from reelier_tui.skill.language.filters.rows.find import ROWS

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
    SQL_LIST,
    TABLE,
    LINES,
    ROWS,
    CSS,
    JQ,
    AVG,
    ROUND,
    THOUSANDS,
    WITH,
    URLDECODE,
)
FILTERS = {row.name: row for row in _ROWS}
