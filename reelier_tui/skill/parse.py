"""From the text of a skill file to a Skill, or to an error with its line."""

import re
from collections.abc import Callable
from typing import TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, parse_json, read_json_at, same
from reelier_tui.skill.checks import read_bind, read_check
from reelier_tui.skill.clock import zone_named
from reelier_tui.skill.holes import NAME, holes_in
from reelier_tui.skill.markdown import read_outline
from reelier_tui.skill.model import Each, Effect, Element, Input, ManifestTool, Output, Section, Skill, Step, Until
from reelier_tui.skill.urls import HTTP_TOOLS

MAX_BYTES = 16 << 20
GUARDS = ("attest", "expect", "emit")
KEYS = (
    *("intent", "server", "action", "each", "until", "timeout", "needs", "keep", "assert", "bind", "effect"),
    *("approve", "exposure", *GUARDS),
)
"""In the order they are written."""

_REPEATED = ("assert", "bind", "keep", "needs")
_KEYED = re.compile(r"(?:\*\*)?(\w+)(?:\*\*)?\s*:(?:\*\*)?\s*")
_DECLARED = re.compile(rf"`?(?:\{{\{{|<<)?({NAME})(?:\}}\}}|>>)?`?\s*")
_SPAN = r"(\d{1,6}(?:\.\d+)?)\s*(ms|s|m|h)?"
_SECONDS = {"ms": 0.001, "s": 1, None: 1, "m": 60, "h": 3600}

T = TypeVar("T")


def parse_skill(text: str) -> Skill:
    outline = read_outline(text)
    for key in ("name", "description"):
        if key not in outline.front or not outline.front[key].value:
            raise ReelierError(f"the front matter has no {key}", line=1, remedy=f"Add a {key}: line.")
    for section in outline.sections:
        for bullet in section.bullets:
            if re.match(r"action\s*:\s*\S+\s+\{", bullet.value, re.IGNORECASE):
                raise ReelierError(
                    "this action is in no step", line=bullet.line, remedy="Start each step with ### Step N — Title."
                )
    steps = tuple(_read_step(n, section, text) for n, section in enumerate(outline.steps, 1))
    if not steps:
        raise ReelierError("the skill has no steps", line=1, remedy="Start the first with ### Step 1 — Title.")
    sections = {section.heading.value.lower().strip(" #:"): section for section in reversed(outline.sections)}

    def bullets(*headings: str) -> list[Element]:
        return [bullet for heading in headings if heading in sections for bullet in sections[heading].bullets]

    bound = {bind.name for step in steps for bind in step.binds}
    zone, manifest = outline.front.get("timezone"), outline.front.get("manifest")
    return Skill(
        text=text,
        front=outline.front,
        front_end=outline.front_end,
        steps=steps,
        sections=sections,
        declared_inputs=_read_inputs(bullets("inputs", "input")),
        outputs=tuple(filter(None, (_read_output(entry, bound) for entry in bullets("output", "outputs")))),
        notes=tuple(entry for entry in bullets("open questions") if not entry.value.lower().startswith("(none")),
        zone=_located(zone, zone_named) if zone else zone_named(""),
        manifest=_located(manifest, _read_manifest) if manifest else (),
    )


def _located(entry: Element, read: Callable[[str], T]) -> T:
    try:
        return read(entry.value)
    except ReelierError as error:
        raise error.at(line=entry.line) from None


