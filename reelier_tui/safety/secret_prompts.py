"""The passwords and keys that a person gives in a prompt, as in "log in with the password hunter2"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.safety.secret_names import Naming, is_placeholder, is_word, looks_random, naming
from reelier_tui.safety.words import word_set

_LONGEST_PROMPT = 20_000
_CUES = word_set("pass pw pin token key secret cred login")
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)?|pwd?|pin(?: code)?)"
_KEY = r"(?:(?:[a-z]{1,20} )?(?:token|key|secret))"
_VALUE = r"""(?:(?P<quote>["'`“‘])(?P<quoted>[^\n]{1,200}?)["'`”’](?!\w)|(?P<bare>\S{1,300}+))"""
_OWNER = r"(?: (?:for|of|on|to)(?: [\w@.'-]{1,60}+){1,4}?(?= is\b| was\b| to\b| ?[:=]))?"
_SIGN = r"(?:\**+(?P<sign> (?:is|was)(?: now| still)?:?| ?[:=])\**+\s{0,4}+| (?:to |of |- )?)"
_FORMS = (
    rf"(?<![\w./-])(?P<led>(?:with|using|use|and) (?:the |my )?)?(?P<name>{_PASSWORD}){_OWNER}{_SIGN}(?={_VALUE})",
    rf"(?<![\w./-])(?P<name>{_KEY}){_OWNER}{_SIGN}(?={_VALUE})",
    rf"(?<!\S){_VALUE} (?P<sign>as|for|is) (?:the|my|its|his|her|their)(?: new)? (?P<name>{_PASSWORD})\b",
    rf"\b(?P<name>credentials|creds|login)(?: are| is)?:? [\w@.+-]{{1,60}}+(?: ?/ ?|:){_VALUE}",
)
_NO_PASSWORD = word_set("""
    a an the and or for from in is of on to that this it i you we my your not no now still too also being as at with
    below above here there same wrong right correct incorrect invalid valid expired missing empty blank set stored saved
    sent weak strong long short field fields box input reset policy page form manager hash change changed login
""")
_NAME_OR_NUMBER = re.compile(r"[~.]*/.*|\w+://.*|\S+@\w+\.[a-z.]+|[A-Z]+-\d+|#\d+|v?\d+\.[\d.]+|[\w/-]+\.[a-z]{1,4}")


class Given(NamedTuple):
    value: str
    name: str
    """The environment variable to suggest."""
    is_certain: bool
    """Whether the words alone show it. `password sunshine` reads like `password policy`, until a call types it."""


def given_secrets(prompt: str) -> Iterator[Given]:
    prompt = prompt[:_LONGEST_PROMPT]
    # Outside ASCII, the patterns take letters for a cue's that no change of case gives, as in `PİN`.
    may_have_cue = not prompt.isascii() or any(map(prompt.lower().__contains__, _CUES))
    for form in _FORMS if may_have_cue else ():
        for match in re.finditer(form, prompt, re.IGNORECASE):
            yield from _given(match.groupdict())


def _given(parts: dict[str, str | None]) -> Iterator[Given]:
    name, whole = (parts["name"] or "").lower(), parts["quoted"] or parts["bare"] or ""
    value = parts["quoted"] or whole.rstrip(".,;:!?)").strip("*")
    if is_placeholder(value) or value.lower() in _NO_PASSWORD or _NAME_OR_NUMBER.fullmatch(value):
        return
    if name.endswith(("token", "key", "secret")):
        if naming(name) is not Naming.NOTHING and looks_random(value) and not value.startswith("0x"):
            yield Given(value, "API_KEY" if name.endswith("key") else name.split()[-1].upper(), True)
        return
    announced = bool(parts.get("sign") or parts.get("led") or parts["quote"])
    has_mix = bool(re.search(r"\d|\w[!@#$%^&*+?]", value)) and not re.search(r"[(\[{<]\W*\Z|\w\(", value)
    if name == "pass" or name.startswith("pin"):
        # Both are verbs too: "pass abc123 to the tool", "pin 4821 to the board".
        is_certain = announced and has_mix and bool(parts.get("sign") or name != "pass")
    else:
        is_certain = (has_mix and (announced or not value.isdigit())) or (announced and not _is_prose(value))
    if len(value) >= 3 and (announced or name not in ("pass", "pin")):
        variable = "PIN" if name.startswith("pin") else "PASSWORD"
        yield Given(value, variable, is_certain)
        if whole != value:
            # The mark that ends the sentence may be the password's own.
            yield from (Given(whole[:end], variable, False) for end in range(len(value) + 1, len(whole) + 1))


def _is_prose(value: str) -> bool:
    return is_word(value) or not value.replace("-", "").isalnum() or not value.isascii()
