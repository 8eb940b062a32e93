"""A skill's text with its holes marked."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.tree import Template
from reelier_tui.tui.widgets.lines import Span, marked


def with_holes(text: str, role: str = "", syntax: Syntax = Syntax()) -> list[Span]:
    try:
        read = syntax.template(text)
    except ReelierError:
        # The text was cut or masked inside a hole.
        read = text
    holes = read.holes if isinstance(read, Template) else ()
    return marked(text, ((hole.start, hole.end) for hole in holes), role, "accent")
