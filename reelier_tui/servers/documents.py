"""Parses config files: TOML, JSON, and JSON with comments."""

import json
import re
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.base.values import Json

LIMIT = 256 << 20
_LENIENT_LIMIT = 256 << 10
"""The largest file given to the JSON5 parser, which is hundreds of times slower than the strict one."""


def read_document(path: Path) -> dict[str, Json]:
    return parse_document(read_text(path, limit=LIMIT), path)


def parse_document(text: str, path: Path) -> dict[str, Json]:
    text = text.lstrip("\ufeff")
    try:
        document = _toml(text, path) if path.suffix.lower() == ".toml" else _json(text, path)
    except RecursionError:
        raise ReelierError("this config is nested too deeply", path=path) from None
    if not isinstance(document, dict):
        raise ReelierError("this config is not a JSON object", path=path, remedy='Start it with {"mcpServers": {.')
    return document


def _toml(text: str, path: Path) -> Json:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ReelierError(f"this config is not valid TOML: {error}", path=path) from None


def _json(text: str, path: Path) -> Json:
    try:
        return json.loads(text)
    except ValueError as error:
        reason, line = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", None)
    if not re.sub(r"(?m)^[ \t]*//.*", "", text).strip():
        return {}
    if len(text) <= _LENIENT_LIMIT:
        import json5

        try:
            return json5.loads(text)
        except ValueError as error:
            # The strict parser stopped at the first comment; this one got as far as the real fault.
            if place := re.match(r"<string>:(\d+) (.*)", str(error)):
                line, reason = int(place[1]), place[2]
    raise ReelierError(f"this config is not valid JSON: {reason}", path=path, line=line)
