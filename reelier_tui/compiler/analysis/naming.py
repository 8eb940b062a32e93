"""Variable names that read well and are not taken."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from reelier_tui.compiler.analysis.heuristics import ID_WORDS, key_words, nouns
from reelier_tui.safety.words import split_words
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.model import Skill, Step

_VAGUE = ID_WORDS | {"name", "value", "title", "url", "path", "slug", "text", "code", "q", "query", "body", "content"}


class Namer:
    """Hands out variable names that the skill does not use yet."""

    def __init__(self, skill: Skill) -> None:
        self._taken = {*skill.names, *BASES, "env"}
        self._counts: dict[str, int] = {}

    def claim(self, candidates: Iterable[str]) -> str:
        """Reserves the first free candidate. If none is free, the first gets a number."""
        names = [name for name in candidates if name] or ["value"]
        name = next((name for name in names if name not in self._taken), names[0])
        while name in self._taken:
            self._counts[names[0]] = self._counts.get(names[0], 1) + 1
            name = f"{names[0]}_{self._counts[names[0]]}"
        self._taken.add(name)
        return name


def snake(text: str) -> str:
    return "_".join(word for word in split_words(text[:80]) if word.isascii())[:40].strip("_")


def subject(step: Step) -> str:
    """What a step is about, as a name: its tool, or the last plain segment of its URL."""
    if not step.is_http:
        return step.tool
    try:
        segments = urlsplit(step.args["url"]).path.split("/")
    except ValueError:
        return ""
    return next((part for part in reversed(segments) if re.fullmatch(r"[A-Za-z_-]+", part) and nouns(part)), "")


def names_for(key: str, *owners: str) -> Iterator[str]:
    """Candidate names for a key's value, best first: `sprint_id` for the `id` of `sprints`."""
    words = key_words(key)
    plain = "_".join(words) if key.endswith("s") and words and words[-1] in _VAGUE else snake(key)
    plain = plain.partition("_or_")[0] if plain.isascii() else ""
    vague = not plain or plain in _VAGUE
    if not vague:
        yield plain
    qualified = [found[-1] for owner in owners if (found := nouns(owner)) and found[-1] not in words]
    if plain == "query":
        yield plain
    yield from (f"{owner}_{plain}" if plain else owner for owner in qualified)
    if vague and not qualified:
        yield plain


def plural_name(name: str) -> str:
    if name.endswith("_ts"):
        return f"{name}_list"
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")
