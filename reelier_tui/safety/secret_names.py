"""Whether a value is a secret, going by the name that it stands under."""

import re
from enum import Enum
from functools import lru_cache

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.skill.language.plain_holes import HOLE, NAME

MASK = "[redacted]"

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "secret", "apikey")
_TOKENS = word_set("""
    auth credential credentials pat jwt bearer pwd pass sessionid accesskey secretkey privatekey csrf xsrf
""")
_SECRET_KEYS = word_set("""
    api access secret private signing encryption license licence master auth subscription admin shared ssh consumer
""")
_MAYBE_SECRET_KEYS = word_set("client app application service account role session credential credentials")
QUALIFIERS = ("value", "string", "base", "confirmation", "prod", "production", "staging", "dev", "test", "old", "new")
"""Words that can end a name and leave it a secret's: `SecretString`, `API_TOKEN_PROD`."""
_PAGING = lazy_pattern(r"(?:cursor|(?:page|next|continuation|pagination)_?token)\W{0,12}\Z", re.IGNORECASE)
_NO_CREDENTIAL = word_set("""
    page next prev previous cursor continuation continue pagination paging sync resume start starting after before
    scroll delta idempotency progress cancellation max public publishable has is use require requires skip offset
    marker
""")
_SCHEME = lazy_pattern(r"(?:bearer|basic|token|bot|digest|apikey|api-key|key|oauth|negotiate)(?: +|\Z)", re.IGNORECASE)
_PATH_HOLE = lazy_pattern(rf"\{{\{{\s*{NAME}(?:[.\[]|\s*\|).{{0,300}}?\}}\}}|<<{NAME}[.\[|].{{0,300}}?>>")
"""The look of a hole such as `{{login.token}}`. Reading it takes the skill's names, which a redactor has not."""
_NO_VALUE = word_set("true false null none nil undefined yes no on off required optional string str")
_STATES = word_set("""
    pending approved granted denied enabled disabled expired revoked invalid missing present unknown completed passed
    failed oauth2 same-origin include anonymous
""")
_PASSWORD_FIELD = lazy_pattern(
    r"(?:^| )(?:\w*password|passwd|passphrase|passcode|pass|pwd?|pin(?: code)?|api key|access token|secret(?: key)?)"
    r"(?: (?:field|input|box|text|textbox|entry|confirm|confirmation|again|required|type|name|id))*"
    r"(?:$| (?:for|of|on|in) )"
)
_OTHER_FIELDS = word_set("search filter find forgot forgotten boarding")


class Naming(Enum):
    """How strongly a name says that its value is a secret."""

    NOTHING = 0
    HINT = 1
    """A name such as `client_key`: only a value that looks random is a secret."""
    TOKEN = 2
    """Any value but a short word or number is a secret."""
    PASSWORD = 3
    """Any value but a placeholder is a secret."""
    HEADER = 4
    """`Authorization` or `Cookie`, whose value may have spaces."""


@lru_cache(maxsize=8192)
def naming(name: str) -> Naming:
    """Classify the name of an argument, a field, a header or a variable."""
    parts = split_words(name[-100:])
    if len(parts) > 1 and parts[-1] in QUALIFIERS:
        parts.pop()
    if not parts:
        return Naming.NOTHING
    *before, last = parts
    if last in ("authorization", "cookie", "cookies"):
        return Naming.HEADER
    if last in ("secrets", "passwords") or (last == "keys" and before and before[-1] in _SECRET_KEYS):
        # As often a list of their names.
        return Naming.HINT
    if not _NO_CREDENTIAL.isdisjoint(before[-2:]) and not (name.isupper() and last != "key" and "page" not in before):
        return Naming.NOTHING
    if last.endswith(_PASSWORDS) or (last in ("pass", "pwd", "pw") and name.isupper() and before):
        return Naming.PASSWORD
    if last in _TOKENS or (last.endswith("token") and not last.startswith(("page", "next", "skip"))):
        return Naming.TOKEN
    if last == "key" and before and before[-1] in _SECRET_KEYS:
        return Naming.TOKEN
    if last == "key" and before and (name.isupper() or before[0] == "x" or before[-1] in _MAYBE_SECRET_KEYS):
        return Naming.HINT
    return Naming.NOTHING


