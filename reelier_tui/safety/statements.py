"""Signs of a call's effect in the text of a query: SQL, Cypher and GraphQL."""

import re
from collections.abc import Iterator
from functools import cache

from reelier_tui.safety import words
from reelier_tui.safety.signs import Sign, name_signs, name_words
from reelier_tui.skill.model import Effect

_READING = words.word_set("select with show describe desc explain values table match")
_DESTROYING = words.word_set("delete drop truncate purge remove revoke kill shutdown overwrite")
_WRITING = words.word_set("""
    insert update merge upsert replace create alter rename grant call exec execute do copy load set reset vacuum
    analyze reindex cluster refresh lock comment attach detach pragma notify optimize begin commit rollback
""")

# Dialects disagree on where a literal or a comment ends, so a text is read as each would and every sign counts.
_LITERAL = r"""'[^']*+'?|"[^"]*+"?"""
_ESCAPED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_COMMENT = r"/\*(?![!M]).*?(?:\*/|\Z)"
_DOLLARS = r"(?<![\w$])(?P<tag>\$\w{0,60}\$).*?(?:(?P=tag)|\Z)"
_DIALECTS = (
    rf"\b[eE]'(?:[^'\\]|\\.)*+'?|{_LITERAL}|{_DOLLARS}|--[^\r\n]*|{_COMMENT}",
    rf"{_ESCAPED}|`[^`]*+`?|{_DOLLARS}|(?:--(?=\s)|#)[^\n]*|{_COMMENT}|/\*M?!\d*",
    rf"{_LITERAL}|`[^`]*+`?|\[[^\]]*+\]?|{_DOLLARS}|--[^\n]*|{_COMMENT}",
)

_NAME = r"[\w.$#@{}<>-]++"
_OBJECT = (
    r"(?:table|database|schema|index|view|function|procedure|trigger|sequence|type|role|user|extension|policy"
    r"|keyspace|constraint|owned by)"
)
_KIND = r"(?:(?:or replace|temp|temporary|unique|materialized|unlogged|virtual|external) )*+"
_END = r"(?: ?$| ?,| cascade| restrict| restart| purge)"
# Where an argument may as well be a search phrase, a statement has to have SQL's grammar and not just its first word.
_GRAMMAR = rf"""
delete (?:{_NAME} )??from (?:only )?{_NAME}(?: ?$|(?: as)?(?: \w+)? (?:where|using|returning|limit|order by|join)\b)
|delete {_NAME} where\b|drop {_KIND}{_OBJECT} (?:if exists |concurrently |{_NAME}(?:{_END}| ?\(| on ))
|truncate (?:table {_NAME}|{_NAME} (?:cascade|restart))
|(?:insert|replace|upsert|merge) (?:or \w+ |ignore )?(?:into|overwrite) (?:table )?{_NAME}[ ]?
(?:\(|(?:as )?(?:\w+ )?(?:values|select|set|default|using|with)\b)
|update (?:only )?{_NAME}(?: as)?(?: \w+)? set (?:{_NAME} ?=|\()|alter {_KIND}{_OBJECT} (?:if exists )?{_NAME} \w
|create {_KIND}{_OBJECT} (?:if not exists |concurrently |{_NAME}(?: ?\(| (?:as|on|like|with) ))
|(?:create|merge) ?\(\w* ?[:)]|(?:grant|revoke) (?:all|select|insert|update|delete|usage|execute)\b.{{0,200}} on[ ]
|call {_NAME} ?\(|exec(?:ute)? (?:sp_|xp_|dbo\.)|copy {_NAME} (?:from|to) (?:stdin|stdout|program|_\b)|do _$
|(?:insert|delete) (?:data|where) ?\{{|select\b.*\b(?:from|into)\b|select (?:\d|\*|_\b|{_NAME}\()
|with (?:recursive )?{_NAME} ?(?:\([^()]*\) ?)?as\b ?(?:not |materialized ?)*\(
|explain (?:analy[sz]e|\(|select)|match ?\(
""".replace("\n", "")
_INSIDE_A_READ = (
    rf"\b(?:(delete)(?! ?[(,.])|(drop|truncate|alter|create) {_KIND}{_OBJECT}|(insert|merge)(?! ?[,.]|\()"
    rf"|(update)(?= {_NAME}(?: as)?(?: \w+)? set\b)"
    r"|(into|grant(?= \w+(?:,| on ))|shutdown$)|(for (?:no key |key )?(?:update|share))"
    r"|(exec|execute|call) (?!from\b|as\b)\w)\b"
)
_UPDATE_PARTS = (
    r"[()]|(?:^|(?<=[()])|(?<=[()] )|(?<=analy[sz]e ))update\b(?! set\b)|\bset\b"
    r"|\bwhere\b(?! (?:true|1|1 ?= ?1)(?:$| ?\)| returning\b))"
)
_INSIDE_A_MATCH = r"(?<![.:\w])(set|remove|create|merge)\b(?! ?:)"
_WRITING_FUNCTIONS = words.word_set("nextval setval dblink lo advisory sleep benchmark")
_RUN_TEXT = words.word_set("query_to_xml schedule eval")
_PURE_FAMILIES = words.word_set("array json jsonb date time timestamp datetime regexp st str string list map make to")
_PURE_FUNCTIONS = words.word_set("""
    replace insert truncate cast select join like generate_series generate_subscripts add_months log end type split
    split_part set start use store block last_insert_id last_insert_rowid find_in_set collect_set
""")


