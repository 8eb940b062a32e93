"""Builds regular expressions that find a value in a text by its surroundings and its shape."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.values import brief

_FLAGS = re.ASCII | re.MULTILINE
_LINE = 400
"""How much of a line is looked at, on each side of a value."""
_WORD_START = r"(?<![\w.-])"
_PREFIX = r"[A-Za-z]{1,12}[-_](?=[A-Za-z]*\d)"
_SHAPES = (
    r"\d+",
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"[A-Z][A-Z0-9]*-\d+",
    r"\d{4}-\d\d-\d\d",
    r"[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+",
    r"\d+\.\d+",
)


class Anchor(NamedTuple):
    """A pattern that matches a value and all others of its kind: what precedes it, its shape, and what follows."""

    before: str
    shape: str
    after: str = ""
    label: str = ""
    """The words before the value that the pattern relies on, if any."""

    @property
    def source(self) -> str:
        return f"{self.before}({self.shape}){self.after}"


class Text:
    """A text and the matches of each anchor in it, found once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans: dict[str, list[tuple[int, int]]] = {}

    def spans(self, anchor: Anchor) -> list[tuple[int, int]]:
        if anchor.source not in self._spans:
            found = re.finditer(anchor.source, self.text, _FLAGS)
            self._spans[anchor.source] = [match.span(1) for match in found]
        return self._spans[anchor.source]

    def index(self, anchor: Anchor, span: tuple[int, int]) -> int | None:
        if anchor.source not in self._spans and not self._may_match(anchor, span):
            return None
        spans = self.spans(anchor)
        at = bisect_left(spans, span)
        return at if spans[at : at + 1] == [span] else None

    def _may_match(self, anchor: Anchor, span: tuple[int, int]) -> bool:
        """A look at the span's own line, which no anchor starts above. Most that are tried fail there."""
        start = span[0]
        first = start if anchor.before in ("", _WORD_START) else self.text.rfind("\n", 0, start) + 1
        if start - first > _LINE:
            return True
        pattern = re.compile(anchor.source, _FLAGS)
        return any(
            (found := pattern.match(self.text, at)) and found.span(1) == span for at in range(start, first - 1, -1)
        )

    def line(self, span: tuple[int, int]) -> tuple[str, str]:
        """What stands before and after a span on its line."""
        start, end = span
        before = self.text[max(0, start - _LINE) : start].rpartition("\n")[2]
        return before, self.text[end : end + _LINE].partition("\n")[0].rstrip("\r")


def literally(text: str) -> str:
    """The text as a pattern that matches it, fits on one line between slashes, and holds nothing like a hole."""
    escaped = re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", text).replace("<<", "<[<]").replace("\t", r"\t")
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" if ord(c) < 0x10000 else "." for c in escaped)


def slashed(source: str) -> str:
    """The pattern as a skill writes it: between slashes, with the `m` flag if it uses `^` or `$`."""
    return f"/{source}/" + ("m" if re.search(r"(?<![\[\\])\^|(?<!\\)\$", source) else "")


def anchor_for(text: Text, span: tuple[int, int]) -> Anchor | None:
    """The steadiest anchor that matches the span, if there is one."""
    value = text.text[span[0] : span[1]]
    before, after = text.line(span)
    if "\n" in value:
        return None
    for lead, label in _leads(before, after):
        for shape, tail in _shapes(
            value, after, "" if label else _kind_prefix(text, lead, value), labelled=bool(label)
        ):
            anchor = Anchor(lead, shape, tail, label)
            if "redacted" not in lead and (index := text.index(anchor, span)) is not None:
                return _past_heading(text, anchor, value) if index else anchor
    return None


def described(text: Text, anchor: Anchor, span: tuple[int, int]) -> str:
    """The anchor in words: `value after "Commit:"`, or in a table `value under "ID"`."""
    if anchor.label:
        return f"value after {brief(anchor.label.replace(chr(34), ''), 30)}"
    heading = column_heading(text, span)
    return f"value under {brief(heading, 30)}" if heading else "value at the same place in the text"


def column_heading(text: Text, span: tuple[int, int]) -> str:
    """The name of the column that holds the span, where the text is a table."""
    before, after = text.line(span)
    top = text.text[max(0, span[0] - 20_000) : span[0]].rpartition("\n\n")[2].lstrip("\n").partition("\n")[0].rstrip()
    for separator in (r"\|", "\t", ",", " {2,}"):
        names, index = re.split(separator, top), len(re.findall(separator, before))
        if len(names) > 1 and index < len(names) <= len(re.split(separator, f"{before}x{after}")):
            name = names[index].strip()
            return name if re.fullmatch(r"[A-Za-z][A-Za-z_ ]{0,29}", name) and not re.search(r"\d", top) else ""
    return ""


