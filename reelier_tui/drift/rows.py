"""What the diff view draws: two results, or two shapes, as aligned rows."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import accumulate

from reelier_tui.base.contrast import shared_start
from reelier_tui.base.text import one_line, printable
from reelier_tui.base.values import MISSING, Json
from reelier_tui.drift.baseline import Baseline
from reelier_tui.drift.json_in_text import payload_in
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.layout import Page, Row, side_by_side
from reelier_tui.drift.nodes import Documents, Node, differs, lines_of
from reelier_tui.drift.shape import Shape, result_shape, walk_shape
from reelier_tui.drift.shape_paths import ENTRIES, INNER, ITEMS, field_key, is_covered, mirror_path
from reelier_tui.skill.model import Skill
from reelier_tui.skill.result import Result

__all__ = ["Row", "diff_rows", "marks", "shape_rows"]

Spans = list[tuple[int, int]]

_MOST_WORDS = 300


def diff_rows(
    before: Result | None, after: Result | None, *, drifted: Collection[str] = (), ignored: Collection[str] = ()
) -> list[Row]:
    """Two results as diff rows. A part (text or structured) that only one side stored is folded."""
    old, new = before or Result(), after or Result()
    body = Node(_body(old), _body(new), "json")
    structured = Node(_structured(old), _structured(new), "structured")
    rows = _status(old.status, new.status, drifted, ignored)
    attached = _attached(old, new, drifted, ignored)
    if _on_both_sides(body) and _is_copy(structured, body) and "structured" not in drifted:
        return rows + _part(body, {*drifted, *map(mirror_path, drifted)}, ignored) + attached
    parts = [part for part in (body, structured) if part.left is not MISSING or part.right is not MISSING]
    shown = [part for part in parts if _on_both_sides(part) or part.path in drifted] or parts[:1]
    for part in parts:
        name = "text" if part is body else "structured content"
        if any(part is one for one in shown):
            rows += [Row(f"── {name}", f"── {name}", RowKind.SAME, part.path)] if len(shown) > 1 else []
            rows += _part(part, drifted, ignored)
        elif not _is_copy(structured, body):
            rows.append(_folded_part(part, name))
    rows += attached
    notes = [one_line(side.excerpt) if side.body is None and side.excerpt else None for side in (old, new)]
    return [Row(notes[0], notes[1], RowKind.SAME, "body", "not kept whole"), *rows] if any(notes) else rows


def shape_rows(
    baseline: Baseline, skill: Skill, n: int, after: Result | None, *, drifted: Collection[str] = ()
) -> list[Row]:
    """The baseline's shape beside a result's, for when the data behind the baseline is not at hand."""
    expected = baseline.expected(skill).get(n)
    old = dict(walk_shape(expected.shape)) if expected else {}
    new = dict(walk_shape(result_shape([after]))) if after else {}
    ignored = expected.ignored if expected else frozenset()
    rows = _status(expected.status if expected else None, after.status if after else None, drifted, ignored)
    for at in sorted(old.keys() | new.keys()):
        path = "".join(at)
        left, right = _shape_line(at, old.get(at)), _shape_line(at, new.get(at))
        kind = RowKind.SAME if left == right else _kind(path, drifted, ignored)
        note = {RowKind.DRIFT: "type" if right else "gone", RowKind.IGNORED: "ignored"}.get(kind, "")
        rows.append(Row(left, right, kind, path, note))
    return rows


def marks(left: str, right: str) -> tuple[Spans, Spans]:
    """The character spans of the words that differ between two lines, for each side."""
    old, new = (re.findall(r"\w+|\s+|.", text, re.DOTALL) for text in (left, right))
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    changed = [(0, len(middles[0]), 0, len(middles[1]))]
    if max(map(len, middles)) <= _MOST_WORDS:
        codes = SequenceMatcher(None, *middles, autojunk=False).get_opcodes()
        changed = [code[1:] for code in codes if code[0] != "equal"]
    return (
        _spans(left, old, [(head + start, head + end) for start, end, _, _ in changed]),
        _spans(right, new, [(head + start, head + end) for _, _, start, end in changed]),
    )


def _spans(text: str, words: list[str], ranges: Spans) -> Spans:
    offsets = list(accumulate(map(len, words), initial=0))
    spans: Spans = []
    for start, end in ((offsets[first], offsets[last]) for first, last in ranges if first < last):
        # A space that two changed phrases happen to share would only chop the mark up.
        if spans and not text[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _attached(old: Result, new: Result, drifted: Collection[str], ignored: Collection[str]) -> list[Row]:
    rows = []
    for name in {**old.attached, **new.attached}:
        part = Node(old.attached.get(name, MISSING), new.attached.get(name, MISSING), name)
        rows += [Row(f"── {name}", f"── {name}", RowKind.SAME, name), *_part(part, drifted, ignored)]
    return rows


def _body(result: Result) -> Json:
    if result.body is None:
        return MISSING
    found = result.documents
    return result.body if not found else found[0] if len(found) == 1 else Documents(found)


def _structured(result: Result) -> Json:
    return MISSING if result.structured is None else result.structured


def _on_both_sides(part: Node) -> bool:
    return part.left is not MISSING and part.right is not MISSING


def _is_copy(structured: Node, body: Node) -> bool:
    """Whether, on each side that has both, the structured content and the text say the same."""
    sides = zip(structured[:2], body[:2], strict=True)
    both = [(one, other) for one, other in sides if one is not MISSING and other is not MISSING]
    return bool(both) and not any(differs(one, other) for one, other in both)


def _part(node: Node, drifted: Collection[str], ignored: Collection[str]) -> list[Row]:
    page = Page(drifted, ignored)
    texts = [isinstance(side, str) for side in node[:2] if side is not MISSING]
    if all(texts):
        _draw_text(page, node._replace(path="body"))
    elif any(texts):
        lefts, rights = (_part(side, (), ()) for side in node.sides())
        kind = _kind(node.path, drifted, ignored)
        return side_by_side(lefts, rights, kind, node.path, "not JSON" if kind == RowKind.DRIFT else "")
    elif any(isinstance(side, Documents) for side in node[:2]):
        left, right = (Documents([side]) if isinstance(side, dict) else side for side in node[:2])
        page.draw(Node(left, right, node.path))
    else:
        page.draw(node)
    return page.rows


def _draw_text(page: Page, node: Node) -> None:
    payloads = [payload_in(side) for side in node[:2]] if _on_both_sides(node) else [MISSING]
    if any(payload is MISSING for payload in payloads):
        page.draw_children(node, lines_of(node, quoted=False))
        return
    for at in (0, 1):
        left, right = (_prose(side, payload)[at] or MISSING for side, payload in zip(node[:2], payloads, strict=True))
        prose = Node(left, right, node.path)
        page.draw_children(prose, lines_of(prose, quoted=False))
        if at == 0:
            page.draw(Node(payloads[0], payloads[1], node.path + INNER))


def _prose(text: str, payload: Json) -> tuple[str, str]:
    """The text before and after the JSON payload."""
    opening = re.search(r'\{\s*"' if isinstance(payload, dict) else r'\[\s*[{\["]', text)
    end = text.rfind("}" if isinstance(payload, dict) else "]") + 1
    return text[: opening.start() if opening else 0].rstrip(), text[end:].strip()


def _folded_part(part: Node, name: str) -> Row:
    left, right = (None if side is MISSING else f"⋯ {name}" for side in part[:2])
    return Row(left, right, RowKind.FOLD, part.path, "on this side only", lambda: _part(part, (), ()))


def _status(old: int | None, new: int | None, drifted: Collection[str], ignored: Collection[str]) -> list[Row]:
    if old is None or new is None or old == new:
        return []
    return [Row(f"status {old}", f"status {new}", _kind("status", drifted, ignored), "status")]


def _kind(path: str, drifted: Collection[str], ignored: Collection[str]) -> RowKind:
    return RowKind.IGNORED if is_covered(path, ignored) else RowKind.DRIFT if path in drifted else RowKind.DATA


def _shape_line(at: tuple[str, ...], shape: Shape | None) -> str | None:
    if shape is None:
        return None
    words = {ITEMS: "each item", ENTRIES: "each value", INNER: "as JSON"}
    name = at[0] if len(at) == 1 else words.get(at[-1]) or printable(" ".join(field_key(at[-1]).split()))
    return f"{'  ' * (len(at) - 1)}{name}: {shape.label}"
