"""The holes that a form's fields may hold: what they give, and how one that is begun may go on."""

import os
import re
from collections import ChainMap
from dataclasses import dataclass, field, replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text, brief, map_strings
from reelier_tui.safety.secrets import MASK, Redactor
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.holes import Hole, Scope, find_holes, holes_in
from reelier_tui.skill.language.parser import Syntax

_BEGUN = re.compile(r"(\{\{|<<)([\w.]*)\Z")


@dataclass(frozen=True)
class Holes:
    scope: Scope
    syntax: Syntax = field(default_factory=Syntax)

    def find(self, text: str) -> tuple[Hole, ...]:
        try:
            read = self.syntax.template(text)
        except ReelierError:
            return ()
        return find_holes(read)

    def sole(self, text: str) -> Hole | None:
        return next((hole for hole in self.find(text) if hole.text == text), None)

    def fill(self, value: Json) -> Json:
        """The value as it would be sent, for checking only. Raises ReelierError."""
        return self.checking.fill(map_strings(value, self.syntax.template))

    @property
    def checking(self) -> Scope:
        """The scope with the whole environment. Whether a variable may be sent is for the gate to say."""
        return replace(self.scope, env=ChainMap(dict(self.scope.env), os.environ))

    def preview(self, value: Json) -> str:
        """What a value with holes gives, without secrets. Empty if it has none, or if one cannot be filled."""
        try:
            if not (holes := list(holes_in(map_strings(value, self.syntax.template)))):
                return ""
            filled, redactor = self.fill(value), Redactor()
            given = [{hole.path: as_text(self.checking.value(hole))} for hole in holes]
        except ReelierError:
            return ""
        if any(hole.env for hole in holes) or redactor.value(given) != given:
            return MASK
        return brief(redactor.value(filled, nulls=False), 200)

    def completions(self, before: str) -> tuple[int, dict[str, str]]:
        """For the hole that is begun at the end of a text: where its name starts, and each name with its ending."""
        if not (begun := _BEGUN.search(before, max(0, len(before) - 200))):
            return 0, {}
        *path, _ = begun[2].split(".")
        inside: Json = {**self.scope.values, **{name: None for name in BASES if name not in self.scope.values}}
        for key in path:
            inside = inside.get(key) if isinstance(inside, dict) else None
        keys = inside if isinstance(inside, dict) else ()
        names = (".".join((*path, key)) for key in keys if key.isidentifier())
        closer = "}}" if begun[1] == "{{" else ">>"
        return begun.start(2), {name: name + closer for name in names if name.startswith(begun[2])}
