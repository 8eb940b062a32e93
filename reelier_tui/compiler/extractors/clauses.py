"""Finds the conditions in a prompt, and the words of the prompt that each one governs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CUE = re.compile(
    r"\b(?:(?P<unless>unless|except (?:if|when))|(?P<ensure>(?:make sure|ensure)(?: that)?(?= there\b"
    r"| [^,.]{1,60}\bexists?\b))"
    r"|if|(?P<when>when(?:ever)?)|in case|provided(?= that| there| the| it)|(?:as|so) long as|should(?= there\b| any\b)"
    r"|(?P<whether>whether)|only(?= on (?:days|weekdays|\w+days)\b| where\b| once\b| after\b))\b"
)
_POLITE = re.compile(
    r"\s*(?:(?:i|we) (?:can|could|may|might|want|ask|should|remember|recall|understand)\b(?!['’]t)"
    r"|(?:you|u)(?:['’](?:re|d|ve|m))? (?!find|see|get|spot|notice|don['’]t (?:find|see)|do not (?:find"
    r"|see)|can['’]t find|have (?:more|fewer|less|over|no|\d))"
    r"|(?:at all )?possible|(?:that|it)(?:['’]s| is) (?:ok|okay|alright|all right|fine|possible|not too)\s*(?:$|with"
    r"|much)"
    r"|(?:that|it|this) (?:helps|makes sense)|in doubt|unsure|anything is unclear)"
)
_SEQUENCE = re.compile(
    r"\s*(?:(?:(?:it|that|this|they|everything|all)(?:['’]s|['’]re| is| are) )?(?:done|finished|ready|complete)\b"
    r"|(?:is|was|were|did|does|will|to)\b|\w+ing\b|(?:it|they|each|that) (?:was|were)\b)"
)
_REPORTING = re.compile(
    r"\b(?:(?:tell|show|ask) (?:me|us)|know|wonder\w*|sure|even|as|what|say(?:ing)?|note|about|of|since) $"
)
_CHECKING = re.compile(r"\b(?:check|see|look|find out|verify|confirm|determine)(?: to see)? $")
_REFRAINS = re.compile(r"\b(?:skip|don['’]t|do not|never|do nothing|stop|abort|leave (?:it|them|things))\b")
_WRITES = re.compile(
    r"\b(?:open|creat|add|post|send|sent|writ|fil|clos|updat|set|comment|label|tag|assign|merg|delet|remov|insert"
    r"|notif|alert|ping"
    r"|page|email|mail|messag|mark|mov|restart|rerun|re-run|retry|trigger|deploy|roll|scal|archiv|approv|publish|sav"
    r"|record|log"
    r"|rais|escalat|reopen|cancel|refund|order|reorder|book|schedul|remind|repl|put|push|commit|mak|bump|renew|rotat"
    r"|report|tell"
    r"|let|start|run|lock|pin|edit|chang|append|stor|upload|invit|disabl|enabl|resolv|flag|submit|do|purg|clear|drop"
    r"|warn|renam|fix)(?:e|y|s)?\b"
)
_OTHERWISE = re.compile(r"\b(?:otherwise|or else|else|if not)\b(?=,| (?!\w+ed\b|already|present|there|yet))")
_POINTS_BACK = re.compile(
    r"(?:so|yes|not|(?:it|there|they|one|any|none)(?:['’]s)?(?: (?:is|are|does|do|has|have|did|was|were)(?:n['’]t"
    r"| not)?)?(?: any| none| one)?)"
)
_DENIES = re.compile(
    r"\b(?:no(?! (?:more|fewer|less) than)|not|none|nothing|never|nobody|empty|missing|absent|needed|necessary)\b"
    r"|n['’]t\b"
)
_COMPARES = re.compile(r"\A[^,]*\b(?:than|above|below|over|under|exceeds?|reach(?:es)?|least|most) \W?\d")
_QUOTED = re.compile(r"""```.*?```|"[^"\n]*"|“[^”\n]*”|`[^`\n]*`|(?<!\w)'[^'\n]*'(?!\w)""", re.DOTALL)
_SHORT = 300
_LONGEST = 6000


class Clause(NamedTuple):
    said: str
    """As the prompt has it, with its "if"."""
    test: str
    """What must be so, in lower case. For "if so", the words that it points back to."""
    inverted: bool
    """Whether the write is made when the test does not hold, as after "unless" or "skip it if"."""
    governs: str
    """The part of the prompt that says what to do then. Empty where that is all of it."""
    rest: str
    """The parts of the prompt that ask for something else."""
    otherwise: str = ""
    """The part that says what to do in the other case."""


def denies(test: str) -> bool:
    return len(_DENIES.findall(test)) % 2 == 1


def clauses(prompt: str) -> list[Clause]:
    """The conditions that a prompt puts on doing something. Politeness, sequence and quoted words make none."""
    prompt = prompt[:_LONGEST]
    lowered = "".join(letter.lower()[0] for letter in prompt)
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), lowered)
    spans = [found.span() for found in re.finditer(r"(?:[^.!?\n]|[.!?](?=\S))+", masked) if found[0].strip()]
    return [one for at in range(len(spans)) for one in _in_sentence(prompt, lowered, masked, spans, at)]


