"""Proposes regular expressions that pick the entry of a text that the agent took."""

import re
from collections.abc import Sequence
from itertools import combinations

from reelier_tui.base.values import brief
from reelier_tui.compiler.analysis.heuristics import FILLER, GOOD_STATES, Words, stems
from reelier_tui.compiler.extractors.choice import Basis, Choice, best_first
from reelier_tui.compiler.extractors.hints import NEGATED, NEWEST, OLDEST, Hints
from reelier_tui.compiler.extractors.regex_anchors import Anchor, Text, column_heading, described, literally
from reelier_tui.compiler.extractors.scoring import Adjustment, Reason, Score

_ANY = r"[\s\S]"
_HEADING_START = re.compile(r" {0,3}(?:#+ |\d+[.)] |\*\*(?![^*\n]*(?::\*\*|\*\*:)))|[-*•] (?![^:\n]*:)")
_HEADING = re.compile(f"(?m)^(?:{_HEADING_START.pattern}).*")
_DEEPEST = 20
"""The highest match number that is offered as a choice. A later one is unlikely to hold on another day."""


def choices(text: Text, anchor: Anchor, span: tuple[int, int], hints: Hints) -> list[Choice]:
    """Patterns for the value at `span`, best first. The caller checks each against the text."""
    spans, index = text.spans(anchor), text.index(anchor, span) or 0
    what = described(text, anchor, span)
    basis = Basis(labels=(anchor.label or column_heading(text, span),))
    found = []
    if len(spans) == 1:
        found.append(Choice(anchor.source, f"the {what}", Score(Reason.ONLY_MATCH), basis))
    elif index == 0:
        score = Score(Reason.FIRST_RANKED if hints.ranks() else Reason.FIRST)
        found.append(Choice(anchor.source, f"the first {what}", score, basis))
    elif index == len(spans) - 1 and hints.ranks(f"{NEWEST}|{OLDEST}"):
        last = basis._replace(from_end=True)
        found.append(Choice(f"{_ANY}*{anchor.source}", f"the last {what}", Score(Reason.LAST_BY_AGE), last))
    elif index < _DEEPEST:
        skipped = f"(?:{anchor.before}{anchor.shape}{anchor.after}{_ANY}+?){{{index}}}"
        meaning = f"the {what}, match {index + 1} of {len(spans)}"
        found.append(Choice(skipped + anchor.source, meaning, Score(Reason.POSITION), basis))
    if 1 < len(spans) <= 500:
        for words, reason in ((hints.asked, Reason.VALUE_ASKED), (hints.said, Reason.VALUE_SAID)):
            if named := _named(text, anchor, index, words, Score(reason)):
                found.append(named)
        if hints.asked.say(NEGATED) and (way := on_troubled_lines(text, anchor, span)):
            found.append(way._replace(meaning=f"the value on the first {way.meaning}"))
    # Of two places that hold the value, the one behind a word is steadier than the one behind a mere sign.
    if anchor.label and not re.search(r"[^\W_]", anchor.label):
        found = [one._replace(score=one.score.adjusted(Adjustment.AFTER_SIGN)) for one in found]
    return best_first(found)


def on_lines_with(anchor: Anchor, *wanted: str) -> str:
    """A pattern for the anchor's value on the lines that have all the wanted phrases."""
    return _line_with(wanted) + _from_line_start(anchor)


def on_troubled_lines(text: Text, anchor: Anchor, span: tuple[int, int]) -> Choice | None:
    """A pattern for the lines that, like the span's, lack the good states ("ok") that other lines have."""
    own = set(re.findall(r"[\w-]+", " ".join(text.line(span))))
    words = (word for other in text.spans(anchor)[:500] for word in re.findall(r"[\w-]+", " ".join(text.line(other))))
    good = list(dict.fromkeys(word for word in words if word.lower() in GOOD_STATES and word not in own))[:3]
    source = f"^(?!.*\\b(?:{'|'.join(good)})\\b){_from_line_start(anchor)}"
    return (
        Choice(source, f"line without {' or '.join(map(brief, good))}", Score(Reason.LINE_NOT_GOOD)) if good else None
    )


def _line_with(wanted: Sequence[str]) -> str:
    return "^" + "".join(f"(?=.*{_alone(phrase)})" for phrase in wanted)


def _from_line_start(anchor: Anchor) -> str:
    return anchor.source[1:] if anchor.before.startswith("^") else f".*?{anchor.source}"


def _alone(phrase: str) -> str:
    """A pattern for the phrase as a whole name: "Platform" must not match "Platform-Ops"."""
    return rf"(?<![\w-]){literally(phrase)}(?![\w-])"


def phrases(text: str, words: Words) -> list[str]:
    """The runs of words in a text that were mentioned, the longest first."""
    tokens = list(re.finditer(r"[^\W\d_][\w-]*", text))[:60]
    runs = (
        text[first.start() : last.end()]
        for at, first in enumerate(tokens)
        if words.stems.issuperset(stems(first[0]))
        for last in tokens[at : at + 4]
        if not {first[0].lower(), last[0].lower()} & FILLER
    )
    found = {run for run in runs if len(run) > 2 and "\n" not in run and "redacted" not in run and words.names(run)}
    return sorted(found, key=lambda run: (-len(run), run))


