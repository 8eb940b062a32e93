"""Signs of an effect in SQL, as sqlglot reads it. A statement is a read only if it is shown to be one.

sqlglot is slow to import, so this module is imported only when a statement is in hand.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from reelier_tui.safety import sql_words as sql
from reelier_tui.safety import words
from reelier_tui.safety.signs import NOT_PARSED, OWN_FUNCTION, Sign, name_signs, name_words
from reelier_tui.skill.model import Effect

# Its warnings quote the statement, which may hold a secret.
logging.getLogger("sqlglot").disabled = True

_DIALECTS = (
    *("postgres", "mysql", "sqlite", "tsql", "snowflake", "bigquery", "clickhouse"),
    *("duckdb", "oracle", "databricks", "trino", "redshift"),
)
_DISPUTED = re.compile(r"""[\\#`\[$]|--|/[*/]|'''|\"\"\"""")
"""Dialects disagree on whether these begin or end a literal or a comment."""
_QUOTED = frozenset(kind for kind in TokenType if kind.name.endswith("STRING")) | {TokenType.IDENTIFIER}
_CHANGES: dict[type, str] = {
    exp.Delete: "delete",
    exp.Insert: "insert",
    exp.Update: "update",
    exp.Merge: "merge",
    exp.Into: "into",
}
_NOT_A_QUERY = Sign(Effect.WRITE, "something other than SELECT")
_ALL_ROWS = Sign(Effect.DESTRUCTIVE, "UPDATE with no WHERE")
_ALWAYS = ("TRUE", "1", "1 = 1")


class _Statement(NamedTuple):
    """One statement, as one dialect divides it into tokens."""

    dialect: str
    text: str
    tokens: Sequence[Token]

    @property
    def words(self) -> list[str]:
        return ["_" if token.token_type in _QUOTED else token.text.lower() for token in self.tokens]

    @property
    def opening(self) -> str:
        return next((word.partition(" ")[0] for word in self.words if word != "("), "")

    def tree(self) -> exp.Expr | None:
        try:
            (tree,) = _dialect(self.dialect).parser().parse(list(self.tokens), self.text)
        except Exception:
            # On odd input its parsers raise more than their own errors.
            return None
        return None if isinstance(tree, exp.Command) else tree


def signs(text: str) -> list[Sign]:
    """The signs of a text of statements, whose dialect is not known.

    One dialect must parse every query in it. Where they could divide it differently, a write that any sees counts.
    """
    disputed = bool(_DISPUTED.search(text))
    found: list[Sign] = []
    settled: list[list[list[str]]] = []
    for dialect in _DIALECTS:
        statements, whole = _statements(text, dialect)
        if (division := [statement.words for statement in statements]) in settled:
            continue
        own = [sign for statement in statements for sign in _statement_signs(statement)]
        understood = whole and NOT_PARSED not in own and _NOT_A_QUERY not in own
        if understood and not disputed:
            return list(dict.fromkeys(own))
        settled += [division] if understood else []
        found += own if whole else [*own, NOT_PARSED]
    if settled:
        found = [sign for sign in found if sign not in (NOT_PARSED, _NOT_A_QUERY)]
    return list(dict.fromkeys(found))


def has_grammar(text: str) -> bool:
    """Whether a text that opens like a statement also goes on like one, unlike `delete account button`."""
    for dialect in _DIALECTS[:4]:
        statements, whole = _statements(text, dialect)
        if whole and statements and (tree := statements[0].tree()) and _is_complete(tree):
            return True
    return False


def calls_only_known_functions(text: str) -> bool:
    """For a query that does not parse, whether each name before a parenthesis is a keyword or a known function."""
    tokens = [token for statement in _statements(text, _DIALECTS[0])[0] for token in statement.tokens]
    named = (one for one, after in pairwise(tokens) if after.token_type is TokenType.L_PAREN)
    return all(_is_pure(one.text.lower()) for one in named if one.token_type in (TokenType.VAR, TokenType.IDENTIFIER))


def _is_complete(tree: exp.Expr) -> bool:
    if isinstance(tree, exp.Update):
        return bool(tree.this and tree.expressions)
    if isinstance(tree, exp.Delete):
        return bool(tree.this or tree.args.get("where"))
    if isinstance(tree, exp.Select):
        return bool(tree.args.get("from_") or tree.find(exp.Func, exp.Literal, exp.Into))
    return not isinstance(tree, exp.Condition | exp.Alias)


@cache
def _dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(name)


@cache
def _tokenizer(dialect: str) -> type[Tokenizer]:
    """The dialect's tokenizer, made to go on after a word such as EXPLAIN, where it would take the rest as a string."""
    return type("Tokenizer", (_dialect(dialect).tokenizer_class,), {"COMMANDS": set()})


def _statements(text: str, dialect: str) -> tuple[list[_Statement], bool]:
    """The statements of a text, and whether it could be read to its end."""
    if dialect == "mysql":
        # MySQL runs what is in `/*! */`, and takes `--` for a comment only before a space.
        text = re.sub(r"--(?=\S)", "- -", re.sub(r"(?s)/\*M?!\d*(.*?)(?:\*/|\Z)", r" \1 ", text))
    tokenizer, whole = _tokenizer(dialect)(dialect=_dialect(dialect)), True
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:
        # A server may run the statements before the one that it cannot read.
        tokens, whole = tokenizer.tokens, False
    parts = groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON)
    return [_Statement(dialect, text, list(part)) for between, part in parts if not between], whole


