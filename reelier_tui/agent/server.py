"""Reelier's own MCP server. It is confined to one project, and cannot give grants, having no user to ask."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

from reelier_tui.base.errors import MissingInput, ReelierError
from reelier_tui.base.text import printable
from reelier_tui.base.values import as_text, dump_json, map_strings
from reelier_tui.base.version import VERSION
from reelier_tui.receipts.wording import step_remarks
from reelier_tui.replay.events import Finished
from reelier_tui.replay.options import Options, Writes
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace import comparing, confined
from reelier_tui.workspace.compiling import SkillExists
from reelier_tui.workspace.library import SkillFile, best_matches
from reelier_tui.workspace.masking import text_changes
from reelier_tui.workspace.outputs import mask_notice, missing_columns, outputs_of
from reelier_tui.workspace.picks import take_picks
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.running import Runner, check_variables, finish
from reelier_tui.workspace.sessions import session_summary
from reelier_tui.workspace.summaries import compiled_summary, skill_summary

MAX_OUTPUT = 100_000

_INSTRUCTIONS = (
    "Before doing a recurring task by hand, look for a skill with reelier_find and replay it. Report only what the "
    "receipt shows. Pass open questions and their answers on to the user word for word, and their choice to "
    "reelier_resolve. On a failure, say so and do the task by hand."
)
_LOCAL_READ = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def build_server(runner: Runner, writes: Writes) -> MCPServer:
    project = runner.project
    server = MCPServer("reelier", instructions=_INSTRUCTIONS, version=VERSION, log_level="ERROR")
    one_at_a_time = asyncio.Lock()

    @server.tool(annotations=_LOCAL_READ)
    def reelier_find(words: str = "") -> dict[str, Any]:
        """Find this project's skills, best match first, with their inputs, errors and open questions."""
        with _as_tool_errors():
            return _sendable({"skills": [skill_summary(f) for f in best_matches(confined.skills(project), words)]})

    @server.tool(annotations=_LOCAL_READ)
    def reelier_scan(from_shell: bool | None = None) -> dict[str, Any]:
        """List this project's transcripts that have calls to replay, newest first.

        `from_shell` counts curl and gh api commands as calls.
        """
        with _as_tool_errors():
            found = confined.sessions(replace(project, from_shell=from_shell))
            return _sendable({"sessions": [session_summary(session) for session in found if session.replayable]})

    @server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False))
    def reelier_compile(
        path: str, name: str, task: int | None = None, accept: bool = False, from_shell: bool | None = None
    ) -> dict[str, Any]:
        """Write a new skill from a transcript that reelier_scan lists. It never replaces one.

        `task` picks the calls after one prompt, from 1. `accept` takes each suggestion that has no rival.
        `from_shell` reads curl and gh api commands as the requests that they made.
        """
        with _as_tool_errors():
            reading = replace(project, from_shell=from_shell)
            file, compiled = confined.compile_skill(reading, path, name, task, accept=accept)
            return _sendable(compiled_summary(file, compiled.left_out, compiled.notes))

    @server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False))
    async def reelier_resolve(skill: str, question: int, answer: int) -> dict[str, Any]:
        """Take the answer that the user chose to one of a skill's open questions. Never choose for them.

        Both count from 1, in the lists as they were last given. The questions that are left come back, numbered anew.
        """
        with _as_tool_errors():
            async with one_at_a_time:
                review = Review(file := confined.skill(project, skill))
                await take_picks(review, [(question, answer)], lambda steps: runner.annotations(file, steps))
            return _sendable(skill_summary(review.file) | {"diff": text_changes(file.skill, review.skill)})

    @server.tool(annotations=ToolAnnotations(read_only_hint=not writes, destructive_hint=False, open_world_hint=True))
    async def reelier_replay(
        skill: str,
        variables: dict[str, Any] | None = None,
        only: int | None = None,
        up_to: int | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Replay a skill against live servers, and return its receipt and its outputs.

        Writes are skipped unless the user started this server with --allow-writes. Destructive steps never run.
        `up_to` stops after that step. `only` runs that step alone, with the values of an earlier run, and so never
        sends a write that uses them. Either makes the run partial. `dry_run` lists the calls and sends nothing.
        """
        with _as_tool_errors():
            file = confined.skill(project, skill)
            given = {name: as_text(value) for name, value in (variables or {}).items()}
            check_variables([file], list(given))
            options = Options(given, writes, only=only, up_to=up_to)
            if dry_run:
                dry = runner.dry_run(file, options)
                steps = [step._asdict() for step in dry.steps]
                return _sendable({"skill": file.name, "dryRun": True, "steps": steps, "needs": dry.needs})
            async with one_at_a_time:
                finished = await finish(runner.replay(file, options, unattended=True))
            return _sendable(_replayed(file, finished))

    @server.tool(annotations=_LOCAL_READ)
    def reelier_diff(skill: str) -> dict[str, Any]:
        """Compare a skill's latest run with its baseline: same or drifted, for each step, and why."""
        with _as_tool_errors():
            return _sendable(comparing.diff(confined.skill(project, skill)).to_json())

    return server


def _replayed(file: SkillFile, finished: Finished) -> dict[str, Any]:
    """The answer to a replay. What would flood an agent's context is left out, and `note` says so."""
    record, bodies = finished
    receipt = record.to_json()
    outputs = outputs_of(file.skill, bodies if record.passed else replace(bodies, steps={}))
    answer = {"receipt": receipt, "outputs": outputs, "questions": skill_summary(file)["questions"]}
    notes = [notice] if outputs and (notice := mask_notice(file.skill, bodies)) else []
    notes += [f"Warning: {text}." for text in missing_columns(file.skill, bodies)]
    if len(dump_json(outputs)) > MAX_OUTPUT:
        answer["outputs"] = None
        notes.append(f"The outputs are over {MAX_OUTPUT:,} characters. reelier run --output json prints them.")
    if len(dump_json([step.get("itemWrites") for step in receipt["steps"]])) > MAX_OUTPUT:
        for step, stored in zip(record.steps, receipt["steps"], strict=True):
            if stored.pop("itemWrites", None):
                notes.append(f"Step {step.n} has too many items to list: {step_remarks(step)[0]}.")
        notes.append("The run's record in .reelier/runs has each item.")
    return answer | ({"note": " ".join(notes)} if notes else {})


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except ReelierError as error:
        # An agent cannot pass the flags that these remedies name.
        if isinstance(error, MissingInput):
            error.remedy = "Give it in `variables`."
        elif isinstance(error, SkillExists):
            error.remedy = "Choose another name."
        raise ToolError(printable(Redactor().text(str(error)))) from None


def _sendable(answer: dict[str, Any]) -> dict[str, Any]:
    """Replace lone surrogates in an answer, since one would end the connection."""
    sendable: dict[str, Any] = map_strings(answer, lambda text: text.encode(errors="replace").decode())
    return sendable
