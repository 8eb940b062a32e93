"""The workbench's own themes, in which no two meanings share a hue."""

from textual.theme import BUILTIN_THEMES, Theme

from reelier_tui.workspace.settings import remembered_theme


def _theme(name: str, *, dark: bool, ink: dict[str, str], grounds: tuple[str, str, str]) -> Theme:
    background, surface, foreground = grounds
    return Theme(
        name,
        primary=ink["primary"],
        accent=ink["accent"],
        success=ink["success"],
        warning=ink["warning"],
        error=ink["error"],
        background=background,
        surface=surface,
        panel=surface,
        foreground=foreground,
        dark=dark,
        variables={f"text-{role}": colour for role, colour in ink.items()},
    )


DARK = _theme(
    "reelier",
    dark=True,
    ink={"primary": "#b49cff", "accent": "#6fd3f2", "success": "#7ddc96", "warning": "#f5c15d", "error": "#ff7a8a"},
    grounds=("#14151f", "#1e2030", "#d5d9ee"),
)
LIGHT = _theme(
    "reelier-light",
    dark=False,
    ink={"primary": "#6339d0", "accent": "#056a94", "success": "#16743a", "warning": "#946000", "error": "#c0233c"},
    grounds=("#fbfaff", "#eeecf7", "#23243a"),
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}


def first_theme() -> str:
    """The name of the theme that was last chosen, if there still is such a theme."""
    return name if (name := remembered_theme()) in BUILTIN_THEMES | THEMES else DARK.name
