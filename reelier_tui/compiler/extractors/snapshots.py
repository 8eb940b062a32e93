"""Reads the elements of a browser's accessibility snapshot, and writes patterns that find one by role and name."""

import re
from collections import Counter
from typing import NamedTuple

from reelier_tui.compiler.extractors.regex_anchors import literally

REFERENCE = re.compile(r"(?:[fs]\d+)?e\d+|\d+_\d+|ref_\d+")

_LABEL = r'(?P<role>[A-Za-z]+)(?: "(?P<name>(?:[^"\\]|\\.)*+)")?'
_LAYOUTS = (
    # Playwright: `- button "Export" [active] [ref=e27]`, in single quotes where YAML needs them.
    (
        re.compile(rf"(?P<indent> *)- (?:<changed> )?'?{_LABEL}(?: \[[^\]]*\])*? \[ref=(?P<ref>\w+)\]"),
        r"^ *- (?:<changed> )?'?%s(?: \[[^\]]*\])*? \[ref=(\w+)\]",
    ),
    # Chrome DevTools: `uid=1_5 button "Export" focusable`. It does not escape a quote in a name.
    (
        re.compile(r'(?P<indent> *)uid=(?P<ref>\w+) (?P<role>[A-Za-z]+)(?: "(?P<name>.*?)"(?= [a-z]|$))?'),
        r"^ *uid=(\w+) %s(?= [a-z]|$)",
    ),
    # `button "Export" [ref_12]`
    (re.compile(rf"(?P<indent> *)(?:- )?{_LABEL} \[(?P<ref>ref_\d+)\]"), r"^ *(?:- )?%s \[(ref_\d+)\]"),
)
_RECORDS = frozenset({"row", "listitem", "article", "cell", "gridcell"})
_MENUS = frozenset({"navigation", "banner", "contentinfo", "menu", "menubar", "tablist", "toolbar", "columnheader"})
_LONGEST_LINE = 2000


class PageElement(NamedTuple):
    role: str
    name: str
    """As the snapshot spells it, with its escapes."""
    in_record: bool
    """Whether it stands in a row of a table or a list that is no menu, where names are often data."""
    layout: str

    def pattern(self, name: str | None = None) -> str:
        """A pattern for the reference of each element of this role and name. `name` is a pattern in its place."""
        name = literally(self.name) if name is None else name
        return "/" + self.layout % (f'{self.role} "{name}"' if name else self.role) + "/m"


class Snapshot:
    """The elements that a result shows, by reference."""

    def __init__(self, text: str) -> None:
        self.elements: dict[str, PageElement] = {}
        above: list[tuple[int, bool, bool]] = []
        for line in text.split("\n") if "[ref" in text or "uid=" in text else ():
            for reader, layout in _LAYOUTS:
                if found := reader.match(line[:_LONGEST_LINE].rstrip()):
                    depth, role = len(found["indent"]), found["role"]
                    while above and above[-1][0] >= depth:
                        above.pop()
                    _, record, menu = above[-1] if above else (0, False, False)
                    record, menu = record or role in _RECORDS, menu or role in _MENUS
                    above.append((depth, record, menu))
                    self.elements[found["ref"]] = PageElement(role, found["name"] or "", record and not menu, layout)
                    break
        self._counts = Counter(element[:2] for element in self.elements.values())

    def count(self, element: PageElement) -> int:
        """How many elements have its role and name."""
        return self._counts[element[:2]]
