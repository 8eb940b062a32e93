"""Whether an argument's text is a statement or only a phrase, and the signs of one that is."""

import re
from enum import IntEnum
from functools import lru_cache

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.safety import sql_words
from reelier_tui.safety.query_languages import cypher_signs, sparql_signs
from reelier_tui.safety.signs import NOT_PARSED, Sign
from reelier_tui.skill.holes import replace_holes

_FILLERS = ("x", "1", "'1'", "")
"""What may stand in a hole's place: a name, a number, a string, or a clause that can be left out."""
_LEAD_IN = lazy_pattern(r"(?:[\s(\ufeff]++|(?:--|#)[^\r\n]*+|/\*M?!\d*+|/\*.*?(?:\*/|\Z))*+", re.DOTALL)

_COMMAND = lazy_pattern(
    r"(?is)select\b(?>.*?\bfrom\b).*[(=]"
    r"|(?:call|exec|execute)\s+(?:[\w.]+ ?\((?![a-z]+ [a-z]+)|sp_|xp_|dbo\.)|do\s+[$']"
    r"|\w+\s+(?:or\s+replace|materialized\s+view)\s|(?:insert|replace|upsert|merge)\s+into\s+\S+\s*(?:\(|values|select)"
    r"|copy\s+\S+\s+(?:from|to)\s+(?:stdin|stdout|program|')|(?:grant|revoke)\s+(?:all|select|insert|update)\b.*\son\s"
    r"|explain\s+(?:analy[sz]e\s|\()|with\s+\w+\s+as\s*\(|delete\s+from\s+\S+\s+where\s|update\s+\S+\s+set\s+\w+\s*="
    r"|alter\s+table\s+\S+\s+(?:add|alter|drop|delete|rename|set|update)\s"
)
"""Statements that sqlglot may have no grammar for, and that no phrase resembles."""
_COMMAND_IN_A_QUERY = lazy_pattern(
    r"(?is)(?:truncate|vacuum|reindex|checkpoint|pragma)\b"
    r"|\w+\s+(?:(?:external|temp|temporary|unique|virtual)\s+)?(?:table|database|schema|index|function|procedure)\s"
    r"|set\s+(?:role\s|\w+\s+to\s+\S+\s*\Z)|delete\s+from\s|select\b.*\bfrom\b"
)


class Expect(IntEnum):
    """How far the names of a tool and of its argument say that a text is SQL."""

    ANYTHING = 1
    """It is a statement only if it has the grammar of one."""
    QUERY = 2
    """It is a query, in some language or in plain words. It is a statement if it opens like one."""
    SQL = 3


@lru_cache(maxsize=256)
def sql_signs(text: str, expect: Expect) -> tuple[Sign, ...]:
    """A read sign for each statement that is shown to be one, and every sign of a write. A phrase has no signs."""
    text = text.lstrip("\ufeff")
    if found := cypher_signs(text) or sparql_signs(text):
        return tuple(found)
    plain = replace_holes(text, lambda _: _FILLERS[0])
    if not plain.strip() or (expect is not Expect.SQL and not _is_statement(plain, expect)):
        return ()
    from reelier_tui.safety import sql

    found = sql.signs(text)
    if NOT_PARSED in found and plain != text:
        # The call is judged again once it is filled.
        fills = (sql.signs(replace_holes(text, lambda _, filler=filler: filler)) for filler in _FILLERS)  # type: ignore[misc]
        found = next((signs for signs in fills if NOT_PARSED not in signs), found)
    if expect is Expect.ANYTHING and found == [NOT_PARSED] and sql.calls_only_known_functions(plain):
        # Many services have a language that looks like SQL and only reads.
        return ()
    return tuple(found)


def is_sql(text: str) -> bool:
    return bool(sql_signs(text, Expect.ANYTHING)) or bool(re.match(r"(?is)\s*+select\b.*\bfrom\b", text))


def _is_statement(text: str, expect: Expect) -> bool:
    """Whether any part of the text, from its start or from a semicolon, is a statement."""
    parts = [text, *text.split(";")] if ";" in text else [text]
    return any(_opens_a_statement(_LEAD_IN.sub("", part, count=1), expect) for part in dict.fromkeys(parts))


def _opens_a_statement(text: str, expect: Expect) -> bool:
    said = re.findall(r"[\w.]+|\S", re.sub(r"/\*.*?\*/", " ", text[:400], flags=re.DOTALL))
    first, second = [*said, "", ""][:2]
    opening, goes_on = first.lower(), second.lower() in sql_words.SECOND_WORDS
    if opening not in sql_words.OPENINGS:
        return expect is Expect.QUERY and first.isupper() and second in ("TABLE", "DATABASE", "SCHEMA")
    if first.isupper() and (expect is Expect.QUERY or (goes_on and second.isupper())):
        # Other languages have these too, such as `FROM logs | LIMIT 5`.
        return opening != "from" or "|" not in text
    if _COMMAND.match(text) or (expect is Expect.QUERY and _COMMAND_IN_A_QUERY.match(text)):
        return True
    coded = bool(re.search(r"[;=*]|\w\(|\((?i:select|\w+,)| '", text))
    if not (goes_on or coded or first.isupper() or opening == "select"):
        return False
    from reelier_tui.safety import sql

    return sql.has_grammar(text)