def _statement_signs(statement: _Statement) -> list[Sign]:
    opening = statement.opening
    if opening == "show":
        return [_read(opening)]
    if opening in sql.DESCRIBES:
        return _explain_signs(statement)
    if opening == "pragma" and _pragma_reads(statement.words[1:]):
        return [_read(opening)]
    if opening in sql.QUERIES:
        if isinstance(tree := statement.tree(), exp.Query | exp.Values | exp.Summarize | exp.Pivot | exp.DML):
            return [*_tree_signs(tree), *_run_on_signs(statement, tree)] or [_read(opening)]
        return [NOT_PARSED, *_keywords_in(statement, sql.RESERVED | {"into"})]
    if opening not in sql.WRITES and opening not in sql.DESTROYS:
        return [_NOT_A_QUERY, *_keywords_in(statement, sql.DESTROYS & sql.RESERVED)]
    # A write can destroy on the side: ALTER TABLE … DROP COLUMN, or MERGE … THEN DELETE.
    beside = () if opening == "grant" else _keywords_in(statement, {"drop", "truncate", "overwrite", "delete"})
    return [_keyword(opening), *beside, *([_ALL_ROWS] if opening == "update" and _has_no_where(statement) else ())]


def _explain_signs(statement: _Statement) -> list[Sign]:
    """EXPLAIN runs its statement only with ANALYZE."""
    said = statement.words
    starts = (sql.QUERIES | sql.RESERVED | {"replace", "refresh", "call", "declare", "copy"}) - {"table"}
    start = next((at for at, word in enumerate(said) if word in starts), len(said))
    if {"analyze", "analyse"}.isdisjoint(said[:start]):
        return [_read(statement.opening)]
    while said[start - 1] == "(":
        start -= 1
    return _statement_signs(statement._replace(tokens=statement.tokens[start:]))


def _pragma_reads(said: list[str]) -> bool:
    name, *rest = (said[2:] if said[1:2] == ["."] else said) or [""]
    return name in sql.READING_PRAGMAS or (name in sql.SETTING_PRAGMAS and not rest)


def _has_no_where(statement: _Statement) -> bool:
    tree = statement.tree()
    return _updates_every_row(tree) if isinstance(tree, exp.Update) else "where" not in statement.words


def _updates_every_row(update: exp.Update) -> bool:
    where = update.args.get("where")
    return not isinstance(update.parent, exp.When) and (not where or where.this.unnest().sql() in _ALWAYS)