def _leads(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Patterns for the text before the value, each with its label, the steadiest first."""
    if label := re.search(
        r"""(?:^\W*([A-Za-z]+ ))?(?<![\w-])([A-Za-z_][A-Za-z_-]*)(["'*]*[:=]\**)( *)(["'`#<\[]?)\Z""", before
    ):
        words = (label[1] or "") + label[2]
        lead = literally(words + label[3]) + (" +" if len(label[4]) > 1 else label[4]) + literally(label[5])
        yield rf"\b{lead}", words + label[3]
    if not re.search(r"\w", before):
        yield "^" + re.sub(" +", " *", literally(before)), ""
    elif numbered := re.fullmatch(r"\s*\d+([.)] +\W*)", before):
        yield r"^ *\d+" + literally(numbered[1]), ""
    for separator in ("|", "\t", ",", ";"):
        if before.rstrip(" ").endswith(separator) and (separator in "|\t" or not before.endswith(" ")):
            bar = literally(separator)
            yield rf"^(?:[^{bar}\n]*{bar}){{{before.count(separator)}}} *", ""
    if before.endswith("  ") and before.strip():
        columns = len(re.split(" {2,}", before.strip()))
        yield rf"^ *(?:\S+(?: \S+)* {{2,}}){{{columns}}}", ""
    if segment := re.search(r"/[A-Za-z_-]+/\Z", before):
        yield literally(segment[0]), segment[0]
    if marker := re.fullmatch(r"\s*(\[[A-Z]+\] )", before):
        yield literally(marker[1]), marker[1].strip()
    if sign := re.search(r"""[#(\[<@"'`/]+\Z""", before):
        yield literally(sign[0]), sign[0]
    if word := re.search(r"(?:^\W*([A-Za-z]+ )|(?<![\w-])([a-z]+ |ID ))\Z", before):
        yield r"\b" + (word[1] or word[2]), (word[1] or word[2]).strip()
    yield _WORD_START, ""
    yield "", ""


def _kind_prefix(text: Text, lead: str, value: str) -> str:
    """The id's prefix if it marks a type, as `cus_` does. `web-` does not, in a column that has `api-` too."""
    if not (own := re.fullmatch(f"({_PREFIX})[A-Za-z0-9]+", value)):
        return ""
    column = text.spans(Anchor(lead, _PREFIX)) if lead.startswith("^") else []
    return own[1] if all(text.text[start:end] == own[1] for start, end in column[:50]) else ""


def _shapes(value: str, after: str, prefix: str, *, labelled: bool) -> Iterator[tuple[str, str]]:
    """Patterns for the value and for what follows it.

    They are wide enough for another day's value: a hash may then be all digits, and a name may have a space.
    """
    if re.fullmatch(r"[0-9a-f]{7,}", value) and (not value.isdigit() or len(value) == 7):
        abbreviated = re.match(r"[0-9a-f]{20}", after)
        yield (f"[0-9a-f]{{{len(value)}}}", "") if abbreviated else ("[0-9a-f]{7,}", r"\b")
    for shape in _SHAPES:
        if re.fullmatch(shape, value, re.ASCII):
            yield shape, "" if "-" in shape else r"\b"
    if prefix:
        yield rf"{prefix}\w+", ""
    stop = after.lstrip(" ")[:1]
    if not stop:
        yield (
            (r"\/[^\r\n]*" if value.startswith("/") else r"[^\r\n]*\S" if " " in value or labelled else r"\S+"),
            ("" if labelled or value.startswith("/") else r"(?= *\r?$)"),
        )
    if re.fullmatch(r"\w[\w-]*", value, re.ASCII) and not re.match(r"\.\w", after):
        yield r"\w(?:[\w.-]*\w)?", ""
    yield r"\w+", ""
    yield r"""[^\s"'`<>()\[\],;|]*[^\s"'`<>()\[\],;|.:]""", ""
    if after.startswith("  "):
        yield r"\S+(?: \S+)*", ""
    if stop and not stop.isalnum() and stop.isprintable():
        yield r"[^\r\n]+?", f"(?={' ' * after.startswith(' ')}{literally(stop)})"


def _past_heading(text: Text, anchor: Anchor, value: str) -> Anchor:
    """The anchor, changed to skip its first match if that is a table's column heading."""
    spans = text.spans(anchor)
    first = text.text[spans[0][0] : spans[0][1]]
    line = "".join(text.line(spans[0]))
    is_heading = re.fullmatch(r"[A-Za-z_ ]+", first) and (
        (re.search(r"\d", value) and not re.search(r"\d", line))
        or first.isupper() > value.isupper()
        or first.lower().endswith(("name", "id"))
        or line.endswith(":")
    )
    return (
        anchor._replace(before=rf"{anchor.before}(?!{first}\b)") if is_heading and anchor.before[:1] == "^" else anchor
    )
