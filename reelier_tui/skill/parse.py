"""From the text of a skill file to a Skill, or to an error with its line."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import MISSING, Json, parse_json, read_json_at, same
from reelier_tui.skill.clock import BASES, zone_named
from reelier_tui.skill.language.parser import FORMAT, Syntax
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.language.tree import Hole, holes_within
from reelier_tui.skill.markdown import Outline, read_outline
from reelier_tui.skill.model import Caution, Element, Input, ManifestTool, Output, Section, Skill
from reelier_tui.skill.steps import read_step

MAX_BYTES = 16 << 20

_DECLARED = lazy_pattern(rf"`?(?:\{{\{{|<<)?({NAME})(?:\}}\}}|>>)?`?\s*")

_OUTPUT_HEAD = lazy_pattern(rf"`?(?:({NAME})\s*=\s*)?(?=(?:\{{\{{\s*)?({NAME})(\.\S|\\?\[|\s*\|)?)")
_NAMING = lazy_pattern(
    rf"(?i)\W*(?:(?:bind|pages|when)\W+({NAME})|each\W+({NAME})\s+in\s+({NAME}))",
)
_BARE_HOLE = lazy_pattern(rf"(?:\{{\{{\s*|<<)({NAME})(?=(?:\s*\|\s*\w+)*\s*(?:\}}\}}|>>))")
_DAMAGE = (
    (r"\[_\]", "A Markdown formatter turned [*] into [_]: change it back, and put the value in backticks."),
    (
        r"\w\\\[(?:\\?\*|\?@)| \\\* ",
        "A Markdown formatter added backslashes: take them out, and put the value in backticks.",
    ),
    (r"[(\[=<> ][‘“„]", "Replace the curly quotes with straight ones."),
)
"""Signs of what an editor did to a line, which say more about its error than the parser can."""

T = TypeVar("T")


def parse_skill(text: str) -> Skill:
    """A file is in format 2 if it says so, or if it is not valid in format 1."""
    outline = read_outline(text)
    stated = outline.front.get("format")
    version = int(stated.value) if stated and re.fullmatch("[0-9]{1,6}", stated.value) else 1
    if stated and version > FORMAT:
        raise ReelierError(f"this skill is in format {version}", line=stated.line, remedy="Upgrade Reelier to read it.")
    if version < FORMAT:
        with suppress(ReelierError):
            return _read_skill(text, outline, Syntax(1))
    try:
        return _read_skill(text, outline, Syntax(FORMAT, names_in(outline)))
    except ReelierError as error:
        shown = error.pointer[0] if error.pointer else ""
        error.remedy = next((remedy for sign, remedy in _DAMAGE if re.search(sign, shown)), error.remedy)
        raise


def names_in(outline: Outline) -> frozenset[str]:
    """The names in a file, found before it is read, since they decide which dotted texts are holes."""
    names: set[str] = set()
    for bullet in (bullet for step in outline.steps for bullet in step.bullets):
        if named := _NAMING.match(bullet.value):
            names.update(filter(None, named.groups()))
        names.update(name for name in _BARE_HOLE.findall(bullet.value) if name not in BASES)
    for section in outline.sections:
        if _title(section) in ("inputs", "input"):
            names.update(head[1] for bullet in section.bullets if (head := _DECLARED.match(bullet.value)))
    return frozenset(names - {"env"})


def _title(section: Section) -> str:
    return section.heading.value.lower().strip(" #:")


def _read_skill(text: str, outline: Outline, syntax: Syntax) -> Skill:
    for key in ("name", "description"):
        if key not in outline.front or not outline.front[key].value:
            raise ReelierError(f"the front matter has no {key}", line=1, remedy=f"Add a {key}: line.")
    if syntax.format > 1 and (jar := outline.front.get("cookies")) and jar.value.lower() not in ("true", "false"):
        raise ReelierError("cookies is true or false", line=jar.line, remedy="Write cookies: true for a cookie jar.")
    for section in outline.sections:
        for bullet in section.bullets:
            if re.match(r"action\s*:\s*\S+\s+\{", bullet.value, re.IGNORECASE):
                raise ReelierError(
                    "this action is in no step", line=bullet.line, remedy="Start each step with ### Step N — Title."
                )
    for stray in outline.strays if syntax.format > 1 else ():
        remedy = f"Start the line with - {stray.key}:"
        raise ReelierError(f"this {stray.key} is not a bullet", line=stray.line, remedy=remedy).pointing(stray.value)
    steps = tuple(read_step(n, section, text, syntax) for n, section in enumerate(outline.steps, 1))
    if not steps:
        raise ReelierError("the skill has no steps", line=1, remedy="Start the first with ### Step 1 — Title.")
    sections = {_title(section): section for section in reversed(outline.sections)}

    def bullets(*headings: str) -> list[Element]:
        return [bullet for heading in headings if heading in sections for bullet in sections[heading].bullets]

    bound = {bind.name for step in steps for bind in step.binds}
    zone, manifest = outline.front.get("timezone"), outline.front.get("manifest")
    inputs = _read_inputs(bullets("inputs", "input"))
    outputs = _read_outputs(bullets("output", "outputs"), bound, inputs, syntax)
    remarks = [Caution(stray.line, f"this {stray.key} is no bullet, so it is prose") for stray in outline.strays]
    remarks += _unread_outputs(bullets("output", "outputs"), outputs, bound, syntax)
    return Skill(
        text=text,
        front=outline.front,
        front_end=outline.front_end,
        steps=steps,
        sections=sections,
        declared_inputs=inputs,
        outputs=outputs,
        notes=tuple(entry for entry in bullets("open questions") if not entry.value.lower().startswith("(none")),
        zone=_located(zone, zone_named) if zone else zone_named(""),
        manifest=_located(manifest, _read_manifest) if manifest else (),
        format=syntax.format,
        remarks=tuple(remarks),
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


def _read_outputs(
    entries: list[Element], bound: set[str], inputs: tuple[Input, ...], syntax: Syntax
) -> tuple[Output, ...]:
    outputs = tuple(filter(None, (_read_output(entry, bound, syntax) for entry in entries)))
    known = bound | {declared.name for declared in inputs}
    paths: dict[str, str] = {}
    for output in outputs:
        text, line = output.entry.value, output.entry.line
        if paths.setdefault(output.name, output.source.path) != output.source.path:
            raise ReelierError(f"two outputs are named {output.name}", line=line, remedy="Rename one.").pointing(text)
        for hole in holes_within(output.source.stages):
            if hole.is_variable and hole.name not in known:
                problem = ReelierError(f"{hole.name} is no bind or input", remedy="Declare it under ## Inputs.")
                raise problem.at(line=line).pointing(text, max(text.find(hole.text), 0))
    return outputs


def _unread_outputs(
    entries: list[Element], outputs: tuple[Output, ...], bound: set[str], syntax: Syntax
) -> Iterator[Caution]:
    """Bullets that start like an output, and are taken for prose."""
    read = {output.entry.line for output in outputs}
    for entry in entries:
        head = _OUTPUT_HEAD.match(entry.value)
        if entry.line in read or not head or head[2] not in bound:
            continue
        if syntax.format > 1:
            yield Caution(entry.line, f"this is prose, and no output. Write - {head[2]} or - {head[2]}: field, field")
        elif head[1] or head[3]:
            yield Caution(entry.line, "this is prose. To make it an output, add format: 2 to the front matter")


def _read_output(entry: Element, bound: set[str], syntax: Syntax) -> Output | None:
    """None for a bullet that is prose."""
    text = entry.value
    if parts := re.fullmatch(rf"{_DECLARED.pattern}(?::(.*))?", text):
        name, source, columns = parts[1], Hole(parts[1], *parts.span(1), parts[1]), parts[2] or ""
    elif syntax.format > 1 and (head := _OUTPUT_HEAD.match(text)):
        if not (head[1] or head[3]):
            return None
        source = _located(
            entry, lambda _: syntax.reference(text.replace("`", " ") if text[0] == "`" else text, head.end())
        )
        name, rest = head[1] or source.path, text[source.end :].lstrip("` ")
        if rest[:1] not in ("", ":"):
            problem = ReelierError(f"unexpected {rest[:40]!r}", remedy="Only a colon and columns may follow the path.")
            raise problem.at(line=entry.line).pointing(text, len(text) - len(rest))
        columns = rest[1:]
    else:
        return None
    if source.name not in bound:
        problem = ReelierError(f"no step binds the output {source.name}", remedy="Name a bind, or delete this line.")
        raise problem.at(line=entry.line).pointing(text, source.start)
    if source.filters:
        problem = ReelierError(f"|{source.filters[0]} only says how a hole is written", remedy="Take it out.")
        raise problem.at(line=entry.line).pointing(text, source.start)
    return Output(name, tuple(filter(None, map(str.strip, columns.split(",")))), entry, source)


def _read_manifest(value: str) -> tuple[ManifestTool, ...]:
    manifest = parse_json(value)
    try:
        if manifest["v"] == 1:
            return tuple(ManifestTool(str(t["name"]), t.get("server"), str(t["digest"])) for t in manifest["tools"])
    except (TypeError, KeyError):
        pass
    raise ReelierError("the manifest cannot be read", remedy='It is one line: {"v":1,"tools":[{"name","digest"}]}.')
