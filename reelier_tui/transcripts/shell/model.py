"""What a program's reader is given, and what it gives back. Every text here is an expanded word: see `words`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.transcripts.recording import Jq


class Command(NamedTuple):
    """One run of a program."""

    args: list[str]
    """The words after the program's name."""
    stdin: str | None = None
    """A here-document, or what `echo` piped in. None if the text does not give it."""
    environment: Mapping[str, str | None] = {}
    """The variables that the script set, with None for a value that the text does not give."""


@dataclass(frozen=True)
class Request:
    """An HTTP request, and what the program prints of the response."""

    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    body: Json = None
    """A string is sent as it is, and any other value as JSON."""
    prints_head: bool = False
    """Whether the status line and the headers come first."""
    prints_body: bool = True
    trailer: str = ""
    """What is printed last, in the form of curl's `--write-out`."""
    exact: bool = True
    """Whether the body is printed as it came. Otherwise it is kept only as an excerpt."""
    jq: Jq | None = None
    """The program's own jq filter."""
    password: str = ""
    """A password that the headers hold encoded, so that it can be masked elsewhere."""
    paginated: bool = False
    """Whether the program follows the Link header to the last page."""


class Program(NamedTuple):
    """A program that makes requests."""

    words: tuple[str, ...]
    """How its command starts."""
    read: Callable[[Command], list[Request]]
    """Its requests. Raises Unknowable."""
    complaint: str
    """A pattern for the line that it prints when a request fails."""
