"""All that there is to see of a result, as the roots of a tree."""

from dataclasses import replace

from reelier_tui.base.values import MISSING, Json
from reelier_tui.compiler.update.result_tree import Node, result_tree
from reelier_tui.skill.result import Result, picture_type

KEPT = "as the agent kept it, which may not be all of it"


def roots_of(result: Result) -> list[Node]:
    """A root with no path is only for people to read, and one whose value is MISSING is a remark."""
    nodes = result_tree(result)
    if kind := picture_type(result.headers):
        nodes = [node for node in nodes if node.path != "body"]
    elif _only_wraps(result):
        nodes.sort(key=lambda node: node.path == "structured")
    ends = [node for node in nodes if node.path == "status" or node.path.startswith("header.")]
    data = [node for node in nodes if not any(node is end for end in ends)]
    if result.excerpt:
        data.append(Node(KEPT if result.body is None else "also sent", result.excerpt, ""))
    if kind and result.body:
        where = "" if result.media else " Only a live call has its bytes."
        data.append(Node(f"The body is an image, {kind}.{where}", MISSING, ""))
    if not data:
        data.append(Node("It is empty." if result.body == "" else "The result was not kept.", MISSING, ""))
    named = {node.path for node in ends}
    others = [
        Node(f"header.{name}", text, "") for name, text in result.headers.items() if f"header.{name}" not in named
    ]
    return [replace(node, slot=slot) for slot, node in enumerate((*data, *ends, *others))]


def root_of(value: Json) -> list[Node]:
    return [Node("value", value, "")]


def is_prose(root: Node) -> bool:
    """Whether a root reads better as wrapped text than as a tree."""
    return isinstance(root.value, str) and root.inner is MISSING


def _only_wraps(result: Result) -> bool:
    return isinstance(result.structured, dict) and list(result.structured.values()) == [result.body]