def _read_step(n: int, section: Section, text: str) -> Step:
    heading = section.heading
    if int(heading.key) != n:
        raise ReelierError(
            f"step {heading.key} stands where step {n} should", line=heading.line, remedy="Count steps up from 1."
        )
    bullets = [_keyed(bullet, text) for bullet in section.bullets]
    by_key: dict[str, list[Element]] = {}
    for bullet in bullets:
        if bullet.key in by_key and bullet.key not in _REPEATED:
            remedy = "Remove one, or start the next step with ### Step N — Title."
            raise ReelierError(f"step {n} has a second {bullet.key}", line=bullet.line, remedy=remedy)
        by_key.setdefault(bullet.key, []).append(bullet)
    for key in ("intent", "action", "effect"):
        if key not in by_key:
            raise ReelierError(f"step {n} has no {key}", line=heading.line, remedy=f"Add a line - {key}: …")

    def every(key: str, read: Callable[[str], T]) -> tuple[T, ...]:
        return tuple(_located(entry, read) for entry in by_key.get(key, ()))

    def optional(key: str, read: Callable[[str], T]) -> T | None:
        return next(iter(every(key, read)), None)

    effect = every("effect", _read_effect)[0]
    for key in ("each", "until"):
        if key in by_key and effect is not Effect.READ:
            raise ReelierError(f"{key} repeats a call, so it is for reads only", line=by_key[key][0].line)
    tool, args = _read_action(by_key["action"][0], text, is_mcp="server" in by_key)
    return Step(
        n=n,
        title=heading.value or tool,
        intent=by_key["intent"][0].value,
        tool=tool,
        args=args,
        effect=effect,
        server=optional("server", str) or None,
        checks=tuple(_located(e, read_check)._replace(line=e.line) for e in by_key.get("assert", ())),
        binds=tuple(_located(e, read_bind)._replace(line=e.line) for e in by_key.get("bind", ())),
        keep=every("keep", str),
        needs=tuple(need for needs in every("needs", lambda value: _read_needs(value, n)) for need in needs),
        timeout=optional("timeout", _read_seconds),
        each=optional("each", _read_each),
        until=optional("until", _read_until),
        section=section._replace(bullets=bullets),
    )


def _keyed(bullet: Element, text: str) -> Element:
    keyed = _KEYED.match(text, bullet.value_start, bullet.value_end)
    key = (keyed[1] if keyed else bullet.value.split()[0]).lower()
    if not keyed or key not in KEYS:
        from difflib import get_close_matches

        near = get_close_matches(key[:40], KEYS, 1)
        remedy = (
            f"Did you mean {near[0]}:?" if near else f"Keys are {', '.join(KEYS[:11])}; write a note as plain text."
        )
        raise ReelierError(f"unknown bullet {bullet.value[:40]!r}", line=bullet.line, remedy=remedy)
    start, end = keyed.end(), bullet.value_end
    written = text[start:end]
    if key not in ("intent", "action"):
        # Only these two run on over lines. What is indented under another bullet is prose.
        first = re.split(r"[\r\n]", written, maxsplit=1)[0].rstrip()
        if first != written and key in ("assert", "bind") and _reads_as_one(key, " ".join(written.split())):
            first = written
        written, end = first, start + len(first)
    if key != "intent" and written.endswith("-->") and " <!--" in written:
        written = written.rpartition(" <!--")[0].rstrip()
        end = start + len(written)
    ticks = len(written) - len(written.lstrip("`"))
    if key != "intent" and 0 < 2 * ticks < len(written) and written.endswith("`" * ticks):
        inner = written[ticks:-ticks]
        start += ticks + len(inner) - len(inner.lstrip())
        written = inner.strip()
        end = start + len(written)
    value = " ".join(part.strip() for part in re.split(r"[\r\n]+", written))
    return bullet._replace(key=key, value=value, value_start=start, value_end=end)


def _reads_as_one(key: str, joined: str) -> bool:
    """Whether a formatter wrapped a long check."""
    try:
        (read_check if key == "assert" else read_bind)(joined)
    except ReelierError:
        return False
    return True


def _read_action(entry: Element, text: str, *, is_mcp: bool) -> tuple[str, dict[str, Json]]:
    written = text[entry.value_start : entry.value_end]
    head = re.match(r"([^\s{\\`]+)\s*(?=\{|\Z)", written)
    try:
        if not head:
            raise ValueError("it must be a tool name, a space and a JSON object")
        args, end = read_json_at(written, head.end()) if head.end() < len(written) else ({}, head.end())
        # Prose may follow on later lines, but more JSON is a part of the call that would be lost.
        if rest := re.split(r"[\r\n]", re.sub(r'^\s+(?=[{},"])', "", written[end:]))[0].strip():
            raise ValueError(f"{rest[:20]!r} follows the arguments")
    except ValueError as error:
        if re.search("[“”]", written):
            remedy = "Replace the curly quotes with straight ones."
        elif re.search(r"\\[_*\[\]<]", written):
            remedy = "A Markdown formatter added backslashes: take them out and put the action in backticks."
        elif "control character" in str(error):
            remedy = "A string runs over two lines. Join them, and put the action in backticks so that it stays."
        else:
            remedy = 'Write it as tool_name {"key": "value"}, with each hole inside a string.'
        line = entry.line + getattr(error, "lineno", 1) - 1
        raise ReelierError(
            f"bad action: {str(getattr(error, 'msg', error)).removesuffix(' at')}", line=line, remedy=remedy
        ) from None
    _located(entry, lambda _: list(holes_in(args)))
    if head[1] in HTTP_TOOLS and not is_mcp:
        if not isinstance(args.get("url"), str):
            raise ReelierError(f'{head[1]} needs a "url" string', line=entry.line)
        if not isinstance(args.get("headers", {}), dict):
            raise ReelierError('"headers" must be an object', line=entry.line)
    return head[1], args


