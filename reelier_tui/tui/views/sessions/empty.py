"""What the Sessions view says when it has nothing to list."""

from reelier_tui.base.text import plural
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.sessions import transcript_folders


def nothing_found(view: View, unfit: int, *, from_shell: bool) -> list[Line]:
    """Where it looked and what to press. `unfit` is the number of transcripts that have no call to replay."""
    keys = [("open_file", "Open a transcript or a HAR file"), ("show_tools", "Call a tool yourself, in Tools")]
    keys += [("demo", "Try the demo")]
    said = "No transcripts yet."
    if unfit:
        said = f"Found {plural(unfit, 'transcript')}, but no MCP or HTTP call to replay."
        keys[:0] = [
            ("show_all", "List them anyway"),
            *[("from_shell", "Read curl and gh api commands")] * (not from_shell),
        ]
    if skills := len(view.state.skills):
        keys.insert(0, ("show_skills", f"Show this project's {plural(skills, 'skill')}"))
    named = [(view.shell.keymap.key(name), does) for name, does in keys]
    width = max(len(key) for key, _ in named)
    offers: list[Line] = [[(key.ljust(width + 2), "accent bold"), does] for key, does in named]
    return [
        [(said, "bold")],
        [("Have an agent do a task with its MCP tools, and it appears here.", "dim")],
        [],
        *offers,
        [],
        [(f"Looked in {', '.join(transcript_folders(view.state.project))}", "dim")],
    ]
