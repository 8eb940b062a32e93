"""Shows a result as a tree, and turns a node that a person picks into a bind, an assertion or an output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, pairwise

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, parse_json, type_name
from reelier_tui.compiler.analysis.heuristics import STATE_WORDS, Words, is_distinctive, key_words
from reelier_tui.compiler.analysis.naming import Namer, names_for, snake
from reelier_tui.compiler.analysis.value_index import inner_json, views
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.regex_anchors import Text, anchor_for, literally, slashed
from reelier_tui.compiler.extractors.regex_choice import choices
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.edit import Draft, check_name
from reelier_tui.skill.model import Skill
from reelier_tui.skill.paths import literal_text, path_text
from reelier_tui.skill.result import Result

_LINE = re.compile(r"(?m)^[^\S\r\n]*+\S[^\r\n]*+")
_NAMING = ("key", "name", "slug", "login", "number", "id", "uuid", "sha", "email", "path", "title", "url")
"""The fields that tell an item of a list from the others, the most readable first."""
_CODE = re.compile(r"(?!\d{4}-\d\d|[\d.,:+-]+\Z)[\w.:/@+-]{1,80}")
"""A single word that is no date and no number, since those change."""


@dataclass(frozen=True)
class Node:
    """A value in a result. Its children are made one at a time, so a long list costs nothing."""

    label: str
    value: Json
    path: str
    keys: tuple[str, ...] = ()
    """The keys on the way to it, which name its variable."""
    line: tuple[str, int] | None = None
    """For a line of a text: the whole text, and where the line starts."""
    parent: "Node | None" = field(default=None, compare=False, repr=False)
    slot: int = 0
    """Which of its parent's children it is."""

    @cached_property
    def inner(self) -> Json:
        """The JSON that its text holds, or MISSING."""
        return inner_json(self.value) if isinstance(self.value, str) and self.line is None else MISSING

    @cached_property
    def lines(self) -> list[re.Match[str]]:
        """The lines of its text that are not blank. A single line has none, nor has a text that is only JSON."""
        text = self.value
        if not isinstance(text, str) or self.line:
            return []
        if self.inner is MISSING:
            return list(_LINE.finditer(text)) if "\n" in text.strip() else []
        return [] if text.lstrip()[0] in "[{" and parse_json(text) is not MISSING else list(_LINE.finditer(text))

    @cached_property
    def fields(self) -> list[str]:
        return list(self.value)

    @cached_property
    def line_numbers(self) -> list[int]:
        starts = [0, *(line.start() for line in self.lines)]
        return list(accumulate((self.value.count("\n", *gap) for gap in pairwise(starts)), initial=1))[1:]

    @property
    def count(self) -> int:
        """How many children it has."""
        return len(self.value) if isinstance(self.value, dict | list) else len(self.lines) + (self.inner is not MISSING)

    @property
    def lineage(self) -> list["Node"]:
        """The nodes from its root down to itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    def child(self, slot: int) -> "Node":
        value, made = self.value, partial(Node, parent=self, slot=slot)
        if isinstance(value, dict):
            key = self.fields[slot]
            return made(one_line(key) or '""', value[key], path_text(self.path, (key,)), (*self.keys, key))
        if isinstance(value, list):
            return made(str(slot), value[slot], f"{self.path}.{slot}", self.keys)
        if (index := slot - (self.inner is not MISSING)) < 0:
            return made("as JSON", self.inner, f"{self.path}|json", self.keys)
        line = self.lines[index]
        return made(f"line {self.line_numbers[index]}", line[0], self.path, self.keys, (value, line.start()))

    def children(self) -> list["Node"]:
        return [self.child(slot) for slot in range(self.count)]


def result_tree(result: Result) -> list[Node]:
    """A root node for each part of the result that is known exactly, the main one first."""
    nodes = [Node(root, value, root) for root, value in views(result) if not root.startswith("header.")]
    if result.status is not None:
        nodes.append(Node("status", result.status, "status"))
    headers = [(name, value) for name, value in result.headers.items() if re.fullmatch(r"[\w-]+", name)]
    return nodes + [Node(f"header.{name}", value, f"header.{name}", (name,)) for name, value in headers]


def naming_field(item: Node, below: Node) -> str | None:
    """A field whose value no other item of the list has. It is not the one that leads to `below`, if another serves."""
    if not (item.parent and isinstance(item.parent.value, list) and isinstance(item.value, dict)):
        return None
    picked = below.keys[len(item.keys) :][:1]
    ranked = [
        (_NAMING.index(words[-1]), key) for key in item.value if (words := key_words(key)) and words[-1] in _NAMING
    ]
    for _, key in sorted(
        ranked, key=lambda pair: (_NAMING[pair[0]] == "url", (pair[1],) == picked, pair[1] not in _NAMING, pair[0])
    ):
        own = item.value[key]
        fits = type(own) is int or (isinstance(own, str) and 0 < len(own) <= 80 and MASK not in own)
        if fits and [row.get(key) for row in item.parent.value if isinstance(row, dict)].count(own) == 1:
            return str(key)
    return next((key for key in item.value if (key,) != picked and _is_a_code(key, item.parent.value)), None)


def _is_a_code(key: str, rows: list[Json]) -> bool:
    """Whether a field, whatever it is called, holds a word of its own for each item, as `sku` or `host` may."""
    values = [row.get(key) if isinstance(row, dict) else None for row in rows]
    are_words = all(isinstance(value, str) and _CODE.fullmatch(value) for value in values)
    return are_words and STATE_WORDS.isdisjoint(key_words(key)) and 1 < len(set(values)) == len(values)


def by_name(node: Node) -> Node:
    """The node with a path that finds each item on its way by a naming field, and so survives a new order."""
    root, *rest = node.lineage
    path = root.path
    for one in rest:
        assert one.parent
        if key := naming_field(one, node):
            path += f"[?{path_text('@', (key,))} == {literal_text(one.value[key])}]"
        else:
            path += one.path.removeprefix(one.parent.path)
    return replace(node, path=path)


def in_every_item(node: Node) -> Node:
    """The node with a path to the same place in every item of the lists on its way."""
    path = node.lineage[0].path
    for above, one in pairwise(node.lineage):
        path += "[*]" if isinstance(above.value, list) else one.path.removeprefix(above.path)
    return replace(node, path=path)


def counterpart(node: Node, other: Result) -> Json:
    """What another result has in a node's place, or MISSING. An item is found by its naming field, if it has one."""
    root, *rest = node.lineage
    value: Json = next((one.value for one in result_tree(other) if one.path == root.path), MISSING)
    for one in rest:
        assert one.parent
        if one.line or value is MISSING or type_name(value) != type_name(one.parent.value):
            return MISSING
        if isinstance(value, str):
            value = inner_json(value)
        elif isinstance(value, dict):
            value = value.get(one.keys[-1], MISSING)
        elif key := naming_field(one, node):
            value = next((row for row in value if isinstance(row, dict) and row.get(key) == one.value[key]), MISSING)
        else:
            value = value[one.slot] if one.slot < len(value) else MISSING
    return value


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


