"""What typed text may refer to: the names of one skill, with their values on its latest data."""

import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json, map_strings
from reelier_tui.replay.inputs import secret_variables, starting_scope
from reelier_tui.replay.options import Options
from reelier_tui.safety.secrets import MASK
from reelier_tui.skill.clock import BASES, Clock, read_time
from reelier_tui.skill.holes import Hole, Scope, escape, find_holes, holes_in
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.tree import RUN_FIELDS
from reelier_tui.skill.step_calls import with_binds
from reelier_tui.workspace.comparing import latest_results
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sidecars import load_evidence

_HEAD = re.compile(r"(?:\{\{|<<)\s*([^\W\d]\w*)(\.\w+)?")
_ANY_UUID = "00000000-0000-4000-8000-000000000000"


class KnownSyntax(Syntax):
    """Reads a hole only where its name is known. Any other braces are text, such as a template for the server."""

    def _hole_at(self, text: str, at: int) -> Hole | None:
        head = _HEAD.match(text, at)
        return None if head and not self._is_known(head[1], head[2] or "") else super()._hole_at(text, at)

    def _is_known(self, name: str, field: str) -> bool:
        is_variable = name == "env" and bool(field)
        return name in (self.names or ()) or name in BASES or is_variable or name + field in RUN_FIELDS


@dataclass(frozen=True)
class Known:
    """The names that holes may use. `file` is the skill that gives them."""

    scope: Scope
    file: SkillFile | None = None

    @property
    def syntax(self) -> Syntax:
        names: Container[str] = self.file.skill.names if self.file else frozenset()
        return KnownSyntax(names=names)

    def read(self, args: Mapping[str, Json]) -> dict[str, Json]:
        """Typed arguments with their holes read, so that a scope can fill them."""
        read: dict[str, Json] = map_strings(dict(args), self.syntax.template)
        return read

    def values_for(self, args: Mapping[str, Json]) -> dict[str, Json]:
        """The variables that typed arguments use. Raises ReelierError for one that has no value to send."""
        values = {}
        for hole in (hole for hole in holes_in(self.read(args)) if hole.is_variable or hole.name in self.scope.values):
            if hole.name not in self.scope.values:
                raise ReelierError(f"{hole.text} has no value yet", remedy="Replay the skill first.")
            value = self.scope.collected(hole)
            # A secret number is stored as null.
            if value is None or MASK in dump_json(value):
                raise ReelierError(f"{hole.text} is masked or null", remedy="Give a secret as {{env.NAME}}.")
            values[hole.name] = self.scope.values[hole.name]
        return values


def known_in(project: Project, file: SkillFile | None, options: Options) -> Known:
    """A skill's inputs, and its binds on its latest run or else its recording. With no skill, only the clock."""
    as_of, run = options.as_of or project.clock(), {"run.project": str(project.root), "run.uuid": _ANY_UUID}
    if file is None or file.error:
        return Known(Scope(Clock(read_time(as_of) if as_of else datetime.now(UTC)), run=run))
    skill, lists = file.skill, {}
    given = {name: text for name, text in options.variables.items() if name in skill.inputs}
    scope = starting_scope(skill, replace(options, as_of=as_of), file.history, given, project.root)
    with suppress(ReelierError):
        lists = evidence.results_for(skill) if (evidence := load_evidence(file)) else {}
        lists |= latest_results(file)
    for step in (step for step in skill.steps if step.n in lists):
        scope = with_binds(step, lists[step.n], scope)
    # Only the skill's own steps show that these are secrets, so a single call could not keep them hidden.
    hidden = dict.fromkeys(secret_variables(skill) & skill.inputs.keys() & scope.values.keys(), MASK)
    return Known(replace(scope, values={**scope.values, **hidden}, env={}), file)


def rewritten(args: Json, hole: Callable[[Hole], str], text: Callable[[str], str] = str) -> Json:
    """Arguments whose holes are read, with each hole and each stretch between them changed."""

    def changed(template: str) -> str:
        parts, at = [], 0
        for found in find_holes(template):
            parts += [text(template[at : found.start]), hole(found)]
            at = found.end
        return "".join(parts) + text(template[at:])

    return map_strings(args, changed)


def quoted(text: str) -> str:
    """The template that gives this text in any skill."""
    return escape(text) if re.search(r"\{\{|<<.*>>", text, re.DOTALL) else text
