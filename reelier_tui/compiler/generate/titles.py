"""Step titles and intents, from the agent's own words where it spoke and from the call where it did not."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from urllib.parse import urlsplit

from reelier_tui.base.text import one_line
from reelier_tui.compiler.analysis.heuristics import FILLER, is_distinctive, table_queried
from reelier_tui.compiler.generate.title_words import TitleWords, words_in
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.transcripts.recording import Call, Kind

_ANNOUNCES = re.compile(
    r"(?i)\b(?:let me|let['’]s|i['’]ll|i will|i['’]m going to|i am going to|i need to|i should|i want to"
    r"|i can|i['’]m|i am)"
    r"(?: (?:now|first|also|just|then|next|quickly|go ahead and|try to|start by))* "
)
_OPENERS = re.compile(r"(?i)^(?:(?:ok(?:ay)?|good|great|perfect|now|next|first|then|finally|so|and)\b[,!:]? +)+")
_PLAIN_VERBS = """
    read open check record remove fetch get list search look find query create add post update delete load pull run
    verify write save send take grab compare count close confirm inspect review wait poll use retrieve navigate click
"""
_VERBS = {form + "ing": verb for verb in _PLAIN_VERBS.split() for form in (verb.removesuffix("e"), verb + verb[-1])}
_ACRONYMS = word_set("sql jql url id api pr csv json html pdf dns ip")
_REPORTS = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|found|got|shows|says|returned|works|worked|passed|failed)\b|\d"
    r"|^(?:the|there|it|that|this|these|those|they|we|no|none|nothing|all|both|only|everything|still)\b"
)
"""A sentence that says what the agent found."""
_NEEDS_CONTEXT = re.compile(r"\w+(?: \w+)? (?:it|them|both|that|this|those|these|each)(?: \w{2,4})?")
_NO_NAME = (FILLER - {"check", "list", "new"}) | word_set("""
    can could would should will want need like think have there let lets just also actually maybe but if when pls ok
    okay yes yeah nice great hmm hi hey thanks
