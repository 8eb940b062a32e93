"""Which of a server's tools are switched on, in each agent's words for that."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reelier_tui.base.values import Json


class Rule(NamedTuple):
    pattern: str
    """A tool's name, in which `*` stands for any text."""
    allows: bool
    prefix: str = ""
    """What the agent puts before the tool's name, if the pattern is for its own joined names."""

    def matches(self, tool: str) -> bool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", self.prefix + tool) if self.prefix else tool
        return bool(re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", self.pattern))), name, re.DOTALL))


def is_on(tool: str, rules: Iterable[Rule]) -> bool:
    """The first rule that matches decides. A tool that none matches is on."""
    return next((rule.allows for rule in rules if rule.matches(tool)), True)


def texts(value: Json) -> list[str]:
    """The strings in a setting that should be a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def codex(entry: Mapping[str, Json]) -> list[Rule]:
    return _lists(entry.get("enabled_tools"), entry.get("disabled_tools"))


def gemini(entry: Mapping[str, Json]) -> list[Rule]:
    rules = _lists(entry.get("includeTools"), entry.get("excludeTools"))
    return [rule._replace(pattern=rule.pattern.partition("(")[0]) if rule.allows else rule for rule in rules]


def copilot(entry: Mapping[str, Json]) -> list[Rule]:
    return _lists(entry.get("tools"), None)


def pi(entry: Mapping[str, Json]) -> list[Rule]:
    exposures = entry["toolExposure"] if isinstance(entry.get("toolExposure"), dict) else {}
    rules = [Rule(name, exposures[name] != "hidden") for name in sorted(exposures, key=lambda name: "*" in name)]
    return rules + [Rule("*", False)] * (entry.get("exposure") == "hidden")


def openclaw(entry: Mapping[str, Json]) -> list[Rule]:
    lists = entry["toolFilter"] if isinstance(entry.get("toolFilter"), dict) else {}
    return _lists(lists.get("include") or None, lists.get("exclude"))


def windsurf(entry: Mapping[str, Json]) -> list[Rule]:
    return _lists(None, entry.get("disabledTools"))


def any_agent(entry: Mapping[str, Json]) -> list[Rule]:
    return [rule for read in (windsurf, codex, gemini, openclaw, pi, copilot) for rule in read(entry)]


def _lists(only: Json, never: Json) -> list[Rule]:
    rules = [Rule(name, False) for name in texts(never)]
    if isinstance(only, list | str):
        rules += [*(Rule(name, True) for name in texts(only)), Rule("*", False)]
    return rules
