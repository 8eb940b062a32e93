"""Patterns that find a value in a text by what stands around it, never by the value."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.values import brief
from reelier_tui.compiler.selectors import MEANT, NEWEST, OLDEST, RANKED, Choice, Hints
from reelier_tui.compiler.vocabulary import FILLER, Words

_SHAPES = (
    r"\d+",
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"[A-Z][A-Z0-9]*-\d+",
    r"\d{4}-\d\d-\d\d",
    r"\d+\.\d+",
)
_ANY = r"[\s\S]"
_DEEPEST = 20
"""Counting further into a text than this says nothing about tomorrow."""


class Anchor(NamedTuple):
    """A pattern that matches the value and the others of its kind."""

    before: str
    shape: str
    after: str = ""
    label: str = ""
    """The words that it goes by, if any."""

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
            found = re.finditer(anchor.source, self.text, re.ASCII | re.MULTILINE)
            self._spans[anchor.source] = [match.span(1) for match in found]
        return self._spans[anchor.source]

    def index(self, anchor: Anchor, span: tuple[int, int]) -> int | None:
        spans = self.spans(anchor)
        at = bisect_left(spans, span)
        return at if spans[at : at + 1] == [span] else None

    def line(self, span: tuple[int, int]) -> tuple[str, str]:
        """What stands before and after a span on its line."""
        start, end = span
        before = self.text[max(0, start - 400) : start].rpartition("\n")[2]
        return before, self.text[end : end + 400].partition("\n")[0].rstrip("\r")


def literally(text: str) -> str:
    """Text as a pattern that fits on one line between slashes, and in which nothing reads as a hole."""
    escaped = re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", text).replace("<<", "<[<]").replace("\t", r"\t")
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" if ord(c) < 0x10000 else "." for c in escaped)


def slashed(source: str) -> str:
    return f"/{source}/" + ("m" if re.search(r"(?<![\[\\])\^|(?<!\\)\$", source) else "")


def anchor_for(text: Text, span: tuple[int, int]) -> Anchor | None:
    value = text.text[span[0] : span[1]]
    before, after = text.line(span)
    if "\n" in value:
        return None
    for lead, label in _leads(before, after):
        for shape, tail in _shapes(value, after, labelled=bool(label)):
            anchor = Anchor(lead, shape, tail, label)
            if "redacted" not in lead and (index := text.index(anchor, span)) is not None:
                return _past_heading(text, anchor, value) if index else anchor
    return None


def choices(text: Text, anchor: Anchor, span: tuple[int, int], hints: Hints) -> list[Choice]:
    """Whole patterns, the best first. The caller checks each against the text."""
    spans, index = text.spans(anchor), text.index(anchor, span) or 0
    what = f"the value after {brief(anchor.label, 30)}" if anchor.label else "the value in that place"
    found = []
    if len(spans) == 1:
        found.append(Choice(anchor.source, what, 4))
    elif index == 0:
        found.append(Choice(anchor.source, what.replace("the", "the first", 1), 4 if hints.say(RANKED) else 2))
    elif index == len(spans) - 1 and hints.say(f"{NEWEST}|{OLDEST}"):
        found.append(Choice(f"{_ANY}*{anchor.source}", what.replace("the", "the last", 1), 3.5))
    elif index < _DEEPEST:
        skipped = f"(?:{anchor.before}{anchor.shape}{anchor.after}{_ANY}+?){{{index}}}"
        found.append(Choice(skipped + anchor.source, f"{what}, match {index + 1} of {len(spans)}", 1))
    if 1 < len(spans) <= 500:
        for words, score in ((hints.asked, 5.0), (hints.said, MEANT)):
            found += [choice._replace(score=choice.score + score) for choice in _named(text, anchor, index, words)]
    return sorted(found, key=lambda choice: -choice.score)


def on_lines_with(anchor: Anchor, phrase: str) -> str:
    rest = anchor.source[1:] if anchor.before.startswith("^") else f".*?{anchor.source}"
    # A name must end where it ends: "Platform" is not "Platform-Ops".
    return rf"^(?=.*(?<![\w-]){literally(phrase)}(?![\w-])){rest}"


def phrases(text: str, words: Words) -> list[str]:
    """The runs of words in a text that were mentioned, the longest first."""
    tokens = list(re.finditer(r"[^\W\d_][\w-]*", text))[:60]
    runs = (
        text[first.start() : last.end()]
        for at, first in enumerate(tokens)
        for last in tokens[at : at + 4]
        if not {first[0].lower(), last[0].lower()} & FILLER
    )
    found = {run for run in runs if len(run) > 2 and "\n" not in run and "redacted" not in run and words.names(run)}
    return sorted(found, key=lambda run: (-len(run), run))


def _named(text: Text, anchor: Anchor, index: int, words: Words) -> Iterator[Choice]:
    spans = text.spans(anchor)
    start, end = spans[index]
    before, after = text.line(spans[index])
    if found := _in_braces(text, anchor, spans[index], words) or _by_own_words(text, anchor, index, words):
        yield found
        return
    lines = [" ".join(text.line(span)) for span in spans]
    for phrase in phrases(f"{before}\n{after}", words):
        holders = [at for at, line in enumerate(lines) if re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w-])", line)]
        if holders[:1] == [index] and len(holders) < len(spans):
            # One word of a sentence is likelier chance than meaning; a whole cell or a quoted name is not.
            cell = re.search(rf"(?:^|[^\w ] ?|  ){re.escape(phrase)}(?: ?[^\w ]|  | ?$)", f"{before}\t{after}")
            weight = 0 if cell else -0.8 if " " in phrase else -2.5
            yield Choice(on_lines_with(anchor, phrase), f"the value on the line with {brief(phrase, 40)}", weight)
            return
    if not anchor.label:
        return
    # A record of several lines, such as `Name: Platform` above or below `ID: 12`.
    above = text.text[max(spans[index - 1][1] if index else 0, start - 600) : start].rpartition("\n\n")[2]
    below = text.text[end : min(spans[index + 1][0] if index + 1 < len(spans) else len(text.text), end + 600)]
    leads = not re.search(r"\w: .*\n", text.text[: spans[0][0]].rpartition("\n\n")[2])
    record = below.partition("\n\n")[0] if leads else above
    for phrase in phrases(record, words):
        field = re.search(rf"(\w+: +){re.escape(phrase)}\r?$", record, re.MULTILINE)
        if field and text.text.count(field[0]) < len(spans):
            name, gap = literally(field[1] + phrase) + r"\r?$", f"(?:(?!{anchor.before}){_ANY})*?"
            source = anchor.source + gap + name if leads else name + gap + anchor.source
            yield Choice(source, f"the value in the record with {brief(field[0].strip(), 40)}", 0)
            return


def _in_braces(text: Text, anchor: Anchor, span: tuple[int, int], words: Words) -> Choice | None:
    """A record that is no JSON that a path could enter: Python's spelling, or one object after another."""
    _, opened, behind = text.text[max(0, span[0] - 600) : span[0]].rpartition("{")
    ahead, closed, _ = text.text[span[1] : span[1] + 600].partition("}")
    if not opened or not closed or "}" in behind:
        return None
    for phrase in phrases(f"{behind}\n{ahead}", words):
        name = re.search(rf"""(['"]){re.escape(phrase)}\1(?!:)""", f"{behind}\n{ahead}")
        if name and text.text.count(name[0]) < len(text.spans(anchor)):
            parts = (anchor.source, literally(name[0])) if name[0] in ahead else (literally(name[0]), anchor.source)
            return Choice("[^{}]*?".join(parts), f"the value in the record with {brief(phrase, 40)}", 0)
    return None