def _read_effect(value: str) -> Effect:
    try:
        return Effect(value.lower())
    except ValueError:
        raise ReelierError(f"{value[:40]!r} is not an effect", remedy=f"Use one of {', '.join(Effect)}.") from None


def _read_needs(value: str, n: int) -> list[int]:
    words = re.split(r"[,\s]+", re.sub(r"(?i)steps?\s*", "", value))
    if not all(re.fullmatch("[0-9]{1,6}", word) and 0 < int(word) < n for word in words):
        raise ReelierError(f"needs takes the number of an earlier step, not {value[:40]!r}")
    return [int(word) for word in words]


def _read_seconds(value: str) -> float:
    if not (span := re.fullmatch(_SPAN, value)) or not float(span[1]):
        raise ReelierError(f"{value[:40]!r} is not a length of time", remedy="Write seconds, or 30s, 5m or 1h.")
    return float(span[1]) * _SECONDS[span[2]]


def _read_each(value: str) -> Each:
    if not (parts := re.fullmatch(rf"({NAME})\s+in\s+({NAME})", value)):
        raise ReelierError(f"{value[:40]!r} is not a loop", remedy="Write each: item in items.")
    return Each(parts[1], parts[2])


def _read_until(value: str) -> Until:
    limit, found, pause = " ".join(value.split()).partition(" every ")
    if not found:
        raise ReelierError(f"{value[:40]!r} is not a wait", remedy="Write until: 5m every 10s.")
    return Until(_read_seconds(limit.strip()), _read_seconds(pause.strip()))


def _read_inputs(entries: list[Element]) -> tuple[Input, ...]:
    inputs = []
    defaults: dict[str, Json] = {}
    for entry in entries:
        if declared := _read_input(entry):
            if not same(defaults.setdefault(declared.name, declared.default), declared.default):
                raise ReelierError(f"the input {declared.name} has two defaults", line=entry.line, remedy="Keep one.")
            inputs.append(declared)
    return tuple(inputs)


def _read_input(entry: Element) -> Input | None:
    if not (head := _DECLARED.match(entry.value)):
        return None
    rest, default = entry.value[head.end() :], MISSING
    if rest.startswith("="):
        try:
            rest = rest[1:].lstrip()
            default, end = read_json_at(rest, 0)
            rest = rest[end:].lstrip()
        except ValueError:
            rest = "?"
        if rest and rest[0] not in "—–-":
            remedy = f'Put text in straight double quotes: {head[1]} = "value" — a note.'
            raise ReelierError(f"the default of {head[1]} is not JSON", line=entry.line, remedy=remedy)
    if rest and rest[0] not in "—–-:(":
        return None
    return Input(head[1], default, rest.lstrip("—–-: "), entry)


def _read_output(entry: Element, bound: set[str]) -> Output | None:
    if not (parts := re.fullmatch(rf"{_DECLARED.pattern}(?::(.*))?", entry.value)):
        return None
    if parts[1] not in bound:
        raise ReelierError(f"no step binds the output {parts[1]}", line=entry.line)
    return Output(parts[1], tuple(filter(None, map(str.strip, (parts[2] or "").split(",")))), entry)


def _read_manifest(value: str) -> tuple[ManifestTool, ...]:
    manifest = parse_json(value)
    try:
        if manifest["v"] == 1:
            return tuple(ManifestTool(str(t["name"]), t.get("server"), str(t["digest"])) for t in manifest["tools"])
    except (TypeError, KeyError):
        pass
    raise ReelierError("the manifest cannot be read", remedy='It is one line: {"v":1,"tools":[{"name","digest"}]}.')
