"""What the later stages of a pipeline do to a response."""

import re
from typing import NamedTuple

from reelier_tui.base.values import dump_json
from reelier_tui.transcripts.recording import Jq
from reelier_tui.transcripts.shell.words import Unknowable, has_variable

_CUTTERS = ("head", "tail")
_TEXT_TOOLS = re.compile(r"[ef]?grep|rg|cat|sed|awk|cut|tr|sort|uniq|wc|base64|column|fold|nl|xmllint|json_pp|yq|jq")
_JQ_LAYOUT = re.compile(
    r"-[rcMSea]+|--(?:(?:raw|compact|monochrome|ascii)-output|sort-keys|exit-status|tab|unbuffered)"
)


class Filtered(NamedTuple):
    jq: Jq | None = None
    changed: bool = False
    """Whether what comes out is anything but the response."""
    reworked: bool = False
    """Whether it went through more than jq, head and tail, which is work that a step does not do."""


def through(stages: list[list[str]], jq: Jq | None) -> Filtered:
    """The effect of these commands on a response that has already gone through `jq`, if that is given."""
    found = Filtered(jq, jq is not None)
    for name, *args in stages:
        if name == "tee" or (name == "cat" and not args):
            continue
        if name in _CUTTERS:
            found = found._replace(jq=found.jq and found.jq._replace(cut=(name, *args)), changed=True)
        elif name == "jq" and not found.changed and (own := _jq(args)):
            found = Filtered(own, True)
        elif name.startswith("python") and args[:2] == ["-m", "json.tool"] and not found.changed:
            found = Filtered(Jq("."), True)
        elif _TEXT_TOOLS.fullmatch(name) or (name.startswith("python") and args[:1] in (["-c"], ["-m"])):
            found = Filtered(None, True, True)
        else:
            shown = name if re.fullmatch(r"[\w.-]{1,20}", name) else "another program"
            raise Unknowable(f"its response is piped to {shown}")
    return found


def _jq(args: list[str]) -> Jq | None:
    """A jq command as one program, or None if it reads anything but its input or has an option that is not read."""
    rest, operands, prefix, raw = args[::-1], [], "", False
    if any(map(has_variable, args)):
        return None
    while rest:
        word = rest.pop()
        if _JQ_LAYOUT.fullmatch(word):
            raw = raw or bool(re.match(r"-\w*r|--raw", word))
        elif word == "--indent" and rest:
            rest.pop()
        elif word in ("--arg", "--argjson") and len(rest) > 1:
            name, value = rest.pop(), rest.pop()
            prefix += f"{dump_json(value) if word == '--arg' else value} as ${name} | "
        elif word.startswith("-"):
            return None
        else:
            operands.append(word)
    return Jq(prefix + "".join(operands or ["."]), raw) if len(operands) < 2 else None
