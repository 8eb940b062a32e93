"""Parses a script into its pipelines, with tree-sitter's grammar of Bash.

The tree is trusted for where commands and words lie. It nests lists, pipes and redirections otherwise than a shell
does, and cuts some words in two, so the commands are taken in the order of the text and words are joined where they
touch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_SEQUENCES = ("program", "list", "pipeline", "redirected_statement", "variable_assignments")
_OPERATORS = ("&&", "||", "|", "|&", "&", ";")
_ENCLOSURES = {
    "for_statement": "a loop",
    "c_style_for_statement": "a loop",
    "while_statement": "a loop",
    "if_statement": "a condition",
    "case_statement": "a condition",
    "negated_command": "a condition",
    "function_definition": "a function",
    "command_substitution": "a substitution",
    "process_substitution": "a substitution",
}


class Redirection(NamedTuple):
    operator: str
    """With its descriptor, as in `2>`. It is `<<` for a here-document that is expanded, and `<<'` for a quoted one."""
    target: str
    """The word as written, or a here-document's text."""


class Nested(NamedTuple):
    """A command inside a loop, a substitution or the like."""

    words: list[str]
    inside: str


@dataclass
class Statement:
    """One stage of a pipeline, as written. A loop or the like has no words."""

    words: list[str] = field(default_factory=list)
    assignments: list[str] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    nested: list[Nested] = field(default_factory=list)
    compound: bool = False
    sets: list[str] = field(default_factory=list)
    """The variables that a compound statement may set."""


@dataclass
class Pipeline:
    stages: list[Statement]
    before: str = ";"
    """The operator that leads to it: `;`, `&&` or `||`."""
    background: bool = False


def parse(script: str) -> list[Pipeline] | None:
    """The script's pipelines in order, or None if it is not Bash."""
    source = script.encode(errors="replace")
    root = Parser(_bash()).parse(source + b"\n").root_node
    if root.has_error or "\0" in script:
        return None
    reader = _Reader(source + b"\n")
    try:
        reader.take(root)
    except RecursionError:
        return None
    return reader.pipelines


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


class _Reader:
    def __init__(self, source: bytes) -> None:
        self.source, self.operator = source, ";"
        self.pipelines: list[Pipeline] = []

    def take(self, node: Node) -> None:
        if node.type in _SEQUENCES:
            for child in node.children:
                self.take(child)
        elif node.type == "&":
            self.pipelines[-1].background = True
        elif node.type in _OPERATORS:
            self.operator = node.type
        elif node.type.endswith("_redirect"):
            if not self.pipelines or self.operator != ";":
                self.add(Statement())
            self.redirect(node, self.pipelines[-1].stages[-1])
        elif node.type != "comment":
            self.statement(node)

    def add(self, statement: Statement) -> None:
        if self.operator in ("|", "|&"):
            self.pipelines[-1].stages.append(statement)
        else:
            self.pipelines.append(Pipeline([statement], self.operator))
        self.operator = ";"

    def statement(self, node: Node) -> None:
        self.add(statement := Statement(nested=list(self.nested(node))))
        if node.type == "variable_assignment":
            statement.assignments = [self.text(node)]
        elif node.type in ("command", "declaration_command", "unset_command"):
            words = self.words([child for child in node.children if not child.type.endswith("_redirect")])
            count = sum(child.type == "variable_assignment" for child in node.children) if node.type == "command" else 0
            statement.assignments, statement.words = words[:count], words[count:]
            for child in node.children:
                if child.type.endswith("_redirect"):
                    self.redirect(child, statement)
        else:
            statement.compound = True
            names = (inner for inner, _ in _descendants(node) if inner.type == "variable_name" and inner.parent)
            statement.sets = [self.text(name) for name in names if "expansion" not in (name.parent or name).type]

    def redirect(self, node: Node, statement: Statement) -> None:
        parts = [child for child in node.children if child.type != "file_descriptor"]
        # The grammar skips a lone `-` before a here-document or a descriptor, as in `--input - <<END`.
        gap = self.source[(node.prev_sibling or node).end_byte : node.start_byte]
        if b"-" in gap.split() or parts[0].text == b"-<<":
            statement.words.append("-")
        if node.type == "heredoc_redirect":
            self.here_document(parts, statement)
            return
        operator = self.source[node.start_byte : parts[0].end_byte].decode()
        target, *rest = self.words(parts[1:]) or [""]
        statement.redirections.append(Redirection(operator, target))
        statement.words += rest
        statement.nested += self.nested(node)

    def here_document(self, parts: list[Node], statement: Statement) -> None:
        opener, delimiter, *rest = parts
        # The grammar leaves the first line's indentation out of the body.
        body = next((part for part in rest if part.type == "heredoc_body"), rest[-1])
        line = [part for part in rest if part.end_byte <= body.start_byte and part.type != "heredoc_body"]
        start = self.source.index(b"\n", (line[-1] if line else delimiter).end_byte) + 1
        text = self.source[start : self.source.rfind(b"\n", 0, rest[-1].start_byte) + 1].decode()
        if opener.type == "<<-":
            text = "\n".join(row.lstrip("\t") for row in text.split("\n"))
        is_quoted = any(mark in self.text(delimiter) for mark in "'\"\\")
        statement.redirections.append(Redirection("<<'" if is_quoted else "<<", text))
        ends = (*_OPERATORS, "pipeline", "comment")
        count = next((n for n, part in enumerate(line) if part.type in ends or "redirect" in part.type), len(line))
        statement.words += self.words(line[:count])
        for part in line[count:]:
            self.take(part)

    def words(self, nodes: list[Node]) -> list[str]:
        spans: list[list[int]] = []
        for node in nodes:
            if spans and not self.source[spans[-1][1] : node.start_byte].replace(b"\\\n", b""):
                spans[-1][1] = node.end_byte
            elif node.type != "comment":
                spans.append([node.start_byte, node.end_byte])
        return [self.source[start:end].decode(errors="replace") for start, end in spans]

    def nested(self, node: Node) -> Iterator[Nested]:
        for inner, inside in _descendants(node):
            if inner.type == "command" and inner != node:
                words = self.words([child for child in inner.children if child.type != "variable_assignment"])
                yield Nested(words, inside or "a group of commands")

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


def _descendants(node: Node) -> Iterator[tuple[Node, str]]:
    """The node and all below it, each with a name for the outermost construct that holds it."""
    stack = [(node, "")]
    while stack:
        node, inside = stack.pop()
        yield node, inside
        stack += [(child, inside or _ENCLOSURES.get(node.type, "")) for child in reversed(node.children)]
