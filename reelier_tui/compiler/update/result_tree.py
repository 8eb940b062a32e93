"""Shows a result as a tree, and turns a node that a person picks into a bind, an assertion or an output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, dump_json, type_name
from reelier_tui.compiler.analysis.heuristics import STATE_WORDS, Words, is_distinctive, key_words
from reelier_tui.compiler.analysis.naming import Namer, names_for, snake
from reelier_tui.compiler.analysis.value_index import inner_json, views
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.regex_anchors import Text, anchor_for, literally, slashed
from reelier_tui.compiler.extractors.regex_choice import choices
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.edit import Draft, check_name
from reelier_tui.skill.model import Skill
from reelier_tui.skill.paths import path_text, quoted
from reelier_tui.skill.result import Result


@dataclass(frozen=True)
class Node:
    label: str
    value: Json
    path: str
    keys: tuple[str, ...] = ()
    """The keys on the way to it, which name its variable."""
    line: tuple[str, int] | None = None
    """For a line of a text: the whole text, and where the line starts."""

    @property
    def expandable(self) -> bool:
        if isinstance(self.value, str):
            return self.line is None and ("\n" in self.value.strip() or inner_json(self.value) is not MISSING)
        return isinstance(self.value, dict | list) and bool(self.value)

    def children(self) -> list["Node"]:
        value = self.value
        if isinstance(value, dict):
            return [
                Node(one_line(key), item, path_text(self.path, (key,)), (*self.keys, key))
                for key, item in value.items()
            ]
        if isinstance(value, list):
            return [Node(str(index), item, f"{self.path}.{index}", self.keys) for index, item in enumerate(value)]
        if not self.expandable:
            return []
        inner = inner_json(value)
        found = [] if inner is MISSING else [Node("as JSON", inner, f"{self.path}|json", self.keys)]
        lines = enumerate(re.finditer(r"(?m)^[^\r\n]*", value), 1)
        return found + [
            Node(f"line {n}", m[0], self.path, self.keys, (value, m.start())) for n, m in lines if m[0].strip()
        ]


def result_tree(result: Result) -> list[Node]:
    """A root node for each part of the result that is known exactly, the main one first."""
    nodes = [Node(root, value, root) for root, value, _ in views(result) if not root.startswith("header.")]
    if result.status is not None:
        nodes.append(Node("status", result.status, "status"))
    headers = [(name, value) for name, value in result.headers.items() if re.fullmatch(r"[\w-]+", name)]
    return nodes + [Node(f"header.{name}", value, f"header.{name}", (name,)) for name, value in headers]


def suggested_name(skill: Skill, node: Node) -> str:
    if node.line and (label := re.match(r"\W*([A-Za-z][\w ]{0,30}):", node.value)):
        return Namer(skill).claim([snake(label[1])])
    *owners, key = node.keys or ("status" if node.path == "status" else "result",)
    return Namer(skill).claim([snake(key)] if isinstance(node.value, list) else names_for(key, *reversed(owners)))


def columns(value: Json) -> list[str]:
    """The fields that an output of this value could show, in the order they first come."""
    rows = value[:200] if isinstance(value, list) else [value]
    keys = (key for row in rows if isinstance(row, dict) for key in row)
    return [key for key in dict.fromkeys(keys) if key and key == key.strip() and key.isprintable() and "," not in key]


def bind_node(skill: Skill, n: int, node: Node, name: str | None = None) -> Skill:
    draft = Draft(skill)
    _bind(draft, n, node, name)
    return draft.done()


def output_node(skill: Skill, n: int, node: Node, name: str | None = None, fields: Sequence[str] = ()) -> Skill:
    draft = Draft(skill)
    draft.add_output(_bind(draft, n, node, name), fields)
    return draft.done()


def assert_node(skill: Skill, n: int, node: Node) -> Skill:
    """The skill with an assertion on the node: on the value of a state or a flag, and on the type of anything else."""
    value = node.value
    stated = isinstance(value, str) and not STATE_WORDS.isdisjoint(key_words("".join(node.keys[-1:]))[-1:])
    if node.line:
        test = _line_test(value)
    elif isinstance(value, bool) or node.path == "status":
        test = f"== {dump_json(value)}"
    elif stated and len(value) <= 40 and MASK not in value:
        test = f"== {quoted(value)}"
    else:
        test = f"is {type_name(value)}"
    draft = Draft(skill)
    draft.add(n, "assert", f"{node.path} {test}")
    return draft.done()


def bound_as(skill: Skill, n: int, node: Node) -> str:
    """The name that the step binds this node to already, if any."""
    same = [_expression(node), *([f"all {node.path}[*]"] if isinstance(node.value, list) else [])]
    return next((bind.name for bind in skill.step(n).binds if bind.text.partition("=")[2].strip() in same), "")


def _expression(node: Node) -> str:
    return f"{node.path} match {_line_pattern(*node.line, node.value)}" if node.line else node.path


def _bind(draft: Draft, n: int, node: Node, name: str | None) -> str:
    skill = draft.skill
    if (same := bound_as(skill, n, node)) and name in (None, same):
        return same
    name = name or suggested_name(skill, node)
    # Binding a name that later steps read as an input is how they come to use this result.
    check_name(name, skill.names - {free for free, given in skill.inputs.items() if given.entry is None})
    draft.add(n, "bind", f"{name} = {_expression(node)}")
    return name


def _line_pattern(whole: str, start: int, line: str) -> str:
    """A pattern for the main value of a line: the one after its label, else its first id, else the whole line."""
    ids = (
        token
        for token in re.finditer(r"\w[\w./@-]*\w|\d", line)
        if re.search(r"\d", token[0]) and is_distinctive(token[0])
    )
    labelled = re.match(r"\W*[A-Za-z][\w ]{0,30}: +(\S.*?)\s*$", line)
    begin, end = labelled.span(1) if labelled else found.span() if (found := next(ids, None)) else (0, len(line))
    text, span, unsaid = Text(whole), (start + begin, start + end), Hints(Words(), Words())
    if (anchor := anchor_for(text, span)) and anchor.before and (ways := choices(text, anchor, span, unsaid)):
        return slashed(ways[0].expression)
    return rf"/^(?:.*\n){{{whole.count(chr(10), 0, start)}}}([^\r\n]*)/"


def _line_test(line: str) -> str:
    label = re.match(r"\W*[A-Za-z][A-Za-z ]{0,30}:", line)
    steady = (label[0] if label and re.search(r"\d", line) else line).strip().partition(MASK)[0][:120]
    if not steady:
        raise ReelierError("that line holds only a secret, so nothing can be asserted of it")
    if re.search(r"\d|\{\{|<<", steady) or not steady.isprintable():
        return "matches /" + r"\d+".join(map(literally, re.split(r"\d+", steady))) + "/"
    return f'contains "{steady}"'
