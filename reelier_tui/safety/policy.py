"""`.reelier/policy.yml`, the npm package's list of calls that the recording proxy must not pass on."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, leaves

if TYPE_CHECKING:
    from yaml import Node

_RULE_KEYS = {"deny": ("tool", "endpoint", "unless"), "dry_run": ("tool",)}
_SETTINGS = {"version": "1", "state_gate": "refuse"}
_UNLESS = "--allow-writes"


class Rule(NamedTuple):
    """It matches a call by its tool's name, or by the host of a URL among its arguments."""

    is_dry_run: bool
    line: int
    tool: str = ""
    endpoint: str = ""
    unless: str = ""

    def matches(self, names: Iterable[str], args: Json) -> bool:
        if self.tool and any(_fits(self.tool, name) for name in names):
            return True
        # `*.example.com` covers example.com too.
        globs = (self.endpoint, self.endpoint.removeprefix("*.")) if self.endpoint else ()
        return any(_fits(glob, host) for glob in globs for host in _hosts(args))


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = ()
    """Those that deny come first."""

    def rule_for(self, server: str, tool: str, args: Json, *, allow_writes: bool) -> Rule | None:
        """The rule that holds a call back, if one does."""
        names = (tool, tool.rpartition("__")[2], f"{server}.{tool}")
        applying = (rule for rule in self.rules if not (rule.unless and allow_writes))
        return next((rule for rule in applying if rule.matches(names, args)), None)


def read_policy(text: str) -> Policy:
    """Raises ReelierError for anything that it does not know, since a rule that is passed over protects nothing."""
    import yaml

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"this is not YAML: {getattr(error, 'problem', None) or 'it cannot be read'}"
        raise ReelierError(
            problem, line=mark and mark.line + 1, remedy="Put a glob that starts with * in quotes."
        ) from None
    fields = _mapping(root, (*_SETTINGS, *_RULE_KEYS)) if root else {}
    for key, only in _SETTINGS.items():
        if key in fields and _text(fields[key]) != only:
            raise _at(fields[key], f"{key} can only be {only}")
    return Policy(tuple(_rule(node, kind) for kind in _RULE_KEYS if kind in fields for node in _list(fields[kind])))


def _rule(node: "Node", kind: str) -> Rule:
    values = {key: _text(value) for key, value in _mapping(node, _RULE_KEYS[kind]).items()}
    if not values.keys() - {"unless"}:
        raise _at(node, "this rule names no tool and no endpoint")
    if values.get("unless", _UNLESS) != _UNLESS:
        raise _at(node, f"unless can only be {_UNLESS}")
    if re.search(r"[/\s]|:\d+\Z", values.get("endpoint", "")):
        raise _at(node, "an endpoint is a host, such as *.example.com, with no scheme, port or path")
    return Rule(kind == "dry_run", node.start_mark.line + 1, **values)


def _mapping(node: "Node", known: tuple[str, ...]) -> dict[str, "Node"]:
    if node.id != "mapping":  # type: ignore[attr-defined]
        raise _at(node, f"this should have the keys {', '.join(known)}")
    fields: dict[str, Node] = {}
    for key, value in node.value:
        if (name := _text(key)) not in known or name in fields:
            raise _at(
                key, f"{name[:40]} stands twice" if name in fields else f"{name[:40]} is none of {', '.join(known)}"
            )
        fields[name] = value
    return fields


def _list(node: "Node") -> "list[Node]":
    if node.id != "sequence" and node.value != "":  # type: ignore[attr-defined]
        raise _at(node, "this should be a list of rules, each starting with -")
    return list(node.value)


def _text(node: "Node") -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise _at(node, "this should be a word or a glob")
    return node.value.strip()


def _at(node: "Node", message: str) -> ReelierError:
    return ReelierError(message, line=node.start_mark.line + 1)


def _fits(glob: str, text: str) -> bool:
    from fnmatch import fnmatchcase

    # Only the star is special.
    return fnmatchcase(text.lower(), re.sub(r"[\[?]", r"[\g<0>]", glob.lower()))


def _hosts(args: Json) -> Iterable[str]:
    for _, leaf in leaves(args):
        # A server that follows the WHATWG standard reads a backslash as a slash, and needs no slashes at all.
        if isinstance(leaf, str) and (
            url := re.match(r"\s*[A-Za-z][\w+.-]*:[/\\]*([^/\\?#]*)", re.sub("[\t\r\n]", "", leaf[:4000]))
        ):
            with suppress(ValueError):
                yield unquote(urlsplit(f"//{url[1].strip()}").hostname or "").rstrip(".")