def is_password_field(label: str) -> bool:
    """Whether the label or selector of a form's field, such as `Password textbox` or `#pw`, says it takes a secret."""
    words = split_words(label[:200])
    found = _PASSWORD_FIELD.search(text := " ".join(words))
    return bool(found) and _OTHER_FIELDS.isdisjoint(words) and not re.search(r"\b(?:user ?name|email)\b", text)


def is_paging(name: str) -> bool:
    """Whether a name, or the text before a value, says that it marks a place in a list."""
    return bool(_PAGING.search(name[-40:]))


def secret_start(kind: Naming, value: str) -> int | None:
    """Where the secret starts in a value under a name of that kind: after `Bearer `, say. None if it holds none."""
    if kind is Naming.NOTHING:
        return None
    start = scheme.end() if (scheme := _SCHEME.match(value)) else 0
    secret = value[start:].strip()
    if is_placeholder(secret):
        return None
    if kind is Naming.HINT:
        return start if looks_random(secret) and not _is_path(secret) else None
    if kind is not Naming.PASSWORD and not start and _is_ordinary(secret):
        return None
    if kind is Naming.TOKEN and not start:
        plain = len(secret) < 6 or (len(secret) < 8 and (secret.isalpha() or secret.isdigit()))
        return None if plain or _is_path(secret) or secret.startswith(("http://", "https://")) else 0
    return start


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a secret, as a hole, `$TOKEN`, `<your key>` and `****` do."""
    if value.lower() in _NO_VALUE or not value.strip("*•.…") or value.startswith(MASK[:-1]):
        return True
    if HOLE.search(value) or _PATH_HOLE.search(value):
        # A path stays in the text that is judged, since a selector may compare with a key.
        return not any(map(looks_random, re.findall(r"[\w+/-]+", HOLE.sub(" ", value))))
    return (
        bool(re.fullmatch(r"\$[A-Z_][A-Z_0-9]*|\$\{.*|\{[A-Za-z_:.{} -]*|\{\w+\}|%\w+%|<[\w .-]+>?", value))
        and '"' not in value
    )


def looks_random(value: str) -> bool:
    """Whether a value is long and has a run that mixes letters and digits."""
    return len(value) >= 16 and any(not run.isalpha() and not run.isdigit() for run in _long_runs(value))


def is_weak(value: str) -> bool:
    """Whether a secret is so short or so plain that the same text elsewhere is likely to be something else."""
    return len(value) < 8 or is_word(value)


def is_word(value: str) -> bool:
    """Whether a value reads as a plain word or two, such as `postgres`, `Admin` or `shop_dev`."""
    if len(value) >= 16 or re.search(r"(?i)[b-df-hj-np-tv-xz]{6}", value):
        return False
    words = re.split(r"[ _.-]", value)
    return all(word.isalpha() and (word.islower() or word.istitle() or word.isupper()) for word in words)


def _is_ordinary(value: str) -> bool:
    """Whether a value is a state, a phrase, a list of words or a blockchain token's public address."""
    pattern = r"[A-Za-z]{1,14}(?:,? (?:[a-z]{1,14}|\d{1,4})){1,30}\.?|0x[0-9a-fA-F]{40}"
    pattern += r"|[a-z]{1,14}(?:,[a-z]{1,14}){1,30}"
    return value.lower() in _STATES or bool(re.fullmatch(pattern, value))


def _long_runs(value: str) -> list[str]:
    return re.findall(r"[A-Za-z0-9]{8,}", value[:200])


def _is_path(value: str) -> bool:
    """Whether a value is a file's path. Base64 can start with a slash too, but has no dot and looks random."""
    if re.match(r"~[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]", value):
        return True
    return value.startswith("/") and ("." in value or not looks_random(value))
