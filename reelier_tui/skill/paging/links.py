"""The `Link` header of RFC 8288."""

import re

_PARAMETER = re.compile(r"""\s*;\s*([\w*.-]+)\s*(?:=\s*("(?:[^"\\]|\\.)*+"|[^;,]*+))?""")
_LINK = re.compile(rf"<([^<>]*+)>((?:{_PARAMETER.pattern})*+)")


def links(header: str) -> dict[str, str]:
    """The first target of each relation."""
    found: dict[str, str] = {}
    for link in _LINK.finditer(header):
        relations = next((value for name, value in _PARAMETER.findall(link[2]) if name.lower() == "rel"), "")
        for relation in relations.strip("\"' ").lower().split():
            found.setdefault(relation, link[1].strip())
    return found
