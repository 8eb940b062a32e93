"""Where the secrets are in a text, by their pattern or by what stands before them.

Every pattern starts with a literal, which is looked for first: that is what keeps a large text quick.
No span cuts through an escape or takes a closing quote, so JSON stays JSON when the spans are masked.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reelier_tui.safety.secret_names import (
    QUALIFIERS,
    Naming,
    is_paging,
    is_placeholder,
    looks_random,
    naming,
    secret_start,
)


class Span(NamedTuple):
    """The offsets of one secret in a text."""

    start: int
    end: int
    name: str
    """The name that the secret stands under, or the usual variable for its issuer's tokens."""


_WITH_DIGIT = r"(?=[\w-]*\d)"
_TOKENS = (
    ("gh", r"[pousr]_[A-Za-z0-9]{20,}", "GITHUB_TOKEN"),
    ("github_pat_", r"\w{20,}", "GITHUB_TOKEN"),
    ("glpat-", r"[\w-]{16,}", "GITLAB_TOKEN"),
    ("glsa_", r"\w{20,}", "GRAFANA_TOKEN"),
    ("sk-", r"(?:(?:ant|proj|live|test)-[\w-]{12,}|(?=[\w-]*[A-Za-z0-9]{16})[\w-]{20,})", "API_KEY"),
    ("sk_", r"(?:live|test)_\w{10,}", "STRIPE_KEY"),
    ("rk_", r"(?:live|test)_\w{10,}", "STRIPE_KEY"),
    ("whsec_", r"[\w+/=]{16,}", "WEBHOOK_SECRET"),
    ("xox", r"[a-z]-[\w-]{10,}", "SLACK_TOKEN"),
    ("xapp-", r"\d-[\w-]{10,}", "SLACK_TOKEN"),
    ("AKIA", r"[A-Z0-9]{16}\b", "AWS_ACCESS_KEY_ID"),
    ("ASIA", r"[A-Z0-9]{16}\b", "AWS_ACCESS_KEY_ID"),
    ("AIza", r"[\w-]{30,}", "GOOGLE_API_KEY"),
    ("ya29.", r"[\w.-]{20,}", "GOOGLE_TOKEN"),
    ("npm_", r"[A-Za-z0-9]{30,}", "NPM_TOKEN"),
    ("pypi-", r"AgE[\w-]{30,}", "PYPI_TOKEN"),
    ("hf_", r"[A-Za-z0-9]{30,}", "HF_TOKEN"),
    ("lin_api_", r"\w{20,}", "LINEAR_API_KEY"),
    ("ntn_", r"[A-Za-z0-9]{30,}", "NOTION_TOKEN"),
    ("sbp_", r"\w{30,}", "SUPABASE_TOKEN"),
    ("ATATT", r"[\w=-]{30,}", "ATLASSIAN_TOKEN"),
    ("SG.", r"[\w-]{16,}+\.[\w-]{16,}", "SENDGRID_KEY"),
    ("gsk_", r"[A-Za-z0-9]{30,}", "GROQ_API_KEY"),
    ("xai-", r"[A-Za-z0-9]{30,}", "XAI_API_KEY"),
    ("pplx-", r"[A-Za-z0-9]{30,}", "PERPLEXITY_API_KEY"),
    ("tvly-", r"(?:dev-|prod-)?[A-Za-z0-9]{24,}", "TAVILY_API_KEY"),
    ("dop_v1_", r"\w{30,}", "DIGITALOCEAN_TOKEN"),
    ("shpat_", r"\w{30,}", "SHOPIFY_TOKEN"),
    ("sntry", r"[su]_[\w+/=]{30,}", "SENTRY_TOKEN"),
    ("figd_", r"[\w-]{30,}", "FIGMA_TOKEN"),
    ("secret_", r"[A-Za-z0-9]{40,}", "NOTION_TOKEN"),
    ("GOCSPX-", r"[\w-]{20,}", "GOOGLE_CLIENT_SECRET"),
    ("hvs.", r"[\w-]{24,}", "VAULT_TOKEN"),
    ("dckr_pat_", r"[\w-]{20,}", "DOCKER_TOKEN"),
    ("eyJ", r"[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*", "JWT"),
)
_PEM = (
    r"[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[A-Za-z0-9+/=\s:,]|-(?!----)|\\+[nr/])*+(?:-----END[A-Z ]{0,50}-----)?"
)
_BEARER = rf" *+((?={_WITH_DIGIT}|[\w.-]{{20}})[\w.~+/=-]{{8,}})"
_TYPED = r"""\\{0,7}+["']((?:[^'"\\\n]|\\[^'"\\\n])++)\\{0,7}+["']\)"""
"""The last argument of a call in a browser's script."""
_PLACES = (
    ("assword", rf"""assword[\]'"\\ }}]{{1,12}}+\)\.(?:fill|type|pressSequentially)\({_TYPED}""", "PASSWORD"),
    (".fill(", rf"""\.fill\([^\n,()]{{1,80}}?assword[\]'"\\]{{1,12}}+, ?{_TYPED}""", "PASSWORD"),
    ("[ref=", r"""textbox \\*+"[\w ]{0,20}?assword\W{0,9}?(?: \[[\w=]++\])++: ([^\s\0"\\]++)""", "PASSWORD"),
    ("-----BEGIN ", rf"(-----BEGIN {_PEM})", "PRIVATE_KEY"),
    ("://", r"""://[^\s/:"\\?#]*+:([^\s/"\\?#]+)@""", "PASSWORD"),
    ("://", rf"://{_WITH_DIGIT}([\w-]{{20,}}+)@", "TOKEN"),
    ("earer ", rf"earer (?<=[Bb]earer ){_BEARER}", "TOKEN"),
    ("BEARER ", f"BEARER {_BEARER}", "TOKEN"),
    ("hooks.slack.com/", r"hooks\.slack\.com/services/([\w/]{20,})", "SLACK_WEBHOOK"),
    ("/api/webhooks/", r"/api/webhooks/\d++/([\w-]{30,})", "WEBHOOK_TOKEN"),
    ("/bot", r"/bot(\d{6,12}+:[\w-]{30,})", "BOT_TOKEN"),
    ("curl ", r"""curl [^\n]{0,200}?(?<= )(?:-u|--user) '?[^\s:"\\]{1,100}:([^\s'"\\]+)""", "PASSWORD"),
)

