"""`action: tool {"key": "value"}`: the call that a step makes."""

import re
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, map_strings, read_json_at
from reelier_tui.skill.bullets.bullet import Bullet, Count, Lines, Written
from reelier_tui.skill.urls import HTTP_TOOLS


class Action(NamedTuple):
    tool: str
    args: dict[str, Json]


def _read(written: Written) -> Action:
    try:
        tool, args = _split(written.raw)
    except ValueError as error:
        problem = str(getattr(error, "msg", error)).removesuffix(" at")
        line = written.line + getattr(error, "lineno", 1) - 1
        raise ReelierError(f"bad action: {problem}", line=line, remedy=_remedy(written.raw, error)) from None
    args = map_strings(args, written.syntax.template)
    if tool in HTTP_TOOLS and "server" not in written.keys:
        if not isinstance(args.get("url"), str):
            raise ReelierError(f'{tool} needs a "url" string')
        if not isinstance(args.get("headers", {}), dict):
            raise ReelierError('"headers" must be an object')
    return Action(tool, args)


def _split(text: str) -> Action:
    if not (head := re.match(r"([^\s{\\`]+)\s*(?=\{|\Z)", text)):
        raise ValueError("it must be a tool name, a space and a JSON object")
    args, end = read_json_at(text, head.end()) if head.end() < len(text) else ({}, head.end())
    # Prose may follow on later lines, but more JSON is a part of the call that would be lost.
    if rest := re.split(r"[\r\n]", re.sub(r'^\s+(?=[{},"])', "", text[end:]))[0].strip():
        raise ValueError(f"{rest[:20]!r} follows the arguments")
    return Action(head[1], args)


def _remedy(text: str, error: ValueError) -> str:
    if re.search("[“”]", text):
        return "Replace the curly quotes with straight ones."
    if re.search(r"\\[_*\[\]<]", text):
        return "A Markdown formatter added backslashes: take them out and put the action in backticks."
    if "control character" in str(error):
        return "A string runs over two lines. Join them, and put the action in backticks so that it stays."
    return 'Write it as tool_name {"key": "value"}, with each hole inside a string.'


ACTION = Bullet("action", _read, Count.ONE, Lines.MANY)
