"""Finds which lines of a text the closing words give, and the word or prefix of the request that sets them apart."""

import re
from collections import Counter
from collections.abc import Iterator

from reelier_tui.base.values import dump_json
from reelier_tui.compiler.questions.outputs.columns import Asking
from reelier_tui.compiler.questions.outputs.report import words_of
from reelier_tui.compiler.questions.outputs.rows import NARROWS, SAMPLES, Rows

_EDGE = "[^A-Za-z0-9_]"


def lines_for(text: str, asking: Asking) -> Rows:
    lines = [line for line in text[:50_000].split("\n") if line.strip()]
    if len(lines) < 3 or asking.report.say(SAMPLES):
        return Rows()
    quoted, retold = _quoted(lines, asking), _retold(lines, asking)
    for pattern, flags in _patterns(lines, asking) if quoted or retold else ():
        search = re.compile(pattern, re.IGNORECASE if flags else 0).search
        holders = {at for at, line in enumerate(lines) if search(line)}
        if 0 < len(holders) < len(lines) and holders in (quoted, retold):
            test = dump_json(pattern) + '; "i"' * bool(flags)
            return Rows(f"|jq('split(\"\\n\")[] | select(test({test}))')")
    starts = {re.sub(r"\d+", "0", line.split()[0]) for line in lines}
    named = len(quoted | retold)
    if len(starts) <= 3 and asking.hints.asked.say(f"{NARROWS}|lines") and 0 < named < len(lines) - (len(starts) > 1):
        return Rows(doubt=f"The agent's answer names {named} of the {len(lines)} lines.")
    return Rows()


def _quoted(lines: list[str], asking: Asking) -> set[int]:
    whole = f" {' '.join(words_of(asking.report.text))} "
    return {at for at, line in enumerate(lines) if len(own := words_of(line)) > 1 and f" {' '.join(own)} " in whole}


def _retold(lines: list[str], asking: Asking) -> set[int]:
    """The lines of whose own words, which no other line has, the closing words have most."""
    counts = Counter(word for line in lines for word in set(line.split()[1:]))
    own = ([word for word in line.split()[1:] if counts[word] == 1 and len(word) > 3] for line in lines)
    return {at for at, words in enumerate(own) if sum(map(asking.report.says, words)) * 2 > len(words)}


def _patterns(lines: list[str], asking: Asking) -> Iterator[tuple[str, str]]:
    """Patterns that Python and jq read alike, each with its flags. Capitals in the request are meant as they stand."""
    starts, text = asking.hints.asked.say(r"start\w*|begin\w*|prefix\w*"), "\n".join(lines)
    for part, is_set_off in sorted(asking.hints.parts, key=lambda pair: not pair[1]):
        spellings = sorted(set(re.findall(re.escape(part), text, re.IGNORECASE)))
        if not spellings or re.search(r"['\\^`]", part):
            continue
        meant = [(one, "") for one in spellings if one != part and one in asking.request.text]
        for spelling, flags in (*meant, (part, "i"), *((one, "") for one in spellings[:3])):
            literal = re.sub(r"[][]", r"\\\g<0>", spelling)
            literal = re.sub(r"[.*+?(){}|$]", r"[\g<0>]", literal)
            if starts:
                yield f"^ *{literal}", flags
            yield literal if is_set_off else f"(^|{_EDGE}){literal}[Ss]?({_EDGE}|$)", flags