_ENDINGS = (
    ("pass", "(?:word|wd|phrase|code)?"),
    ("pwd", ""),
    ("secret", ""),
    ("token", ""),
    ("key", ""),
    ("credential", "s?"),
    ("auth", "(?:orization)?"),
    ("cookie", "s?"),
    ("sig", "(?:nature)?"),
    ("_pat", ""),
    ("jwt", ""),
    ("sessionid", ""),
    ("srf", ""),
)
_QUOTE = r"""\\{0,15}+["']"""
_SPACE = r"(?:\s|\\{1,8}n){0,40}+"
_AFTER_NAME = (
    rf"s?(?:[_-]?(?:{'|'.join(QUALIFIERS)}|\d\d?))?"
    rf"(?=(?P<closed>{_QUOTE})?(?:\*{{0,2}}+[ \t]{{0,40}}+"
    rf"(?P<sign>(?:=>|:=|:(?:\*\* )?|=(?!=)|[=!]==?(?= ?{_QUOTE})|%3d|>(?=[^<>\s]{{1,200}}+</))[ \t]{{0,40}}+`?)"
    rf"|(?P<pair>,{_SPACE}{_QUOTE}value{_QUOTE}: ?)|(?P<next>,{_SPACE}| is | ))"
    rf"(?:(?:\[{_SPACE}|\{{{_SPACE}{_QUOTE}value{_QUOTE}: ?)(?={_QUOTE}))?(?P<quote>{_QUOTE})?)"
)
_IN_PROSE = r"(?!(?<=[ \"]{cue})(?: is)?+ (?!bearer |basic )[a-z]{{1,14}}+\.?[ \"\\])"
"""Passes over a name such as `token` in a sentence. With no sign after it, a short word cannot be its value."""
_LARGE = 10_000
"""The length from which a text is sifted for several cues in one pass."""
_MARKS = "_-A.Jx"
"""Characters of cues that are rare in most texts, which makes a pass for one quicker than a pass for a cue."""
_GLANCE = 256
"""How much of a value is read to judge it. Reading each to its end would be quadratic in `token=token=…`."""
_IN_BRACES = r"""\{\{(?:(?:[=!]= ?|\[)\\{0,3}"[^{}"\\\n]{0,60}\\{0,3}"|[^{}"\\\n]){0,100}+\}\}"""
"""A hole, in which a selector may have quoted text."""
_UNQUOTED = (
    rf"""(?:(?i:bearer|basic) )?(?:[^\s\0"'\\&;,`{{]++|{_IN_BRACES}|\{{"""
    r"""|[,;](?=[^\s"'\\=]{0,64}+(?!=)))*+"""
)
_CODE = r"[A-Za-z_.]++[(\[]|[a-z_]++(?:\.[a-z_]++)++\Z|(?:json|structured|header|cookie|body)[.|]"
_NAME_BACKWARDS = r"(?:(?![nrt]\\)[\w.-])*"