""")
_LONGEST = 64


def plain(text: str, limit: int = 200) -> str:
    """Untrusted text as one line in which nothing is markup, a link, a comment or a hole."""
    line = one_line(text, limit * 2)
    line = re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", line)
    line = re.sub(r"\*\*|`|^[#>*+\-\s]+|\s#+$", "", line)
    line = re.sub(r"\{(?=\{)", "{ ", line).replace("<", "‹").replace("](", "] (")
    return one_line(re.sub(r"‹([^‹>]*)>", r"‹\1›", line), limit)


def titles_for(calls: Sequence[Call], prompts: Sequence[str] = (), *, noted: bool) -> list[tuple[str, str]]:
    """A title and an intent for each call. Titles are unique, so that a step is recognised after an edit.

    With `noted`, a call's remark is a note written for that very call, and is taken as it is.
    """
    words = TitleWords(calls, prompts)
    titles, intents, last_said = [], [], ""
    for at, call in enumerate(calls):
        # Calls made together share one remark, which the first of them keeps.
        intent = (plain if noted else _announcement)(call.said) if call.said != last_said else ""
        last_said = call.said
        usable = intent and not _NEEDS_CONTEXT.fullmatch(intent) and words.stays_true(_shortened(intent), at)
        titles.append(_shortened(intent) if usable else _from_call(call, words.passing(at)))
        intents.append(intent or _described(call))
    return list(zip(_told_apart(titles, calls, words), intents, strict=True))


def _told_apart(titles: Sequence[str], calls: Sequence[Call], words: TitleWords) -> Iterator[str]:
    """The titles, with what sets each repeated one apart: words of its arguments, the step before it, or a number."""
    alike: defaultdict[str, list[int]] = defaultdict(list)
    for at, title in enumerate(titles):
        alike[title].append(at)
    telling = {at: text for group in alike.values() if len(group) > 1 for at, text in words.telling(group).items()}
    taken, repeats = set[str](), Counter[str]()
    for at, title in enumerate(titles):
        choices = [f"{title}{',' if ':' in title else ':'} {telling[at]}"] if telling.get(at) else [title]
        if at and calls[at - 1].tool != calls[at].tool and calls[at - 1].kind is Kind.MCP:
            before = [word for word in split_words(calls[at - 1].tool) if word not in split_words(calls[at].tool)[:1]]
            choices += [f"{choices[0]}, after {' '.join(before[:4])}"] if before else []
        chosen = next((one for one in choices if one not in taken), choices[0])
        while chosen in taken:
            repeats[choices[0]] += 1
            chosen = f"{choices[0]} ({repeats[choices[0]] + 1})"
        taken.add(chosen)
        yield chosen


def suggest_name(text: str) -> str:
    """A short name for a skill and its file, from a prompt or a title."""
    noise = r"https?://\S+|\[redacted\]|['’]\w*|</?[\w-]+>"
    words = re.findall(r"[^\W_]+", re.sub(noise, " ", text[:400].lower()))
    telling = [word for word in words if word not in _NO_NAME]
    return "-".join((telling or words)[:4])[:48].strip("-") or "skill"


def _announcement(said: str) -> str:
    """The agent's sentence about what it will do next, in the imperative. Empty if it only comments on a result."""
    sentences = [
        part for part in re.split(r"(?<=[.!?:])\s+|\n+", re.sub(r"(?s)```.*?```", "", said[-2000:])) if part.strip()
    ]
    for sentence in map(plain, reversed(sentences[-3:])):
        announced = _ANNOUNCES.search(sentence)
        text = sentence[announced.end() :] if announced else _OPENERS.sub("", sentence)
        first, space, rest = text.rstrip(".:!… ").partition(" ")
        verb = _VERBS.get(first.lower(), first)
        orders = verb.lower() in _VERBS.values()
        if not (announced or orders or text != sentence or len(sentences) == 1) or (not rest and first.isascii()):
            continue
        if not announced and not orders and _REPORTS.search(text):
            continue
        return verb[:1].upper() + verb[1:] + space + rest
    return ""


def _shortened(intent: str) -> str:
    if len(intent) > _LONGEST:
        intent = intent[:12] + re.split(r",| (?:and|so|to see|because|then|—) ", intent[12:], maxsplit=1)[0]
    return intent if len(intent) <= _LONGEST else intent[:_LONGEST].rsplit(" ", 1)[0] + "…"


def _from_call(call: Call, passing: Collection[str] = ()) -> str:
    """A title made of the tool's name or the URL's path, without the `passing` words."""
    if call.kind is not Kind.HTTP:
        name = " ".join(word.upper() if word in _ACRONYMS else word for word in split_words(call.tool)) or call.tool
        return plain(name[:1].upper() + name[1:] + _variety(call), _LONGEST) or "Call the tool"
    try:
        url = urlsplit(call.args["url"])
    except ValueError:
        return "Make the request"
    steady = [
        part
        for part in url.path.split("/")
        if part and not part.isdigit() and not (is_distinctive(part) and re.search(r"\d", part))
        if not any(word in passing for word in words_in(part))
    ]
    return plain(f"{call.tool[5:].upper()} {'/'.join(steady[-2:]) or url.hostname or ''}", _LONGEST)


def _variety(call: Call) -> str:
    """A title's suffix for a tool that does many things: its method, or the table that it queried."""
    way = call.args.get("method") or call.args.get("action") or table_queried(call.args)
    if not isinstance(way, str) or not re.fullmatch(r"[A-Za-z_]{1,30}", way):
        return ""
    return "" if split_words(way)[:1] == split_words(call.tool)[:1] else f": {way}"


def _described(call: Call) -> str:
    if call.kind is Kind.HTTP:
        return _from_call(call)
    return plain(f"Call {call.tool}" + (f" on {call.server}" if call.server else ""))
