"""Builds a `Result` from what an agent stored. Each part of it is either exact or left unknown."""

from dataclasses import replace

from reelier_tui.base.values import Json, too_deep
from reelier_tui.skill.content import result_of
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.builder import cut_at_word
from reelier_tui.transcripts.recording import Outcome

CODE_MODE = (
    "Some MCP calls were made from code, and their results were not kept. To compile them, record the task through"
    " `reelier mcp --wrap`."
)

_EXCERPT = 2000
_TEXT = ("text", "input_text", "output_text", "Text", None)


def text_of(content: Json) -> str:
    """A message's or a result's text: a string, or the text blocks of a list joined by newlines."""
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join([block["text"] for block in content if "text" in block and block.get("type") in _TEXT])


def media_in(content: Json) -> str:
    """A note that lists the types of the non-text blocks, or an empty string."""
    blocks = content if isinstance(content, list) else []
    kinds = [block["type"] for block in blocks if block.get("type") not in (*_TEXT, "resource", "resource_link")]
    return f"Also returned: {', '.join(dict.fromkeys(kinds))}" if kinds else ""


def exact(body: str, structured: Json = None, media: str = "") -> Result:
    """A successful result whose text the agent kept whole."""
    if not isinstance(body, str):
        raise TypeError("a body is text")
    return Result(200, body, _bounded(structured), excerpt=media)


def from_blocks(content: Json, structured: Json = None) -> Result:
    """A successful result whose blocks the agent kept as the server sent them."""
    attached = result_of(200, content).attached if isinstance(content, list) else {}
    return replace(exact(text_of(content), structured, media_in(content)), **attached)


def inexact(kept: str, structured: Json = None, *, status: int | None = 200) -> Result:
    """A result whose text the agent cut, summarised or replaced. What remains is only an excerpt."""
    return Result(status, None, _bounded(structured), excerpt=cut_at_word(kept, _EXCERPT))


def failure(message: str) -> Result:
    """A failed result. Agents reword errors, so the message is an excerpt and not the body."""
    return inexact(message, status=None)


def outcome_of(result: Json) -> Outcome:
    return Outcome.FAILED if result.get("isError") or result.get("is_error") else Outcome.OK


def from_mcp(result: Json) -> tuple[Outcome, Result]:
    """Convert an MCP result that was stored as the server sent it."""
    content = result.get("content")
    body, structured = text_of(content), result.get("structuredContent", result.get("structured_content"))
    if outcome_of(result) is Outcome.FAILED:
        return Outcome.FAILED, Result(500, body, _bounded(structured))
    return Outcome.OK, from_blocks(content, structured)


def _bounded(structured: Json) -> Json:
    return None if structured is None or too_deep(structured) else structured