def sql_signs(text: str, *, certain: bool) -> list[Sign]:
    """A read sign for each plain SELECT, and every sign of a write. `certain` says that the text is meant as SQL."""
    signs: list[Sign] = []
    for bare in dict.fromkeys(_readings(text)):
        statements = [part.lstrip(" (").rstrip() for part in bare.split(";") if part.strip(" ()")]
        if certain or any(map(_compiled(_GRAMMAR).match, statements)):
            for statement in dict.fromkeys(statements):
                signs += _statement_signs(statement)
                if _updates_every_row(statement):
                    signs.append(Sign(Effect.DESTRUCTIVE, "UPDATE with no WHERE"))
    if signs and _compiled(r"/\*(?:[^*/]|\*(?!/)|/(?!\*))*+/\*").search(_without(text, _LITERAL)):
        signs.append(Sign(Effect.WRITE, "a comment inside a comment"))
    return signs


def graphql_signs(text: str) -> list[Sign]:
    """A read sign for a query; for a mutation a write, and what the names of its fields say."""
    if "{" not in text:
        return []
    bare = _without(text, r'"""(?:\\"""|.)*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|#[^\r\n]*')
    if not (mutation := _compiled(r"(?:\A|\})[\s,\ufeff]*+mutation\b\s*+\w*+\s*+[({@]").search(bare)):
        query = _compiled(r"\s*+(?:query\b\s*+\w*+\s*+[({@]|\{\s*+\w++\s*+[({\w}])").match(bare)
        return [Sign(Effect.READ, "query")] if query else []
    fields = dict.fromkeys(
        _compiled(r"\b(\w{1,100}+)\s*+[({]|\{\s*+(\w{1,100}+)\s*+\}").findall(bare, mutation.start())
    )
    named = (sign for field in fields for sign in name_signs("".join(field)))
    return [Sign(Effect.WRITE, "mutation"), *(sign for sign in named if sign.effect is not Effect.READ)]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL | re.ASCII)


def _without(text: str, pattern: str) -> str:
    return _compiled(pattern).sub(" ", text)


def _readings(text: str) -> Iterator[str]:
    """The text as each SQL dialect reads it: lower case, single spaces, no comments, `_` for what was quoted."""
    for dialect in _DIALECTS if re.search(r"[\\#`\[]|--|/\*", text) else _DIALECTS[:1]:
        bare = _compiled(dialect).sub(lambda match: " " if match[0][0] in "-#/" else " _ ", text)
        yield " ".join(bare.lstrip("\ufeff").lower().split()).replace(" .", ".").replace(". ", ".")


def _statement_signs(statement: str) -> list[Sign]:
    first = re.split(r"\W", statement, maxsplit=1)[0]
    if first in _READING:
        if first == "show":
            return [Sign(Effect.READ, "SHOW")]
        found = ["".join(groups) for groups in _compiled(_INSIDE_A_READ).findall(statement)]
        if first == "match":
            found += _compiled(_INSIDE_A_MATCH).findall(statement)
        return [*map(_keyword_sign, found), *_function_signs(statement)] or [Sign(Effect.READ, first.upper())]
    # A write can destroy on the side: ALTER TABLE … DROP COLUMN, or MERGE … THEN DELETE.
    beside = _compiled(r"(?<!\bon )\b(drop|truncate|overwrite|delete(?= from|$| when))\b").findall(statement)
    known = first in _WRITING or first in _DESTROYING
    opening = _keyword_sign(first) if known else Sign(Effect.WRITE, "something other than SELECT")
    return [opening, *map(_keyword_sign, beside)]


def _updates_every_row(statement: str) -> bool:
    """Whether an UPDATE in the statement has no WHERE of its own. That of a subquery does not count."""
    # For each open parenthesis, the last keyword of the UPDATE at that depth.
    reached = [""]
    for token in _compiled(_UPDATE_PARTS).findall(statement):
        if token == "(":
            reached.append("")
        elif token == ")":
            if len(reached) > 1 and reached.pop() == "set":
                return True
        elif (reached[-1], token) in (("", "update"), ("update", "set"), ("set", "where")):
            reached[-1] = token
    return "set" in reached


def _keyword_sign(keyword: str) -> Sign:
    return Sign(Effect.DESTRUCTIVE if keyword in _DESTROYING else Effect.WRITE, keyword.upper())


def _function_signs(statement: str) -> Iterator[Sign]:
    for name in dict.fromkeys(_compiled(r"\b(\w{2,100}+) ?\(").findall(statement)):
        parts = words.split_words(name)
        if not parts or name in _PURE_FUNCTIONS or parts[0] in _PURE_FAMILIES:
            continue
        if name in _RUN_TEXT:
            yield Sign(Effect.WRITE, "a function that runs text")
        for word in _WRITING_FUNCTIONS.intersection(parts):
            yield Sign(Effect.WRITE, f"a {word} function")
        for sign in name_signs(name):
            if sign.effect is not Effect.READ and len(name_words(name)) > 1:
                yield Sign(sign.effect, f"a {sign.keyword} function")
