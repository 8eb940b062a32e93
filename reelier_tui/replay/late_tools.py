"""Whether a tool that a server does not offer before step 1 may be offered by the time that its step comes."""

import re
from collections.abc import Sequence

from reelier_tui.replay.routes import Route
from reelier_tui.safety.words import split_words, word_set

_SWITCHES = word_set("""
    enable activate unlock load install mount attach connect login signin authenticate select switch use
    tool tools toolset toolsets plugin plugins mode
""")


def may_appear(earlier: Sequence[Route], *, after_a_write: bool) -> bool:
    """`earlier` are the calls that come before it on its server.

    Most servers declare that their tools may change, so that alone is no reason to risk a job half written.
    """
    if any(map(_switches_tools, earlier)):
        return True
    return not after_a_write and any(route.connection.tools_may_change for route in earlier)


def _switches_tools(route: Route) -> bool:
    description = str(route.connection.tools[route.tool].get("description"))[:2000].lower()
    said = re.search(
        r"\b(?:enable|activate|unlock|load|add|register|expose)s?\b[^.]{0,60}\btool(?:s|sets?)\b", description
    )
    return bool(said) or not _SWITCHES.isdisjoint(split_words(route.tool))