def _keywords_in(statement: _Statement, wanted: frozenset[str] | set[str]) -> Iterator[Sign]:
    """The signs of keywords that are no part of a name, a function call or a clause such as ON DELETE."""
    said = statement.words
    for before, word, after in zip(said, said[1:], [*said[2:], ""], strict=False):
        if word in wanted and before not in (".", "on", "as") and after not in (".", "(", ",", "="):
            yield _keyword(word)


def _run_on_signs(statement: _Statement, tree: exp.Expr) -> Iterator[Sign]:
    """In `SELECT 1 DELETE FROM t` the parser sees an alias, and SQL Server a second statement."""
    aliases = {node.alias.lower() for node in tree.find_all(exp.Alias, exp.Table, exp.Subquery)}
    return _keywords_in(statement, sql.RESERVED & aliases)


def _tree_signs(tree: exp.Expr) -> Iterator[Sign]:
    for node in tree.walk(prune=lambda node: isinstance(node, exp.Hint)):
        if keyword := _CHANGES.get(type(node)):
            yield _keyword(keyword)
            if isinstance(node, exp.Update) and _updates_every_row(node):
                yield _ALL_ROWS
        elif isinstance(node, exp.DML | exp.DDL | exp.Drop | exp.Command):
            yield NOT_PARSED
        elif isinstance(node, exp.Var) and isinstance(node.parent, exp.When) and node.name.lower() == "delete":
            yield _keyword("delete")
        elif isinstance(node, exp.Lock):
            yield _keyword("for update" if node.args.get("update") else "for share")
        elif isinstance(node, exp.WithTableHint) and re.search(r"(?i)\b(?:upd|x|tab|hold)lock", node.sql()):
            yield _keyword("for update")
        elif isinstance(node, exp.NextValueFor) or (isinstance(node, exp.Column) and node.name.lower() == "nextval"):
            yield Sign(Effect.WRITE, "a nextval function")
        elif isinstance(node, exp.Func):
            yield from _function_signs(node)


def _function_signs(call: exp.Func) -> list[Sign]:
    name = call.name.lower() if isinstance(call, exp.Anonymous) else ""
    schema = _schema_of(call)
    computed = isinstance(call, exp.DynamicIdentifier)
    if (not schema or schema in sql.SYSTEM_SCHEMAS) and not computed and (not name or _is_pure(name)):
        return []
    found = [Sign(Effect.WRITE, "a function that runs text")] if name in sql.RUN_TEXT else []
    found += [
        Sign(Effect.WRITE, f"a {word} function") for word in words.split_words(name) if word in sql.WRITING_FUNCTIONS
    ]
    named = name_signs(name) if len(name_words(name)) > 1 else ()
    found += [Sign(sign.effect, f"a {sign.keyword} function") for sign in named if sign.effect is not Effect.READ]
    return found or [OWN_FUNCTION]


def _schema_of(call: exp.Func) -> str:
    parent = call.parent
    if isinstance(parent, exp.Dot) and parent.expression is call:
        return str(parent.this.name).lower() or "_"
    return parent.db.lower() if isinstance(parent, exp.Table) and parent.this is call else ""


def _is_pure(name: str) -> bool:
    """Whether a name is that of a built-in function, of any dialect, that only computes."""
    if name in sql.PURE_FUNCTIONS or name.removeprefix("pragma_") in sql.READING_PRAGMAS:
        return True
    parsers = (_dialect(dialect).parser_class for dialect in _DIALECTS)
    upper = name.upper()
    return bool(re.fullmatch(sql.PURE_FAMILIES, name)) or any(
        upper in parser.FUNCTIONS or upper in parser.FUNCTION_PARSERS for parser in parsers
    )


def _read(opening: str) -> Sign:
    return Sign(Effect.READ, opening.upper())


def _keyword(keyword: str) -> Sign:
    return Sign(Effect.DESTRUCTIVE if keyword in sql.DESTROYS else Effect.WRITE, keyword.upper())
