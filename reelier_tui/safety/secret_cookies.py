"""Which cookies are secrets. A setting such as `lang=fr` is none, and masking it would damage data."""

import re

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.safety.secret_names import Naming, is_weak, looks_random, naming

_CREDENTIAL = lazy_pattern(
    r"(?i)(?<!as)(?<!pos)sess|(?<![a-z])sid(?![a-z])|auth(?!or(?!iz))|token|[cx]srf|jwt|remember|ticket$|nonce"
)
_PAGING = lazy_pattern(r"(?i)page|next|cursor|continuation|resumption|sync")


def cookie_pairs(header: str) -> list[tuple[str, str]]:
    """The names and values in a Cookie header."""
    parts = (part.partition("=") for part in header.split(";"))
    return [(name.strip(), value.strip()) for name, sign, value in parts if sign and name.strip()]


def names_credential(name: str) -> bool:
    """Whether the name of a cookie, a header or a form's field says that it holds a session or a token."""
    return naming(name) is not Naming.NOTHING or bool(_CREDENTIAL.search(name) and not _PAGING.search(name))


def is_secret_cookie(name: str, value: str) -> bool:
    if names_credential(name):
        return value not in ("", "deleted", "true", "false") and len(value) > 3
    is_path = value.lower().startswith(("/", "%2f", "http"))
    is_code = bool(re.fullmatch(r"[A-Za-z0-9]{12,}|[\w.+/=%:|-]{32,}", value))
    return not is_path and not is_weak(value) and (is_code or looks_random(value))