def secret_spans(text: str, under: str = "") -> Iterator[Span]:
    """The secrets in a text, unordered and maybe overlapping. `under` is the name that the whole text stands under."""
    absent = _absent_cues(text) if len(text) > _LARGE else ()
    for cue, rest, name in _TOKENS:
        if cue in absent or cue not in text:
            continue
        for match in _token(cue, rest).finditer(text):
            # Some servers sign their cursors.
            if name != "JWT" or not is_paging(text[max(0, match.start() - 40) : match.start()] or under):
                yield Span(*match.span(), name)
    for cue, pattern, name in _PLACES:
        if cue not in absent and cue in text:
            matches = _compiled(pattern).finditer(text)
            yield from (Span(*match.span(1), name) for match in matches if not is_placeholder(match[1]))
    # Unlike str.lower, this keeps every offset.
    lower = text.encode("ascii", "replace").lower().decode()
    for cue, ending in _ENDINGS:
        if cue not in lower:
            continue
        end = 0
        for match in _name(cue, ending).finditer(lower):
            if match.start() >= end and (span := _named(text, match)):
                end = span.end
                yield span


def _absent_cues(text: str) -> set[str]:
    """Some of the cues that a text lacks. Those that have the same mark are looked for together."""
    absent: set[str] = set()
    for mark, by_tail in _tails().items():
        found = set(_sieve(mark).findall(text)) if mark in text else set()
        absent.update(cue for tail, cues in by_tail.items() if tail not in found for cue in cues)
    # A URL is common, and one with a login is not.
    return absent if "@" in text else absent | {"://"}


@cache
def _tails() -> dict[str, dict[str, list[str]]]:
    """By mark, the cues that have it, each under its three characters that end in the mark."""
    tails: dict[str, dict[str, list[str]]] = {mark: {} for mark in _MARKS}
    for cue, _, _ in (*_TOKENS, *_PLACES):
        if mark := next((mark for mark in _MARKS if mark in cue[2:]), None):
            end = cue.rindex(mark) + 1
            tails[mark].setdefault(cue[end - 3 : end], []).append(cue)
    return tails


@cache
def _sieve(mark: str) -> re.Pattern[str]:
    return re.compile(f"{re.escape(mark)}(?<=({'|'.join(map(re.escape, _tails()[mark]))}))")


@cache
def _name(cue: str, ending: str) -> re.Pattern[str]:
    """The pattern of a name's end, with what stands between it and its value."""
    return re.compile(cue + _IN_PROSE.format(cue=cue) + ending + _AFTER_NAME, re.ASCII)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def _token(cue: str, rest: str) -> re.Pattern[str]:
    """The pattern of a token with this prefix. It must start a word, or follow an escape or a colour code."""
    cue = re.escape(cue)
    escapes = (r"\\[nrt]", r"%[0-9A-Fa-f]{2}", r"\\u[0-9A-Fa-f]{4}", r"[\[;]\dm", r"[\[;]\d\dm")
    starts = "|".join((rf"(?<![\w-]{cue})", *(f"(?<={escape}{cue})" for escape in escapes)))
    return re.compile(f"{cue}(?:{starts}){rest}", re.ASCII)


