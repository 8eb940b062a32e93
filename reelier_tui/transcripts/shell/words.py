"""Expands one word of a shell command, as far as its text allows.

An expanded word is a string in which each environment variable stands as its name between two NULs. No argument can
hold a NUL, so a program's reader may split and join words as it would any text.
"""

import re
from collections.abc import Mapping

Assigned = Mapping[str, str | None]
"""The variables that the script itself has set. None stands for a value that the text does not give."""

VARIABLE = re.compile(r"\0(\w+)((?:\|\w+)*)\0")
"""A variable in an expanded word, with the filters that its hole gets."""

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_DOLLAR = rf"\$(?:(?P<name>{_NAME})|\{{(?P<braced>{_NAME})\}})|(?P<other>`|\$[(\[{{0-9@*#?$!-])"
_UNQUOTED = re.compile(
    rf"""\\(?P<escaped>.)|'(?P<single>[^']*)'|\$'(?P<ansi>(?:[^'\\]|\\.)*)'|\$?"(?P<double>(?:[^"\\]|\\.)*)"|{_DOLLAR}"""
    r"""|(?P<stray>[<>]\(|["'])|(?P<plain>.)""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(rf'\\(?P<escaped>[$`"\\\n])|{_DOLLAR}')
_IN_HERE_DOCUMENT = re.compile(rf"\\(?P<escaped>[$`\\\n])|{_DOLLAR}")
_ANSI = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_SET_BY_SHELLS = re.compile(
    r"_|S?RANDOM|(?:EPOCH)?SECONDS|EPOCHREALTIME|LINENO|(?:OLD)?PWD|PPID|E?UID|HOSTNAME|BASH\w*"
)


class Unknowable(Exception):
    """The text does not say what request was made. The message is the reason that the user is given."""


def file_text(name: str, stdin: str | None) -> str:
    """The text of a file that a command reads. Only standard input can be known from a transcript."""
    if name not in ("-", "/dev/stdin"):
        raise Unknowable("it reads a file")
    if stdin is None:
        raise Unknowable("its body comes from a file or another program")
    return stdin


def variable(name: str, *filters: str) -> str:
    """An environment variable, as it stands in an expanded word."""
    return "\0" + "|".join((name, *filters)) + "\0"


def has_variable(word: str) -> bool:
    return "\0" in word


def literal(word: str, what: str) -> str:
    """The word, which must hold no variable. `what` names it in the reason."""
    if has_variable(word):
        raise Unknowable(f"{what} comes from a variable")
    return word


def expand(source: str, assigned: Assigned, *, splits: bool = True) -> str:
    """A word without its quoting. `splits` is false for the value of an assignment, which stays one word."""
    pieces, bare = [], []
    for found in _UNQUOTED.finditer(source):
        if found["double"] is not None:
            piece = _IN_QUOTES.sub(lambda inner: _special(inner, assigned), found["double"])
        elif found["ansi"] is not None:
            piece = re.sub(r"(?s)\\(x[0-7][0-9a-fA-F]|u[0-9a-fA-F]{4}|.)", _ansi, found["ansi"])
        elif found["stray"]:
            raise Unknowable("it holds a substitution")
        elif (piece := found["plain"] or found["single"]) is None:
            piece = _special(found, assigned)
            if splits and not found["escaped"] and re.search(r"\s|\A\Z", piece):
                raise Unknowable("a variable without quotes may be any number of words")
        pieces.append(piece)
        bare.append(found["plain"] or "_")
    if splits and re.search(r"\{[^{}]*(?:,|\.\.)", "".join(bare).rpartition("}")[0]):
        raise Unknowable("the shell expands its braces")
    return "".join(pieces)


def expand_here_document(body: str, assigned: Assigned) -> str:
    """The text of a here-document whose delimiter has no quotes."""
    return _IN_HERE_DOCUMENT.sub(lambda found: _special(found, assigned), body)


def _special(found: re.Match[str], assigned: Assigned) -> str:
    if found["escaped"]:
        return found["escaped"].strip("\n")
    if found["other"]:
        kind = "a substitution" if found["other"] in ("`", "$(") else "an expansion that only the shell can work out"
        raise Unknowable(f"it holds {kind}")
    name = found["name"] or found["braced"]
    value = assigned.get(name, None if _SET_BY_SHELLS.fullmatch(name) else variable(name))
    if value is None:
        raise Unknowable(f"${name} was worked out when the command ran")
    return value


def _ansi(found: re.Match[str]) -> str:
    if len(found[1]) > 1 and 0 < (code := int(found[1][1:], 16)) < 0xD800:
        return chr(code)
    if found[1] not in _ANSI:
        raise Unknowable("it holds an escape that shells read differently")
    return _ANSI[found[1]]
