"""What the Tools view remembers: each server's state, and for each tool what was typed and what came back."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from reelier_tui.base.values import MISSING, Json
from reelier_tui.replay.options import Writes
from reelier_tui.safety.effects import Judgement, judge
from reelier_tui.workspace.calling.call import Asked, Called
from reelier_tui.workspace.calling.holes import Known
from reelier_tui.workspace.calling.offers import Tool
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.holes import Holes
from reelier_tui.workspace.forms.request import RequestDraft
from reelier_tui.workspace.servers import Listed


@dataclass(eq=False)
class Busy:
    """A start or a call that is under way."""

    doing: str
    cancel: Callable[[], object] = lambda: None
    since: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Source:
    """A server, and what is known of it."""

    listed: Listed
    desks: dict[str, "Desk"] = field(default_factory=dict)
    tools: list[Tool] = field(default_factory=list)
    was_started: bool = False
    is_folded: bool = False
    problem: str = ""
    log: str = ""
    busy: Busy | None = None

    @property
    def offered(self) -> list["Desk"]:
        return [self.desks[tool.name] for tool in self.tools]

    def offer(self, tools: list[Tool]) -> None:
        """Take a new list of tools. What was typed stays, also for a tool that is gone for now."""
        self.tools = tools
        for tool in tools:
            desk = self.desks.setdefault(tool.name, Desk(self, tool))
            is_changed, desk.tool = desk.tool is None or desk.tool.schema != tool.schema, tool
            if is_changed and desk.draft:
                desk.draft = Draft(tool.schema, desk.draft.value(), holes=desk.draft.holes)


@dataclass(eq=False)
class Desk:
    """One tool, or with no source the HTTP request."""

    source: Source | None = None
    tool: Tool | None = None
    draft: Draft | None = None
    as_read: bool = False
    shown: Called | None = None
    refusal: str = ""
    """Why the last call was not sent."""
    busy: Busy | None = None

    @property
    def name(self) -> str:
        return self.tool.name if self.tool else "HTTP request"

    @property
    def judgement(self) -> Judgement:
        """Its effect before any argument is known."""
        return self.tool.judgement if self.tool else judge(self._tool_name, {})

    def form(self, known: Known) -> Draft:
        holes = Holes(known.scope, known.syntax)
        self.draft = self.draft or self.new_draft(None, holes)
        if self.draft.holes is None or self.draft.holes.scope is not known.scope:
            self.draft.holes = holes
        return self.draft

    def new_draft(self, asked: Asked | None, holes: Holes | None) -> Draft:
        """An empty form, or one with the arguments of an earlier call."""
        if self.tool:
            return Draft(self.tool.schema, asked.args if asked else MISSING, holes=holes)
        return RequestDraft(asked.tool, asked.args, holes=holes) if asked else RequestDraft(holes=holes)

    def asking(self, args: dict[str, Json], known: Known, writes: Writes) -> Asked:
        server, hints = self.source.listed.server if self.source else None, self.tool.hints if self.tool else {}
        return Asked(server, self._tool_name, args, known, hints, self.as_read).under(writes)

    @property
    def _tool_name(self) -> str:
        return self.draft.tool if isinstance(self.draft, RequestDraft) else self.tool.name if self.tool else "http.get"


Row = Source | Desk
Made = tuple[Desk, Called]
