"""Takes what a command printed out of the words that each agent puts around it."""

import re
from typing import NamedTuple

from reelier_tui.base.values import parse_json
from reelier_tui.transcripts.recording import Outcome

_CUT = re.compile(
    r"(?i)\d+ (?:lines|char(?:acter)?s|tokens|bytes) (?:truncated|omitted)|\[\.\.\. omitted \d+|<persisted-output>"
    r"|output (?:was |is )?(?:truncated|too large)|truncated output|\[Showing (?:lines|last) |<(?:bash|shell)_metadata>"
)
_STILL_RUNNING = re.compile(
    r"(?i)\ACommand (?:running in|was manually|moved to|is still running|still running)"
    r"|\AChunk ID(?:.*\n){1,2}Process running"
    r"|<command (?:with \w+ \S+ is still running|started in)"
)
_NOTHING = re.compile(r"\((?:\S+ completed with no output|no output|no content|empty)\)", re.IGNORECASE)
_CODEX = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines):.*\n|Process .*\n)+Output:\n?"
)
_GEMINI = re.compile(
    r"(?s)(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): (.*?)"
    r"((?:\n(?:Stderr|Error|Exit Code|Signal|Background PIDs|Process Group PGID): [^\n]*)+)\s*"
)
_FOOTER = re.compile(
    r"\n?(?:<(?:exited|shellId: \S+ completed) with exit code (-?\d+)>|Shell cwd was reset to [^\n]*"
    r"|<system-reminder>(?:(?!<system-reminder>)[\s\S])*</system-reminder>)\s*\Z"
)


class Printed(NamedTuple):
    text: str
    whole: bool
    outcome: Outcome
    """What the agent's words say of how the command ended."""


def unwrap(output: str) -> Printed:
    text, code = re.sub(r"(?s)\A<untrusted_context>\n(.*)\n</untrusted_context>\Z", r"\1", output), "0"
    if text.startswith('{"output":') and isinstance(value := parse_json(text), dict) and "metadata" in value:
        text = str(value["output"])
    elif header := _CODEX.match(text):
        text = text[header.end() :]
    elif report := _GEMINI.fullmatch(text):
        text, code = report[1], "".join(re.findall(r"\nExit Code: (-?\d+)", report[2])[:1]) or "0"
    while footer := _FOOTER.search(text):
        text, code = text[: footer.start()], footer[1] or code
    outcome = Outcome.NO_RESULT if _STILL_RUNNING.search(output) else Outcome.OK if code == "0" else Outcome.FAILED
    return Printed("" if _NOTHING.fullmatch(text.strip()) else text, not _CUT.search(output), outcome)
