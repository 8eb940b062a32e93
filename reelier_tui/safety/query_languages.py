"""Signs of a call's effect in the query languages that are not SQL."""

import re

from reelier_tui.safety import words
from reelier_tui.safety.signs import Sign, name_signs
from reelier_tui.skill.model import Effect

_STRINGS = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_DESTROYS = words.word_set("delete remove drop purge clear")
_KUSTO_VERBS = words.word_set("""
    drop purge delete clear set append ingest create alter rename replace move export execute update add enable disable
    cancel undo attach detach merge
""")
_SPLUNK_WRITES = words.word_set("""
    delete collect mcollect meventcollect tscollect outputlookup outputcsv sendemail sendalert script run runshellscript
    dbxoutput dump
""")


def graphql_signs(text: str) -> list[Sign]:
    """A read sign for a query; for a mutation a write, and what the names of its fields say."""
    if "{" not in text:
        return []
    bare = re.sub(r'(?s)"""(?:\\"""|.)*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|#[^\r\n]*', " ", text)
    if not (mutation := re.search(r"(?a)(?:\A|\})[\s,\ufeff]*+mutation\b\s*+\w*+\s*+[({@]", bare)):
        query = re.match(r"(?a)\s*+(?:query\b\s*+\w*+\s*+[({@]|\{\s*+\w++\s*+[({\w}])", bare)
        return [Sign(Effect.READ, "query")] if query else []
    fields = re.findall(r"(?a)\b(\w{1,100}+)\s*+[({]|\{\s*+(\w{1,100}+)\s*+\}", bare[mutation.start() :])
    named = (sign for field in dict.fromkeys(fields) for sign in name_signs("".join(field)))
    return [Sign(Effect.WRITE, "mutation"), *(sign for sign in named if sign.effect is not Effect.READ)]


def cypher_signs(text: str) -> list[Sign]:
    """The signs of a text that opens with a clause of Cypher and has the pattern of a node."""
    bare = _without(text, rf"{_STRINGS}|`[^`]*+`|//[^\r\n]*|/\*.*?(?:\*/|\Z)")
    opens = re.match(r"\s*+(?:(?:explain|profile|optional)\s++)*+(?:match|unwind|create|merge|with)\b", bare)
    if not opens or not re.search(r"\b(?:match|create|merge)\s*+(?:\w++\s*+=\s*+\w*+)?\(\s*+\w*+\s*+[:){]", bare):
        return []
    if re.search(r"\bselect\b", bare):
        return []
    found = re.findall(r"(?<![.:$\w])(set|remove|create|merge|delete|drop|call(?!\s*+[({]))\b(?!\s*+:)", bare)
    return [*map(_keyword, found)] or [Sign(Effect.READ, "MATCH")]


def sparql_signs(text: str) -> list[Sign]:
    bare = _without(text, rf"{_STRINGS}|<[^<>\s]*+>|#[^\r\n]*")
    if found := re.findall(r"(?<![?$:\w])(insert|delete)\s*+(?:data|where)?\s*+\{(?!\{)", bare):
        return [*map(_keyword, found)]
    opens = re.match(r"\s*+(?:(?:prefix\s++[\w-]*+:|base)\s*+)*+(?:select|ask|construct)\b", bare)
    is_query = opens and re.search(r"\{\s*+\?\w", bare) and bare.rfind(";") < bare.rfind("}")
    return [Sign(Effect.READ, "SELECT")] if is_query else []


def kusto_signs(text: str) -> list[Sign]:
    """The sign of a management command, which starts with a dot. Kusto's queries cannot write."""
    found = re.findall(r"(?m)^[ \t]*+\.([a-z]++)[a-z-]*+\s++\S", _without(text, rf"{_STRINGS}|//[^\r\n]*"))
    return [_keyword(verb) for verb in found if verb in _KUSTO_VERBS]


def splunk_signs(text: str, *, certain: bool) -> list[Sign]:
    """The signs of the commands in a search's pipeline. `certain` says that the text goes to Splunk."""
    bare = _without(text, r'"(?:[^"\\]|\\.)*+"|```.*?```')
    if not certain and not re.search(r"\A\s*+(?:\||search\s)|\b(?:index|source|sourcetype)\s*+=", bare):
        return []
    return [_keyword(name) for name in re.findall(r"\|\s*+(\w++)", bare) if name in _SPLUNK_WRITES]


def _without(text: str, pattern: str) -> str:
    return re.sub(pattern, " ", text, flags=re.DOTALL).lower()


def _keyword(keyword: str) -> Sign:
    return Sign(Effect.DESTRUCTIVE if keyword in _DESTROYS else Effect.WRITE, keyword.upper())
