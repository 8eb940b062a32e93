"""Signs of a call's effect in its arguments: actions, switches, URLs, forms and query languages."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from reelier_tui.base.values import Json, parse_json
from reelier_tui.safety import words
from reelier_tui.safety.query_languages import graphql_signs, kusto_signs, splunk_signs
from reelier_tui.safety.signs import Found, Sign, Source, name_signs, name_words
from reelier_tui.safety.statements import Expect, sql_signs
from reelier_tui.skill.model import Effect

_ACTIONS = words.word_set("action actions method operation operations op verb command cmd subcommand argv mode do")
_STATEMENTS = words.word_set("""
    query queries q statement statements stmt sql ddl dml cypher graphql gql mutation script kql csl spl sparql
""")
_DATABASES = words.word_set("""
    sql sqlite mysql mariadb mssql sqlserver tsql postgres postgresql psql pg pgsql duckdb bigquery bq snowflake
    clickhouse redshift trino presto cockroachdb cypher
""")
_QUERYING = words.word_set("query queries db database warehouse statement")
_SEARCHING = words.word_set("search find grep docs documentation")
_TEXTS = words.word_set("""
    web internet news google docs documentation wiki page pages article articles issue issues ticket tickets code file
    files repo repos repositories commits pull message messages mail email emails slack notes posts questions
    memory knowledge kb
""")
_SELECT_ONLY = words.word_set("soql salesforce nrql newrelic gaql wiql hogql")
"""Languages that look like SQL, and in which a SELECT can call nothing of the user's."""
_CONTAINERS = words.word_set("body data payload json params arguments args input pipeline request")
_ADDRESSES = words.word_set("url uri endpoint")
_ADVERBS = words.word_set("auto force should do also then and hard soft permanently always")
_ROUTES = words.word_set("delete remove destroy purge")
_MONEY_ROUTES = words.word_set("refund refunds payouts charges payments transfers withdrawals")
_FILES = words.word_set("""
    yml yaml toml ini cfg lock txt rst mdx css scss less svg png jpg jpeg webp ico pdf ts tsx jsx mjs vue go rs java kt
    swift c h cpp cs tf proto sql
""")
_SCRIPTS = words.word_set("js py rb sh ps1")
_STAGES = {"$out": Effect.DESTRUCTIVE, "$merge": Effect.WRITE}


def argument_signs(tool: str, args: Mapping[str, Json]) -> Iterator[Found]:
    """Every sign in a call's arguments, at any depth."""
    yield from _signs(dict(args), (), _tool(tool))
    if tool == "http.post" and isinstance(url := args.get("url"), str):
        route = re.split(r"[?#]", url, maxsplit=1)[0].rstrip("/").split("/")[3:]
        if route and route[-1] in _MONEY_ROUTES:
            yield Source.URL, Sign(Effect.DESTRUCTIVE, "move money")


@lru_cache(maxsize=4096)
def _key_words(key: str) -> tuple[str, ...]:
    return tuple(words.split_words(key))


class _Tool(NamedTuple):
    """What a tool's name says of the texts that it is given."""

    expects: Expect | None = Expect.ANYTHING
    """None for a search of prose or code, where a statement is only something to look for."""
    named: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def _tool(name: str) -> _Tool:
    named = frozenset(words.split_words(name))
    if named & _SEARCHING:
        queries = named & (_QUERYING | _DATABASES)
        if named & {"docs", "documentation"} or (named & _TEXTS and not queries):
            return _Tool(None, named)
        return _Tool(Expect.QUERY if named & _DATABASES else Expect.ANYTHING, named)
    bare_query = "query" in named and named - words.CARRIES <= {"query", "read", "write", "db", "database"}
    if bare_query or named & _DATABASES:
        return _Tool(Expect.SQL, named)
    return _Tool(Expect.QUERY if named & _QUERYING and not named & _TEXTS else Expect.ANYTHING, named)


def _signs(value: Json, key: tuple[str, ...], tool: _Tool) -> Iterator[Found]:
    if isinstance(value, dict):
        for name, item in value.items():
            if name in _STAGES:
                yield Source.PIPELINE, Sign(_STAGES[name], name)
            yield from _signs(item, _key_words(name[:200]), tool)
    elif isinstance(value, list):
        for item in value:
            yield from _signs(item, key, tool)
    elif key and (value is True or value == "true"):
        yield from ((Source.SWITCH, sign) for sign in _switch_signs(key))
    elif key and isinstance(value, str):
        yield from _text_signs(value, key, tool)


def _switch_signs(key: tuple[str, ...]) -> Iterator[Sign]:
    """The sign of a boolean that is on. `delete_after` has one; `remove_duplicates` only shapes the answer."""
    named = name_words(" ".join(key))
    key = tuple(dropwhile(_ADVERBS.__contains__, named)) or key
    if key[0] in ("delete", "purge", "destroy") or key in (("remove",), ("drop",)):
        yield Sign(Effect.DESTRUCTIVE, key[0])
    elif key[0] in ("create", "upsert", "mark", "write", "save") or key in (("fix",), ("apply",), ("update",)):
        yield Sign(Effect.WRITE, key[0])


