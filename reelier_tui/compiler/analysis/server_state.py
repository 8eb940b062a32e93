"""Signs in a recording that a server keeps state between calls, so that its reads must not run side by side.

A wrong yes only costs time, and a wrong no may mix up two items' results. So one sign is enough.
"""

from collections.abc import Iterable, Sequence

from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.safety.words import word_set
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.result import Result

_MOVES = word_set("browser navigate goto click hover scroll switch focus attach chdir cd repl debugger")
"""Words in a tool's name that show a place which calls move, or a program which they drive."""
_ENTERS = word_set("open close select use set new start launch connect begin activate change load visit")
_PLACES = word_set(
    "session connection transaction context tab window frame page url shell terminal kernel "
    "active current directory database workbook document"
)
_SHOWS = word_set("current active visible selected focused")
_VIEWS = word_set("page tab window frame document view screen selection text html directory")
_HANDLES = word_set("session connection transaction tab window kernel")


def has_state(skill: Skill, steps: Sequence[Step], results: Iterable[Result]) -> bool:
    """Whether the server of these steps, which call one tool and gave these results, seems to keep state."""
    if steps[0].is_http:
        # With a jar, each call sends what the last one was given.
        return skill.keeps_cookies and any("set-cookie" in result.headers for result in results)
    tools = {step.tool for step in skill.steps if step.server == steps[0].server and not step.is_http}
    return any(map(_implies_state, tools)) or _share_a_handle(steps)


def _implies_state(tool: str) -> bool:
    """As `page_navigate`, `use_database` and `get_current_tab` do. `list_open_pages` does not."""
    words = key_words(tool)
    enters = not _ENTERS.isdisjoint(words) and {"list", "get", "search"}.isdisjoint(words)
    return (
        not _MOVES.isdisjoint(words)
        or (enters and not _PLACES.isdisjoint(words))
        or not (_SHOWS.isdisjoint(words) or _VIEWS.isdisjoint(words))
    )


def _share_a_handle(steps: Sequence[Step]) -> bool:
    """Whether the calls all name one thing that the server holds open, as by the same `session_id`."""

    def is_handle(key: str) -> bool:
        words = key_words(key)
        return not _HANDLES.isdisjoint(words[:1]) and {"id", "handle"}.issuperset(words[1:])

    handles = ((key, value) for key, value in steps[0].args.items() if is_handle(key))
    return any(all(step.args.get(key) == value for step in steps) for key, value in handles)
