"""The choice between `{{name}}` and `<<name>>` for the holes that the compiler writes."""

from enum import Enum

from reelier_tui.skill.holes import escape, spell
from reelier_tui.skill.language.plain_holes import HOLE
from reelier_tui.skill.model import Skill


class Spelling(Enum):
    """A way to write holes. Its value is the user's `angled` setting."""

    BRACES = False
    ANGLES = True

    def for_skill(self, skill: Skill) -> "Spelling":
        """The spelling that the skill already uses, or this one if it has no hole yet."""
        return self if skill.angled is None else Spelling(skill.angled)

    def hole(self, expression: str) -> str:
        return spell(expression, angled=self.value)

    def escape(self, text: str) -> str:
        """The text with everything that could open a hole escaped."""
        return escape(text, angled=self.value)

    def respell(self, template: str) -> str:
        """The template with all its holes in this spelling."""
        return HOLE.sub(lambda match: self.hole(match[1] or match[2]), template)
