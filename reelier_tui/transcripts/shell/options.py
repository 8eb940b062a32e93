"""Splits a program's arguments into options and operands, as getopt does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from reelier_tui.transcripts.shell.words import Unknowable

Given = defaultdict[str, list[str]]
"""The values of each option."""


def by_name(options: Iterable[tuple[str, str]], *, operands: str) -> Given:
    """Group what `Options.read` gives. `operands` is the name to keep the operands under."""
    given: Given = defaultdict(list)
    for name, value in options:
        given[name or operands].append(value)
    return given


class Options:
    """A table of options, written as `s,silent` for a switch and `H,header=` for one that takes a value."""

    def __init__(self, table: str, *, equals: bool = True) -> None:
        """`equals` says whether the program takes `--name=value`."""
        self._equals = equals
        self._known: dict[str, tuple[str, bool]] = {}
        for row in table.split():
            names = row.removesuffix("=").split(",")
            for name in names:
                self._known[("-" if len(name) == 1 else "--") + name] = names[-1], row.endswith("=")

    def read(self, args: list[str]) -> Iterator[tuple[str, str]]:
        """Each option's long name with its value, in order. An operand has an empty name."""
        rest = args[::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                yield from (("", operand) for operand in reversed(rest))
                return
            if word == "-" or not word.startswith("-"):
                yield "", word
                continue
            if word.startswith("--"):
                flag, attached, value = word.partition("=") if self._equals else (word, "", "")
            else:
                flag, attached, value = word[:2], word[2:], word[2:]
            name, takes_value = self._known.get(flag, ("", False))
            if not name or (attached and not takes_value and flag.startswith("--")):
                # Only the name is shown, since a value may be a secret.
                raise Unknowable(f"its option {re.split(r'[^A-Za-z0-9.-]', flag)[0][:30]} is not one that is read")
            if attached and not takes_value:
                rest.append(f"-{value}")
            elif takes_value and not attached:
                if not rest:
                    raise Unknowable(f"its option {flag} has no value")
                value = rest.pop()
            yield name, value if takes_value else ""
