"""A transcript file as a stream of records, whether it holds JSON lines or one JSON document."""

import io
import json
import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reelier_tui.base.errors import ReelierError, UnreadableFile
from reelier_tui.base.files import read_text
from reelier_tui.base.numbers import read_finite
from reelier_tui.base.values import DECODER, MAX_DEPTH, Json, decode_at

LINE_LIMIT = 64 << 20
DOCUMENT_LIMIT = 256 << 20
SIDE_FILE_LIMIT = 64 << 20

OVERSIZED = object()
"""Yielded in place of a line that is longer than `LINE_LIMIT`."""

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError, OverflowError)
"""The exceptions that a record of the wrong shape raises in a reader. Only that record is then skipped."""

Record = dict[str, Json]

_BUFFER = 1 << 20
"""The size of a read. It is large because a thread that releases the GIL for many short reads starves the others."""
_ZSTD = b"\x28\xb5\x2f\xfd"
# The hook is Python code, so other threads get their turn in the middle of a large document.
_DOCUMENT = json.JSONDecoder(parse_constant=read_finite, parse_float=read_finite, object_hook=lambda found: found)


class LineFilter(NamedTuple):
    """Picks the lines that a scan can skip unparsed. It only excludes, so an unknown layout is read in full."""

    pattern: re.Pattern[bytes]
    """Matches the start of a line that may be skipped.

    If group 1 matched last, the line is a result, and is kept only while a call waits for it. If group 2 did, the line
    is kept only if it contains one of `marks`. If group 3 did, it is kept for either reason.
    """
    marks: tuple[bytes, ...] = ()


class Source(NamedTuple):
    path: Path
    is_database: bool = False
    session: str = ""
    """The id of the session to read, if the file is a database."""
    document: tuple[Json, ...] | None = None
    """The records of a file that is not laid out as lines."""

    def records(
        self, line_filter: LineFilter | None = None, waiting: Collection[str] = (), buffer: int = _BUFFER
    ) -> Iterator[Json]:
        """Each record, or None for a line that cannot be read. `waiting` is the caller's live set of call ids."""
        if self.document is not None:
            yield from self.document
            return
        ruled_out, marks = (line_filter.pattern.match, line_filter.marks) if line_filter else (None, ())
        with opened(self.path, buffer) as file:
            # Not `splitlines`, which also splits at characters that agents write raw inside strings.
            for line in iter(partial(file.readline, LINE_LIMIT), b""):
                if line[-2:] == b"}\n" or line.endswith(b"}\r\n"):
                    # This runs for every line of every transcript, hence no calls. `rfind` is twice as fast as `find`.
                    if ruled_out is None or (found := ruled_out(line)) is None:
                        yield parse_line(line)
                    elif (group := found.lastindex) is None:
                        continue
                    elif waiting and group != 2 and _may_answer(line, waiting):
                        yield parse_line(line)
                    elif group != 1:
                        for mark in marks:
                            if line.rfind(mark) >= 0:
                                yield parse_line(line)
                                break
                elif len(line) == LINE_LIMIT and not line.endswith(b"\n"):
                    while (rest := file.readline(_BUFFER)) and not rest.endswith(b"\n"):
                        pass
                    yield OVERSIZED
                elif line.removeprefix(BOM_UTF8).strip():
                    yield parse_line(line)


def _may_answer(line: bytes, waiting: Collection[str]) -> bool:
    for key in waiting:
        if len(waiting) > 16 or not key.isascii() or not key.isprintable() or line.find(key.encode()) >= 0:
            return True
    return False


@contextmanager
def opened(path: Path, buffer: int = 4096) -> Iterator[BinaryIO]:
    try:
        if "\0" in str(path) or not stat.S_ISREG(path.stat().st_mode):
            raise ReelierError("this is not a file", path=path, remedy="`reelier scan` lists the transcripts.")
        with io.BufferedReader(io.FileIO(path), buffer) as file:
            compressed = file.raw.read(4) == _ZSTD
            file.raw.seek(0)
            if not compressed:
                yield file
                return
            import zstandard

            try:
                yield io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
            except zstandard.ZstdError as error:
                raise ReelierError(f"the compressed file is damaged: {error}", path=path) from None
    except OSError as error:
        raise UnreadableFile(f"cannot read the file: {error.strerror}", path=path) from None


def parse_line(line: bytes | str) -> Json:
    try:
        text = (line if isinstance(line, str) else line.decode()).lstrip("\ufeff \t")
        record, end = decode_at(text, 0, DECODER if len(text) < _BUFFER else _DOCUMENT)
    except (ValueError, RecursionError):
        return None
    return None if text[end:].strip() else record


def read_document(path: Path) -> tuple[Json, ...]:
    """The records of a file that holds one JSON value, several in a row, or a list of them."""
    text = read_text(path, limit=DOCUMENT_LIMIT)
    records: list[Json] = []
    content, end = re.compile(r"[^\s\ufeff]"), 0
    try:
        while start := content.search(text, end):
            value, end = decode_at(text, start.start(), _DOCUMENT)
            records += value if isinstance(value, list) else [value]
    except RecursionError:
        raise ReelierError(f"the file is nested more than {MAX_DEPTH} levels deep", path=path) from None
    except ValueError as error:
        reason, line = getattr(error, "msg", str(error)), getattr(error, "lineno", None)
        raise ReelierError(f"the file is not valid JSON: {reason}", path=path, line=line) from None
    return tuple(records)


def path_parts(path: str) -> list[str]:
    """Split a path at both kinds of slash, since the transcript may come from another system."""
    return re.split(r"[\\/]", path)


def side_file(folder: Path, *parts: str) -> str | None:
    """Read a file that an agent stored beside a transcript. None if it is unreadable or outside `folder`."""
    try:
        path = Path(os.path.realpath(folder.joinpath(*parts)))
        return read_text(path, limit=SIDE_FILE_LIMIT) if path.is_relative_to(os.path.realpath(folder)) else None
    except (ReelierError, ValueError):
        return None