def _in_sentence(prompt: str, lowered: str, masked: str, spans: list[tuple[int, int]], at: int) -> Iterator[Clause]:
    start, stop = spans[at]
    cues = [cue for cue in _CUE.finditer(masked, start, stop) if _sets_a_condition(cue, start, stop)]
    checks = [cue for cue in cues if _CHECKING.search(masked[start : cue.start()])]
    for cue in cues:
        before, after, is_check = masked[start : cue.start()], masked[cue.end() : stop], cue in checks
        # "If not" is the other case of a condition before it, but the only case of "see if …, and if not".
        if (is_check and cue is not cues[-1]) or (
            cue is not cues[0] and not checks and _OTHERWISE.match(masked, cue.start())
        ):
            continue
        leads = not cue["ensure"] and (is_check or _leads(before, after))
        end = cue.end() + _length(after, leads=leads, is_check=is_check)
        other = _OTHERWISE.search(masked, end, spans[min(at + 1, len(spans) - 1)][1])
        first, last = _governed(masked, (start, stop), (cue.start(), end), leads=leads)
        last = min(last, other.start()) if other else last
        action = masked[first : cue.start()] + " " + masked[end:last]
        refrains = bool(_REFRAINS.search(masked[end : end + 24] if leads else action))
        if is_check and not action.strip(" ,").startswith(("and", "then")):
            continue
        if not (cue["ensure"] or refrains or _asks_for_a_write(action, cue, len(prompt))):
            continue
        test, inverted = lowered[cue.end() : end].strip(), bool(cue["unless"] or cue["ensure"]) != refrains
        if _POINTS_BACK.fullmatch(test):
            earlier = lowered[start if before.strip() else spans[max(0, at - 1)][0] : cue.start()]
            inverted = inverted != denies(test)
            test = re.sub(r",? (?:and|then)$", "", re.split(r"\b(?:if|whether)\b", earlier)[-1].strip(" .,;?"))
        governs = lowered[first:last] if cue["ensure"] else lowered[first : cue.start()] + " " + lowered[end:last]
        if refrains and not _WRITES.search(action.replace("do ", "")):
            governs = ""
        otherwise = re.split(r"[.!?](?:\s|$)", lowered[other.end() :])[0] if other else ""
        rest = lowered[:first] + " " + lowered[last:].replace(otherwise, "", 1)
        yield Clause(prompt[cue.start() : end].strip(), test, inverted, governs, rest, otherwise)


def _sets_a_condition(cue: re.Match[str], start: int, stop: int) -> bool:
    before, after = cue.string[start : cue.start()], cue.string[cue.end() : stop]
    if _POLITE.match(after) or (cue["when"] and _SEQUENCE.match(after) and not _COMPARES.search(after)):
        return False
    if cue["whether"]:
        return bool(_CHECKING.search(before))
    return bool(cue["unless"]) or not _REPORTING.search(before)


def _leads(before: str, after: str) -> bool:
    """Whether a condition comes before what it governs."""
    opens_a_part = re.search(r"(?:[,;:]|\b(?:and|then|but))[\s*-]*(?:only )?$", before)
    return not re.search(r"[a-z]", before.replace("only", "")) or bool(opens_a_part and re.search(r",|\bthen\b", after))


def _asks_for_a_write(action: str, cue: re.Match[str], length: int) -> bool:
    """Whether the words beside a condition are an order. A "when" often only describes, and so does a long prompt."""
    if length <= _SHORT and not cue["when"]:
        return True
    orders = r"(?:^|[,;:]|\b(?:and|then|please|also|only|just|you|you to|should))[\s*-]*$"
    return any(re.search(orders, action[: verb.start()]) for verb in _WRITES.finditer(action))


def _length(after: str, *, leads: bool, is_check: bool) -> int:
    """How much of the words after a cue is the condition."""
    ends = r"[,;:](?=\s|$)|\s[-–—]+\s|\)(?!\w)|\b(?:then|otherwise|else)\b" + (r"|\band\b" if is_check else "")
    end = found.start() if (found := re.search(ends, after)) else len(after)
    orders = (
        verb
        for verb in _WRITES.finditer(after, 0, end)
        if re.match(r" (?:an?|the|it|them|one|me|us)\b", after[verb.end() :])
    )
    return next((verb.start() for verb in orders if leads), end)


def _governed(masked: str, sentence: tuple[int, int], clause: tuple[int, int], *, leads: bool) -> tuple[int, int]:
    """The span that a condition governs: the rest of its sentence if it leads, or else the part that it ends."""
    if leads:
        more = re.match(r"(?:[.!]\s+(?:then|also|and)\b(?:[^.!?\n]|[.!?](?=\S))+)*", masked[sentence[1] :])
        return clause[0], sentence[1] + (more.end() if more else 0)
    parts = re.compile(r";|, (?:and|but)\b(?! only)|\bthen\b")
    before = [
        part.end() for part in parts.finditer(masked, sentence[0], clause[0]) if masked[part.end() : clause[0]].strip()
    ]
    after = parts.search(masked, clause[1], sentence[1])
    return max([sentence[0], *before]), after.start() if after else sentence[1]