def _named(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    ways = (_in_braces, _by_own_words, _by_line, _by_field, _by_heading)
    return next(filter(None, (way(text, anchor, index, words, score) for way in ways)), None)


def _by_line(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    spans = text.spans(anchor)
    lines = ["\t".join(text.line(span)) for span in spans]
    lines[index] = lines[index].replace(text.text[slice(*spans[index])], "\t")
    wanted, score = _identifying_phrases(lines, index, words, score)
    if not wanted:
        return None
    basis = Basis(wanted[:1], wanted[1:])
    return Choice(on_lines_with(anchor, *wanted), f"the value on the line with {_listed(wanted)}", score, basis)


def _by_heading(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    """Picks the value by the heading above it: `## Roadmap`, or `2. api (production)`."""
    ends = [0, *(end for _, end in text.spans(anchor))]
    above = (
        text.text[max(end, start - 600) : start].rpartition("\n")[0]
        for end, (start, _) in zip(ends, text.spans(anchor), strict=False)
    )
    headings = ["".join(_HEADING.findall(lines)[-1:]) for lines in above]
    wanted, score = _identifying_phrases(headings, index, words, score)
    # Only a line that starts as the heading does counts: the same words may stand in the lines between.
    opening = _HEADING_START.match(headings[index])
    if not wanted or not opening:
        return None
    lead = re.sub(r"\d+", r"\\d+", literally(opening[0]))
    if sum(bool(re.match(lead, heading)) for heading in headings) < 2:
        return None
    source = f"{_line_with(wanted)}{lead}{_ANY}*?{anchor.source}"
    return Choice(source, f"the value under the heading with {_listed(wanted)}", score, Basis(wanted[:1], wanted[1:]))


def _identifying_phrases(lines: Sequence[str], index: int, words: Words, score: Score) -> tuple[tuple[str, ...], Score]:
    """The mentioned phrases whose first holder is the line at `index`, and `score` adjusted for them.

    Two table cells are preferred to one phrase. With no such phrase, the tuple is empty.
    """
    named = phrases(lines[index].replace("\t", "\n"), words)
    cells = [one for one in named if re.search(rf"(?:^|[^\w ] ?|  ){re.escape(one)}(?: ?[^\w ]|  | ?$)", lines[index])]
    pairs = [(one, other) for one, other in combinations(cells[:4], 2) if other not in one]
    for wanted in (*pairs, *((one,) for one in named)):
        holders = [at for at, line in enumerate(lines) if all(re.search(_alone(one), line) for one in wanted)]
        if holders[:1] == [index] and len(holders) < len(lines):
            # One word of a sentence is likelier chance than meaning; a whole cell or a quoted name is not.
            if wanted[0] in cells:
                return wanted, score
            in_a_name = re.search(
                rf"[|\t,;:] *(?:\w+ {re.escape(wanted[0])}|{re.escape(wanted[0])} \w+) *(?:[|\t,;]|$)", lines[index]
            )
            is_part = " " in wanted[0] or in_a_name
            return wanted, score.adjusted(Adjustment.PART_OF_CELL if is_part else Adjustment.SINGLE_WORD)
    return (), score


def _listed(wanted: Sequence[str]) -> str:
    return " and ".join(brief(one, 40) for one in wanted)


def _by_field(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    """Picks the value by another line of its record, such as `Name: Platform` above or below `ID: 12`."""
    spans = text.spans(anchor)
    start, end = spans[index]
    above = text.text[max(spans[index - 1][1] if index else 0, start - 600) : start].rpartition("\n\n")[2]
    below = text.text[end : min(spans[index + 1][0] if index + 1 < len(spans) else len(text.text), end + 600)]
    leads = not re.search(r"\w\**:\** .*\n", text.text[: spans[0][0]].rpartition("\n\n")[2])
    record = below.partition("\n\n")[0] if leads else above
    for phrase in phrases(record, words) if anchor.label else ():
        field = re.search(rf"(\w+\**:\** +){re.escape(phrase)}\r?$", record, re.MULTILINE)
        if field and text.text.count(field[0]) < len(spans):
            name, gap = literally(field[1] + phrase) + r"\r?$", f"(?:(?!{anchor.before}){_ANY})*?"
            source = anchor.source + gap + name if leads else name + gap + anchor.source
            meaning = f"the value in the record with {brief(field[0].strip(), 40)}"
            return Choice(source, meaning, score, Basis(labels=(field[0],)))
    return None


def _in_braces(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    """Picks the value by a name within the same braces, in a record that is not JSON, such as a Python dict."""
    span = text.spans(anchor)[index]
    _, opened, behind = text.text[max(0, span[0] - 600) : span[0]].rpartition("{")
    ahead, closed, _ = text.text[span[1] : span[1] + 600].partition("}")
    if not opened or not closed or "}" in behind:
        return None
    for phrase in phrases(f"{behind}\n{ahead}", words):
        name = re.search(rf"""(['"]){re.escape(phrase)}\1(?!:)""", f"{behind}\n{ahead}")
        if name and text.text.count(name[0]) < len(text.spans(anchor)):
            parts = (anchor.source, literally(name[0])) if name[0] in ahead else (literally(name[0]), anchor.source)
            meaning = f"the value in the record with {brief(phrase, 40)}"
            return Choice("[^{}]*?".join(parts), meaning, score, Basis((phrase,)))
    return None


def _by_own_words(text: Text, anchor: Anchor, index: int, words: Words, score: Score) -> Choice | None:
    """Picks the value by a mentioned word in it: `billing` for `billing-7d9f-x2k`, whose rest changes."""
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
                return Choice(
                    chosen.source, f"the first such value with {brief(phrase)} in it", score, Basis((phrase,))
                )
            score, basis = score.adjusted(Adjustment.LAST_OF_SEVERAL), Basis((phrase,), from_end=True)
            return Choice(f"{_ANY}*{chosen.source}", f"the last such value with {brief(phrase)} in it", score, basis)
    return None