def nested_columns(value: Json) -> list[str]:
    """The fields one level further in, such as `assignee.login` and `labels[*].name`."""
    rows = [row for row in (value[:200] if isinstance(value, list) else [value]) if isinstance(row, dict)]
    inner = (
        f"{key}{'[*]' if isinstance(part, list) else ''}.{name}"
        for row in rows
        for key, part in row.items()
        if key.isidentifier() and isinstance(part, dict | list)
        for name in columns(part)
        if name.isidentifier()
    )
    return list(dict.fromkeys(inner))


def bind_node(skill: Skill, n: int, node: Node, name: str | None = None) -> Skill:
    draft = Draft(skill)
    _bind(draft, n, node, name)
    return draft.done()


def output_node(skill: Skill, n: int, node: Node, name: str | None = None, fields: Sequence[str] = ()) -> Skill:
    draft = Draft(skill)
    looped = {bind.name for step in skill.steps if step.each for bind in step.binds}
    # Only format 2 gives a loop as one table. It would change the shape of the loops that are outputs already.
    if skill.step(n).each and skill.format == 1 and looped.isdisjoint(one.source.name for one in skill.outputs):
        draft.upgrade()
    draft.add_output(_bind(draft, n, node, name), fields)
    return draft.done()


def assert_node(skill: Skill, n: int, node: Node) -> Skill:
    draft = Draft(skill)
    draft.add(n, "assert", default_check(node))
    return draft.done()


def default_check(node: Node) -> str:
    """An assertion on the value of a state or a flag, and on the type of anything else."""
    value = node.value
    stated = isinstance(value, str) and not STATE_WORDS.isdisjoint(key_words("".join(node.keys[-1:]))[-1:])
    if node.line:
        return f"{node.path} {_line_test(value)}"
    is_state = isinstance(value, bool) or node.path == "status" or (stated and len(value) <= 40)
    return (is_state and value_check(node)) or kind_check(node)


def kind_check(node: Node) -> str:
    return f"{node.path} is {type_name(node.value)}"


def value_check(node: Node) -> str:
    """An assertion that a scalar keeps its value. Empty for any other node, and for a long or a masked text."""
    value = node.value
    if node.line or isinstance(value, dict | list) or (isinstance(value, str) and (len(value) > 200 or MASK in value)):
        return ""
    return f"{node.path} == {literal_text(value)}"


def bound_as(skill: Skill, n: int, node: Node) -> str:
    """The name that the step binds this node to already, if any."""
    same = [_expression(node), *([f"all {node.path}[*]"] if isinstance(node.value, list) else [])]
    return next((bind.name for bind in skill.step(n).binds if bind.expression in same), "")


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
