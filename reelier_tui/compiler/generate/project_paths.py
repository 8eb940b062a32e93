"""Writes the project's folder as `{{run.project}}`, so that a skill works in another clone."""

import re

from reelier_tui.base.values import leaves
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Skill


def with_project_paths(skill: Skill, evidence: Evidence, spelling: Spelling) -> Skill:
    """The skill with a hole for the evidence's project in each path. One that a result gave is left for a bind."""
    if not evidence.project:
        return skill
    # Not the end of a longer path, a URL or `host:/path`, and not the start of `shop-old` or `shop copy`.
    folder = re.compile(rf"(?:(?<![\w./\\~:}}>-])|(?<=file://)){re.escape(evidence.project)}(?![\w@+~-]|\.\w)")
    draft, positions, changed = Draft(skill), evidence.positions_for(skill), False
    for step in skill.steps:
        for location, leaf in leaves(step.args):
            if not isinstance(leaf, str) or (step.is_http and location == ("url",)):
                continue
            for found in folder.finditer(leaf):
                is_sibling = found.start() == 0 and leaf[found.end() :].startswith(" ")
                if not is_sibling and not _was_given(leaf, evidence, positions.get(step.n, [0])[0]):
                    draft.substitute(step.n, location, *found.span(), spelling.hole("run.project"))
                    changed = True
    if not changed:
        return skill
    draft.upgrade()
    return draft.done()


def _was_given(path: str, evidence: Evidence, position: int) -> bool:
    """Whether the agent learned a path below the project from a result."""
    index = evidence.index
    known_since = min(position, index.first_had.get(path, position))
    return path.rstrip("/\\") != evidence.project and bool(index.occurrences.before(path, known_since))
