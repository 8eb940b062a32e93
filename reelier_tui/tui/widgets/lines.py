"""Styled lines as plain data: cleaned, cut and wrapped here, and never parsed as markup."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from reelier_tui.base.text import printable

Span = tuple[str, str]
"""Text, and its roles, such as `bad bold`."""
Line = Sequence[str | Span]

_JSON = re.compile(
    r'("(?:[^"\\]|\\.)*")(\s*:)?|(?<![\w.-])(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null)(?=,?\s*$)'
)


def clean(text: str) -> str:
    return text if text.isprintable() else printable(text).replace("\t", "    ").replace("\n", "↵")


def spans(line: Line) -> list[Span]:
    return [(clean(part), "") if isinstance(part, str) else (clean(part[0]), part[1]) for part in line]


def plain(line: Line) -> str:
    return "".join(part if isinstance(part, str) else part[0] for part in line)


def cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def fit(line: Line, width: int, fill: str = "") -> list[Span]:
    """Make a line exactly `width` cells wide: cut it with an ellipsis, or pad it in the role `fill`."""
    short = [part[: width * 4] if isinstance(part, str) else (part[0][: width * 4], part[1]) for part in line]
    parts = spans(short)
    if (size := cells(plain(parts))) <= width:
        return [*parts, (" " * (width - size), fill)]
    kept: list[Span] = []
    room = width - 1
    for text, role in parts if width > 0 else ():
        if cells(text) > room:
            return [*kept, (set_cell_size(text, room) + "…", role)]
        kept.append((text, role))
        room -= cells(text)
    return kept


def spread(left: Line, right: Line, width: int) -> list[Span]:
    """Align two parts to the two edges. `left` is cut first, but keeps at least a third of the width."""
    size = min(cells(plain(spans(right))), width * 2 // 3)
    return [*fit(left, width - size - 1), (" ", ""), *fit(right, size)] if size else fit(left, width)


def middle(text: str, width: int) -> str:
    """Cut a text in the middle to fit a width, since names most often differ at an end."""
    if cells(text := clean(text)) <= width:
        return text
    tail = set_cell_size(text[::-1], (width - 1) // 2)[::-1]
    return set_cell_size(text, width - 1 - cells(tail)) + "…" + tail if width > 0 else ""


def distinct(names: Sequence[str], width: int) -> list[str]:
    """Cut names to fit a width. Those that would then look alike keep the word in which they differ."""
    shown = [middle(name, width) for name in names]
    alike: dict[str, list[int]] = {}
    for index, text in enumerate(shown):
        alike.setdefault(text, []).append(index)
    for group in alike.values():
        if len(own := {clean(names[index]) for index in group}) > 1 and width > 5:
            shared = next(at for at, letters in enumerate(zip_longest(*own)) if len(set(letters)) > 1)
            earliest, kept = max(1, shared - width // 4), width // 4
            start = max(earliest, *(min(own).rfind(gap, earliest, shared) + 1 for gap in "-_ ./"))
            rests, room = [clean(names[index])[start:] for index in group], width - kept - 1
            if len(set(cut := [plain(fit([rest], room)).rstrip() for rest in rests])) < len(own):
                cut = distinct(rests, room)
            for index, rest in zip(group, cut, strict=True):
                shown[index] = set_cell_size(clean(names[index]), kept) + "…" + rest
    return shown


def highlighted(line: list[Span], sought: str) -> list[Span]:
    """A line with each match of a search marked, in any case."""
    found = re.finditer(re.escape(sought), plain(line), re.IGNORECASE) if sought else ()
    if not (ranges := [match.span() for match in found]):
        return line
    parts, at = [], 0
    for text, role in line:
        own = [(max(0, start - at), end - at) for start, end in ranges if end > at and start < at + len(text)]
        parts += marked(text, own, role, f"{role.replace('dim', '')} on-warn-strong bold")
        at += len(text)
    return parts


def breaks(text: str, width: int, indent: int = 0) -> list[int]:
    """The offsets at which a cleaned text wraps, after a space where possible."""
    ends: list[int] = []
    start, room = 0, max(2, width)
    while True:
        end = start + room
        while (over := cells(text[start:end]) - room) > 0:
            end -= (over + 1) // 2
        if end >= len(text):
            return [*ends, len(text)]
        space = text.rfind(" ", start + room // 3, end)
        start, room = (space + 1 if space >= 0 else max(end, start + 1)), max(2, width - indent)
        ends.append(start)


def wrap(line: Line, width: int, indent: int = 0) -> list[list[Span]]:
    """Wrap a line to a width, indenting all lines but the first by `indent`."""
    parts = spans(line)
    lines: list[list[Span]] = []
    index, offset, start = 0, 0, 0
    for end in breaks(plain(parts), width, indent):
        lines.append([(" " * indent, "")] if lines and indent else [])
        while start < end:
            text, role = parts[index]
            piece = text[start - offset : end - offset]
            lines[-1].append((piece, role))
            start += len(piece)
            if start == offset + len(text):
                index, offset = index + 1, start
    return lines


def marked(text: str, ranges: Iterable[tuple[int, int]], role: str, mark: str) -> list[Span]:
    parts, at = [], 0
    for start, end in sorted(ranges):
        if start >= at:
            parts += [(text[at:start], role), (text[start:end], mark)]
            at = end
    return [*parts, (text[at:], role)]


def json_line(text: str) -> list[Span]:
    """A line of indented JSON in colour. Any other line stays plain."""
    if len(text) > 2000 or not re.match(r'\s*["\d\[\]{}tfn-]', text) or not text.startswith((" ", "{", "[", '"')):
        return [(text, "")]
    parts, at = [], 0
    for match in _JSON.finditer(text):
        role = "number" if match[3] else "key" if match[2] else "string"
        parts += [(text[at : match.start()], ""), (match[1] or match[3], role)]
        at = match.end(3 if match[3] else 1)
    return [*parts, (text[at:], "")]


def hanging(text: str, width: int) -> int:
    """The indent for the continuation lines of a wrapped line of code."""
    depth = len(text) - len(text.lstrip(" "))
    return min(depth + 2, width // 3) if depth or text.startswith(("✓ ", "✗ ", "+ ", "- ")) else 0
