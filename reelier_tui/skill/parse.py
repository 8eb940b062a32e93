"""From the text of a skill file to a Skill, or to an error with its line."""

import re
from collections.abc import Callable
from typing import TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, parse_json, read_json_at, same
from reelier_tui.skill.clock import zone_named
from reelier_tui.skill.holes import NAME
from reelier_tui.skill.markdown import read_outline
from reelier_tui.skill.model import Element, Input, ManifestTool, Output, Skill
from reelier_tui.skill.steps import read_step

MAX_BYTES = 16 << 20

_DECLARED = re.compile(rf"`?(?:\{{\{{|<<)?({NAME})(?:\}}\}}|>>)?`?\s*")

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
    steps = tuple(read_step(n, section, text) for n, section in enumerate(outline.steps, 1))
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