def _named(text: str, match: re.Match[str]) -> Span | None:
    """The secret after a name that ends at the match, as in `KEY=x`, `"key": "x"` and `--key x`."""
    name, kind = _name_at(text, match)
    if kind is Naming.NOTHING:
        return None
    start = max(match.end(group) for group in ("sign", "pair", "next", "quote"))
    value = _value(text, match, name, kind, start, start + _GLANCE)
    if (match["next"] and value.startswith("-")) or (offset := secret_start(kind, value)) is None:
        return None
    if len(value) > _GLANCE // 2:
        value = _value(text, match, name, kind, start, len(text)) or value
    return Span(start + offset, start + len(value), name)


def _name_at(text: str, match: re.Match[str]) -> tuple[str, Naming]:
    """The whole name that ends at the match, and what it says of its value in this place."""
    before = text[max(0, match.end() - 80) : match.end()]
    name = _run(_NAME_BACKWARDS, before[::-1], 0, 80)[::-1]
    before = before.removesuffix(name)
    if before.endswith("%"):
        name = name[2:]
    if before[-4:].lower() == "api ":
        name = f"api_{name}"
    kind = naming(name)
    if kind is Naming.NOTHING and match["sign"] == "=" and before.endswith(("?", "&", "\\")):
        kind = Naming.HINT if name.lower().endswith(("sig", "signature")) or name == "key" else kind
    if kind is not Naming.NOTHING and match["next"] and not name.startswith("--"):
        # With no sign between them, as in `Invalid API key x`, only the look of the value can tell.
        told = kind is Naming.PASSWORD or name.startswith("api_") or (kind is Naming.HEADER and match["closed"])
        kind = Naming.HINT if told else Naming.NOTHING
    return name, kind


def _value(text: str, match: re.Match[str], name: str, kind: Naming, start: int, end: int) -> str:
    """The value after a name, read from `start` and no further than `end`. Empty if there is none."""
    if match["quote"]:
        value = _quoted(text, start, end, match["quote"])
        # In `"Enter password:", "b"` the quote closes a string.
        return "" if not match["closed"] and re.match(r"\s*(?:[,:}\]]|\Z)", value[:50]) else value
    if match["closed"] or match["pair"]:
        return _run(r"\d{4,}+(?![.eE])", text, start, end) if kind is Naming.PASSWORD and match["sign"] else ""
    sign = text[start - 1]
    if sign == ">":
        return _run('[^<"\\\\]*', text, start, end)
    return _bare(text, start, end, name, kind, spaced=sign not in "=`dD" and not name.startswith("--"))


def _quoted(text: str, start: int, end: int, quote: str) -> str:
    """A quoted value, up to the quote that closes it at the depth of escaping that opened it."""
    if quote[-1] == "'":
        return _run(r"""(?:[^'"\\\n]|\\[^'"\n])*+""", text, start, end)
    depth = len(quote)
    unit = rf"\\{{{depth}}}"
    return _run(rf'(?:[^"\\\n]|{unit}\\{{{depth - 1}}}["\\]|{unit}[^"\\\n]|\\[^"\\\n])*+', text, start, end)


def _bare(text: str, start: int, end: int, name: str, kind: Naming, *, spaced: bool) -> str:
    """An unquoted value. `spaced` says that it follows `name: ` or the like, and not `name=` or a flag."""
    if kind is Naming.HEADER:
        value = _run(r"""[^\r\n\0"'\\&`]*""", text, start, end).rstrip()
        # In code, as in `{ Authorization: AUTH }`, what is not quoted is a variable.
        return "" if re.match(r"[A-Za-z_.]++ ?[})]", value) else value
    value = _run(_UNQUOTED, text, start, end).rstrip(",;")
    if value == name and kind is Naming.TOKEN:
        return ""
    if not spaced:
        return value
    # After `name: ` or `name = ` comes prose or code as often as a secret.
    if re.match(_CODE, value) or (name.lower() in ("auth", "pass") and not looks_random(value)):
        return ""
    ends_line = text[start + len(value) : start + len(value) + 1] in ("", "\n", "\r", "\0", "\\", '"')
    wordy = value.rstrip(".):").isalpha() and len(value) < 16
    return "" if wordy and not (ends_line and kind is Naming.PASSWORD) else value


def _run(pattern: str, text: str, start: int, end: int) -> str:
    match = _compiled(pattern).match(text, start, end)
    return match[0] if match else ""