def _by_own_words(text: Text, anchor: Anchor, index: int, words: Words) -> Choice | None:
    """`billing` picks `billing-7d9f-x2k`: the word is what was asked for, and the rest is what changes."""
    values = [text.text[start:end] for start, end in text.spans(anchor)]
    parts = re.findall(r"(?<![^\W_])[A-Za-z]{2,}(?![^\W_])", values[index].rpartition("/")[2])
    runs = (sign.join(parts[at:end]) for at in range(len(parts[:6])) for end in range(at + 1, at + 4) for sign in "-_")
    for phrase in sorted(
        {run for run in runs if run in values[index] and words.names(run)}, key=lambda run: (-len(run), run)
    ):
        test = rf"\S*?(?<![a-z]){literally(phrase)}(?![a-z])"
        holders = [at for at, value in enumerate(values) if re.match(test, value)]
        if phrase != values[index] and len(holders) < len(values) and index in (holders[0], holders[-1]):
            chosen = anchor._replace(before=f"{anchor.before}(?={test})")
            if index == holders[0]:
                return Choice(chosen.source, f"the first such value with {brief(phrase)} in it", 0)
            return Choice(f"{_ANY}*{chosen.source}", f"the last such value with {brief(phrase)} in it", -1)
    return None


def _leads(before: str, after: str) -> Iterator[tuple[str, str]]:
    """What could stand for the text before the value, the steadiest first."""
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
    yield r"(?<![\w.-])", ""
    yield "", ""


def _shapes(value: str, after: str, *, labelled: bool) -> Iterator[tuple[str, str]]:
    """Wide enough for tomorrow's value: a hash may then be all digits, and a name may have a space."""
    if re.fullmatch(r"[0-9a-f]{7,}", value) and (not value.isdigit() or len(value) == 7):
        abbreviated = re.match(r"[0-9a-f]{20}", after)
        yield (f"[0-9a-f]{{{len(value)}}}", "") if abbreviated else ("[0-9a-f]{7,}", r"\b")
    for shape in _SHAPES:
        if re.fullmatch(shape, value, re.ASCII):
            yield shape, "" if "-" in shape else r"\b"
    if not labelled and (prefix := re.fullmatch(r"([A-Za-z]{1,12}[-_])(?=[A-Za-z]*\d)[A-Za-z0-9]+", value)):
        # `cus_` says what kind of thing it is, and is the same for every one.
        yield rf"{prefix[1]}\w+", ""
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
    """A table's first match may be the name of the column."""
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
