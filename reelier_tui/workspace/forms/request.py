"""The form of an HTTP request."""

import re
from urllib.parse import quote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location
from reelier_tui.skill.urls import HTTP_TOOLS, fill_url, origin
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.holes import Holes

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
SCHEMA = {
    "type": "object",
    "properties": {
        "method": {"enum": [tool.removeprefix("http.").upper() for tool in HTTP_TOOLS]},
        "url": {"type": "string", "description": "With its http:// or https://"},
        "query": {**_TEXTS, "description": "Encoded, and added to the URL."},
        "headers": {**_TEXTS, "description": "Give a secret as {{env.NAME}}."},
        "body": {"description": "JSON is sent as JSON, and any other text as it is."},
    },
    "required": ["method", "url"],
    "additionalProperties": False,
}


class RequestDraft(Draft):
    """The form of a request. It gives an HTTP step's arguments: the query goes into the URL, the method into `tool`."""

    def __init__(
        self, tool: str = "http.get", args: dict[str, Json] | None = None, *, holes: Holes | None = None
    ) -> None:
        super().__init__(SCHEMA, {"method": tool.removeprefix("http.").upper(), **(args or {})}, holes=holes)
        method, self.cursor = self.root.children[:2]
        method.text.selected = True

    @property
    def tool(self) -> str:
        value = self.value()
        tool = f"http.{value.get('method')}".lower() if isinstance(value, dict) else ""
        return tool if tool in HTTP_TOOLS else HTTP_TOOLS[0]

    def arguments(self) -> dict[str, Json]:
        value = super().arguments()
        return {"url": self._url(value), **{key: value[key] for key in ("headers", "body") if key in value}}

    def check(self, value: Json, filled: Json) -> dict[Location, str]:
        found = super().check(value, filled)
        if value.get("method", MISSING) != filled.get("method", MISSING):
            found["method",] = "cannot be a hole"
        if not any(at[:1] == ("url",) for at in found) and (problem := self._url_problem(value["url"])):
            found["url",] = problem
        for name, text in filled["headers"].items() if isinstance(filled.get("headers"), dict) else ():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                found["headers", name] = "is not a header's name"
            elif isinstance(text, str) and re.search(r"[\0\r\n]", text):
                found["headers", name] = "must be one line"
        return found

    def _url_problem(self, url: str) -> str:
        try:
            filled = fill_url(self.holes.syntax.template(url), self.holes.checking) if self.holes else url
        except ReelierError as error:
            return error.message
        try:
            origin(filled)
        except ReelierError:
            return "must start with http:// or https:// and a host"
        return ""

    def _url(self, value: dict[str, Json]) -> str:
        url: str = value["url"]
        pairs = (f"{_quoted(name)}={self._encoded(text)}" for name, text in value.get("query", {}).items())
        if not (query := "&".join(pairs)):
            return url
        # A hole's path may hold a ? or a # of its own.
        bare = url
        for hole in self.holes.find(url) if self.holes else ():
            bare = bare[: hole.start] + "x" * len(hole.text) + bare[hole.end :]
        end = len(before := bare.partition("#")[0])
        joint = "" if before.endswith(("?", "&")) else "&" if "?" in before else "?"
        return url[:end] + joint + query + url[end:]

    def _encoded(self, text: str) -> str:
        """Percent-encode all but the holes, whose values are encoded when they are filled."""
        parts, at = [], 0
        for hole in self.holes.find(text) if self.holes else ():
            parts += [_quoted(text[at : hole.start]), hole.text if hole.name else _quoted(hole.literal)]
            at = hole.end
        return "".join(parts) + _quoted(text[at:])


def _quoted(text: str) -> str:
    return quote(text, safe="", errors="replace")
