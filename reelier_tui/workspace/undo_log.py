"""A skill's latest edits, kept under `.reelier/` so that a later process can undo them."""

from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.drift.baseline import Baseline
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.identity import StepKey
from reelier_tui.skill.model import Skill
from reelier_tui.skill.parse import parse_skill
from reelier_tui.workspace.library import SkillFile, with_name
from reelier_tui.workspace.masking import holds_secret

FORMAT = 1
MAX_EDITS = 50


class Edit(NamedTuple):
    """One step of undo or redo: what to restore, and the label of the edit."""

    label: str
    skill: Skill
    evidence: Evidence | None
    baseline: Baseline | None = None
    """Set only for an update from a new recording, the one edit that replaces the baseline."""
    is_update: bool = False


def log_edit(file: SkillFile, edit: Edit) -> None:
    """Keep how to get back from the file as it is now. An update keeps the old recording, and ends the older log."""
    entry: dict[str, Json] = {
        "label": Redactor().text(edit.label),
        "sha256": file.skill.sha256,
        "patch": _patch(file.skill, edit.skill),
    }
    if edit.is_update:
        entry["recording"] = edit.evidence and edit.evidence.to_json()
        entry["baseline"] = edit.baseline and edit.baseline.to_text()
    elif edit.evidence:
        entry["keys"] = [key.to_json() for key in edit.evidence.keys]
    _save(file, [*([] if edit.is_update else _load(file)), entry][-MAX_EDITS:])


def last_edit(file: SkillFile, evidence: Evidence | None) -> Edit:
    """The edit that left the file as it is. Raises ReelierError if there is none that can be undone."""
    if not (entries := _load(file)):
        raise ReelierError("there is nothing to undo")
    entry, path = entries[-1], file.project.shown(file.path)
    if entry.get("sha256") != file.skill.sha256:
        remedy = "Nothing was undone, so that the change is not lost."
        raise ReelierError("the file was changed by hand since the last answer", path=path, remedy=remedy)
    if entry.get("patch") is None:
        raise ReelierError("the last edit changed a line that held a secret, of which no copy is kept", path=path)
    try:
        label, skill = str(entry["label"]), _patched(file.skill, entry["patch"])
        if "recording" in entry:
            recording, baseline = entry["recording"], entry["baseline"]
            evidence = Evidence.from_json(recording) if recording else None
            return Edit(label, skill, evidence, Baseline.from_text(baseline) if baseline else None, is_update=True)
        if evidence and len(keys := entry.get("keys", ())) == len(evidence.keys):
            evidence = replace(evidence, keys=tuple(map(StepKey.from_json, keys)))
        return Edit(label, skill, evidence)
    except (LookupError, TypeError, ValueError, ReelierError):
        raise ReelierError("the record of the last edit is damaged, so nothing was undone", path=path) from None


def forget_edit(file: SkillFile, undone: Skill) -> None:
    """Take the last edit off the log, if it is the one that gave this skill."""
    if (entries := _load(file)) and entries[-1].get("sha256") == undone.sha256:
        _save(file, entries[:-1])


def rename_in_log(file: SkillFile, before: Skill, name: str) -> None:
    """Keep the logged edits of a skill that was `before`, and has just got this name, fit to be undone."""
    entries, skill = _load(file), before
    with suppress(LookupError, TypeError, ValueError, ReelierError):
        for entry in reversed(entries):
            if entry["sha256"] != skill.sha256:
                break
            now = with_name(skill, name)
            entry["sha256"] = now.sha256
            skill = _patched(skill, entry["patch"])
            entry["patch"] = _patch(now, with_name(skill, name))
    if entries:
        _save(file, entries)


def _patched(skill: Skill, patch: list[Json]) -> Skill:
    lines = skill.text.splitlines(keepends=True)
    for start, end, old in reversed(patch):
        lines[start:end] = old
    return parse_skill("".join(lines))


def _patch(now: Skill, then: Skill) -> list[Json] | None:
    """The lines to put back, each run of them with the range that it replaces. None if they hold a secret."""
    new, old = now.text.splitlines(keepends=True), then.text.splitlines(keepends=True)
    changes = [one for one in SequenceMatcher(None, new, old).get_opcodes() if one[0] != "equal"]
    if holds_secret(then, [line for *_, start, end in changes for line in old[start:end]]):
        return None
    return [[start, end, old[old_start:old_end]] for _, start, end, old_start, old_end in changes]


def _load(file: SkillFile) -> list[dict[str, Json]]:
    data = file.project.state.load(*_place(file))
    is_ours = isinstance(data, dict) and data.get("format") == FORMAT and isinstance(data.get("edits"), list)
    return [entry for entry in data["edits"] if isinstance(entry, dict)] if is_ours else []


def _save(file: SkillFile, entries: list[dict[str, Json]]) -> None:
    file.project.state.save({"format": FORMAT, "edits": entries}, *_place(file), durable=False)


def _place(file: SkillFile) -> tuple[str, str]:
    return "edits", f"{file.id.key}.json"
