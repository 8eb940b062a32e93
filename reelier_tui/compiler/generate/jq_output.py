"""Reads the text that a command's jq program printed back into the program's outputs."""

import re
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, parse_json, too_deep
from reelier_tui.skill.paths import read_path
from reelier_tui.skill.printed import Printed
from reelier_tui.skill.result import json_series
from reelier_tui.transcripts.recording import Call, Jq

_STRING = r'"(?:[^"\\]|\\.)*+"'
_READS_OUTSIDE = re.compile(r"\$ENV\b|(?<![.\w$])(?:env|inputs?)\b(?!\s*:)")
_COLLECTS = re.compile(r"(?<![\w.\])?])\[[^\[\]]*\]|\b(?:map|map_values|any|all|first|last|add|del|\w+_by)\([^()]*\)")
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")
_GENERATES = re.compile(r"\*each|\.\.|(?<![.\w])(?:select|empty|range|recurse|scan|splits|paths|limit)\b(?!\s*[:,}])")
_LINES = re.compile(r"(head|tail)(?: (?:-n ?|--lines[= ]|-)([0-9]{1,9}))?")
_DEEPEST = 20


def with_printed(call: Call) -> Call:
    """The call, with a result that knows its jq program and the outputs, if `|jq` can run that program."""
    if not call.jq or _READS_OUTSIDE.search(re.sub(_STRING, '""', call.jq.program)):
        return call
    printed = _printed(call.jq, call.result.excerpt)
    if printed.program == ".":
        # It only lays the response out.
        is_known = not printed.is_series and isinstance(printed.value, dict | list)
        return replace(call, result=replace(call.result, body=call.result.excerpt, excerpt="")) if is_known else call
    try:
        read_path(printed.path)
    except ReelierError:
        return call
    return replace(call, result=replace(call.result, printed=printed))


def _printed(jq: Jq, text: str) -> Printed:
    program, text = _on_one_line(jq.program), text.removesuffix("\n")
    is_series, lines = _may_give_many(program), text.split("\n") if text else []
    outputs = _outputs(lines, raw=jq.raw, is_series=is_series) if jq.kept else None
    if jq.cut and outputs is not None:
        cut = _LINES.fullmatch(" ".join(jq.cut))
        count = int(cut[2] or 10) if cut else 0
        if cut and len(lines) == len(outputs) == count and is_series:
            # Each line is an output, so the job took only so many.
            program = f"limit({count}; {program})" if cut[1] == "head" else f"[{program}][-{count}:][]"
            is_series = count > 1
        elif len(lines) >= count:
            outputs = None
    return Printed(program, outputs, is_series or (outputs is not None and len(outputs) != 1))


def _on_one_line(program: str) -> str:
    def joined(part: re.Match[str]) -> str:
        return part[0].replace("\n", "\\n") if part[0].startswith('"') else " "

    return re.sub(rf"{_STRING}|(?:\s|#[^\n]*)+", joined, program).strip()


def _may_give_many(program: str) -> bool:
    """Judged by the text, so that a list with one item on the day of the recording is still a list."""
    text = re.sub(r"(?<=[\w.\])?])\[\]", "*each", re.sub(_STRING, "s", program))
    for _ in range(_DEEPEST):
        text = re.sub(r"(?<=[\w.\])?])\[[^\[\]]*\]", "", _COLLECTS.sub("x", text))
        text = re.sub(r"\(([^()]*)\)", lambda inner: " " + inner[1].replace(",", " ") + " ", _COLLECTS.sub("x", text))
    if _GENERATES.search(text):
        return True
    for _ in range(_DEEPEST):
        text = _GROUP.sub("x", text)
    return "," in text


def _outputs(lines: list[str], *, raw: bool, is_series: bool) -> list[Json] | None:
    """JSON values that each end a line, or else the strings that `jq -r` prints bare. None if they are neither."""
    text, values = "\n".join(lines), list(map(parse_json, lines))
    if not any(value is MISSING or (raw and isinstance(value, str)) for value in values):
        return None if too_deep(values) else values
    if not raw or lines[0] in ("{", "["):
        values = json_series(text)
        return None if values is MISSING or too_deep(values) else values
    return list(lines) if is_series else [text]
