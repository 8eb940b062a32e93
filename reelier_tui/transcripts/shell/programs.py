"""The table of programs whose requests are read."""

from reelier_tui.transcripts.shell import curl, gh_api
from reelier_tui.transcripts.shell.model import Program

PROGRAMS = (curl.PROGRAM, gh_api.PROGRAM)


def program_of(words: list[str]) -> Program | None:
    return next((program for program in PROGRAMS if tuple(words[: len(program.words)]) == program.words), None)
