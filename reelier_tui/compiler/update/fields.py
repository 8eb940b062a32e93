"""Follows the fields that a tool renamed between two recordings."""

import re
from collections.abc import Iterator, Mapping

from reelier_tui.base.values import Json, leaves, type_name
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.analysis.value_index import main_view
from reelier_tui.skill.checks import Bind, Check, around_path
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.model import Skill
from reelier_tui.skill.result import Result

_FIELD = re.compile(rf'"(?:[^"\\]|\\.)*"|(?:(?<=\.)|(?<=\|max\()|(?<=\|min\())({NAME})')


def renamed(skill: Skill, old: Mapping[int, Result], new: Mapping[int, Result], changes: list[str]) -> Skill:
    """The skill with the new field names in its checks, binds and output columns. Each is added to `changes`."""
    draft = Draft(skill)
    for n in sorted(old.keys() & new.keys()):
        step, names, used = skill.step(n), _renames(old[n], new[n]), list[str]()
        if not names:
            continue
        checks: dict[int, Check | Bind] = {c.line: c for c in step.checks} | {b.line: b for b in step.binds}
        for entry in step.section.bullets:
            check = checks.get(entry.line)
            if check and (path := _followed(check.path.text, names, used)) != check.path.text:
                head, tail = around_path(check)
                draft.replace(entry, head + path + tail)
        for output in skill.outputs:
            if any(bind.name == output.name for bind in step.binds):
                fields = tuple(_followed(f".{field}", names, used)[1:] for field in output.fields)
                if fields != output.fields:
                    draft.add_output(output.name, fields)
        changes += [f"Step {n}: the field {name} is now {names[name]}." for name in dict.fromkeys(used)]
    return draft.done()


def _followed(path: str, names: Mapping[str, str], used: list[str]) -> str:
    used += [match[1] for match in _FIELD.finditer(path) if match[1] in names]
    return _FIELD.sub(lambda match: names.get(match[1], match[0]), path)


def _renames(old: Result, new: Result) -> dict[str, str]:
    """The new name of each renamed field. A name that the new result still has anywhere is left out."""
    before, after = main_view(old), main_view(new)
    if not before or not after:
        return {}
    kept = {part for at, _ in leaves(after.value) for part in at}
    pairs = _pairs(before.value, after.value)
    return {was: now for was, now in pairs if was not in kept and re.fullmatch(NAME, now)}


def _pairs(old: Json, new: Json) -> Iterator[tuple[str, str]]:
    """Pairs each field that went with the one that replaced it: the only new one of its type, or with its words."""
    if isinstance(old, list) and isinstance(new, list) and old and new:
        yield from _pairs(old[0], new[0])
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return
    gone, added = [key for key in old if key not in new], [key for key in new if key not in old]
    for key, value in old.items():
        now = [key]
        if key in gone:
            now = [other for other in added if type_name(new[other]) == type_name(value)]
            alone = sum(type_name(old[other]) == type_name(value) for other in gone) == 1
            now = [other for other in now if key_words(other) == key_words(key)] or now * alone
        if len(now) == 1:
            yield from [(key, now[0])] if key in gone else []
            yield from _pairs(value, new[now[0]])