def _text_signs(text: str, key: tuple[str, ...], tool: _Tool) -> Iterator[Found]:
    last = key[-2] if len(key) > 1 and key[-1] in ("name", "type", "text", "string", "override") else key[-1]
    if last in _ACTIONS:
        yield from ((Source.ARGUMENT, sign) for sign in _action_signs(text, last))
    if text and key[0] in ("save", "output", "out") and key[-1] in ("path", "file", "filename", "dir", "to", "as"):
        yield Source.ARGUMENT, Sign(Effect.WRITE, "where to save")
    if last in _ADDRESSES:
        yield from _url_signs(text)
    if last in _CONTAINERS:
        if isinstance(inner := parse_json(text), dict | list):
            yield from _signs(inner, (), tool)
            return
        if re.match(r"[\w.%-]+=\S*\Z", text):
            yield from _form_signs(text)
        for stage in re.findall(r"(\$out|\$merge)['\"]?\s*:", text):
            yield Source.PIPELINE, Sign(_STAGES[stage], stage)
    if last in _STATEMENTS or last in _CONTAINERS or last in ("command", "document") or tool.expects is Expect.SQL:
        for method in re.findall(r"\bdb\.\w{1,100}+\.(\w{1,40}+)\(", text):
            yield from ((Source.QUERY_CALL, sign) for sign in name_signs(method) if sign.effect is not Effect.READ)
        yield from _query_signs(text, last, tool)
    elif last == "search" and tool.expects:
        yield from ((Source.QUERY, sign) for sign in splunk_signs(text, certain="splunk" in tool.named))


def _query_signs(text: str, key: str, tool: _Tool) -> list[Found]:
    if graphql := graphql_signs(text):
        return [(Source.GRAPHQL, sign) for sign in graphql]
    if (expect := Expect.SQL if key in ("sql", "ddl", "dml") else tool.expects) is None:
        return []
    if key not in _STATEMENTS:
        expect = min(expect, Expect.QUERY if key == "command" else Expect.ANYTHING)
    elif key != "sql" and _is_question(text):
        expect = Expect.ANYTHING
    if tool.named & _SELECT_ONLY and re.fullmatch(r"(?is)\s*+select\b(?:(?!\bfor\s+update\b|\binto\b)[^;])*+", text):
        return [(Source.SQL, Sign(Effect.READ, "SELECT"))]
    others = [*kusto_signs(text), *splunk_signs(text, certain=key == "spl" or "splunk" in tool.named)]
    return [*((Source.QUERY, sign) for sign in others), *((Source.SQL, sign) for sign in sql_signs(text, expect))]


def _is_question(text: str) -> bool:
    """Whether a text is a question in English, which a tool called `query` takes as often as SQL."""
    return ";" not in text and text[:20].lower().partition(" ")[0] in words.QUESTIONS


def _action_signs(text: str, key: str) -> Iterator[Sign]:
    # Of each command on a command line, the program and its subcommands.
    for name in dict.fromkeys(name[:200] for command in re.split(r"[;&|\n]", text) for name in command.split()[:3]):
        signs = name_signs(name)
        for sign in signs:
            plain = sign.keyword in words.WRITES or sign.keyword in words.DESTROYS
            if sign.effect is not Effect.READ and (plain or key != "mode"):
                yield sign
        if key in ("action", "operation") and not signs:
            yield from (Sign(Effect.WRITE, word) for word in name_words(name)[:1] if word in words.OTHER_VERBS)


def _url_signs(url: str) -> Iterator[Found]:
    address, _, query = url.partition("#")[0].partition("?")
    path = address.partition("://")[2].partition("/")[2] if "://" in address else address
    segments = [unquote(segment[:200]) for segment in path.split("/") if segment]
    # Pages about deleting are not deletions: /docs/delete, /how-to-delete-a-branch.
    if words.PAGES.isdisjoint(segments) and not path.endswith((".html", ".md")):
        for position, segment in enumerate(segments[:-1] if _is_a_file(segments, query) else segments, 1):
            for sign in name_signs(segment) if len(words.split_words(segment)) <= 3 else ():
                if sign.keyword in _ROUTES or (position == len(segments) and _ends_a_route(sign.keyword, segment)):
                    yield Source.URL, sign
    yield from _form_signs(query)


def _is_a_file(segments: list[str], query: str) -> bool:
    """Whether a path ends in a file that is served as it is, so that its name is no action: `publish.yml`."""
    stem, _, extension = "".join(segments[-1:]).lower().rpartition(".")
    may_run = bool(query) or "cgi-bin" in segments
    return bool(stem) and (extension in _FILES or (extension in _SCRIPTS and not may_run))


def _ends_a_route(verb: str, segment: str) -> bool:
    """Whether the verb in a path's last segment names an action.

    Paths hold the names of projects too, such as `click`, so a verb that is also a noun must look like a method.
    """
    if verb in words.DESTROYS or (verb in words.WRITES and verb not in words.NAME_A_KIND):
        return True
    return (verb == "post" or verb in words.CLOSING_VERBS) and bool(re.search(rf"{verb}[A-Z]|\.{verb}$", segment))


def _form_signs(form: str) -> Iterator[Found]:
    for name, value in parse_qsl(form, keep_blank_values=True):
        key = _key_words(name[:200])
        if key == ("delete",) and value not in ("0", "false"):
            yield Source.URL, Sign(Effect.DESTRUCTIVE, "delete")
        elif key and key[-1] not in _ADDRESSES and key[-1] not in _CONTAINERS:
            yield from _signs(True if value in ("1", "true") else value, key, _Tool())
