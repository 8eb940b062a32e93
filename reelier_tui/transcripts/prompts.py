"""Tells what the user asked for from the other things that an agent stores as a prompt."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from reelier_tui.safety.words import word_set

_ADDED_TAG = re.compile(
    r"<((?:ide|system|local-command|bash|environment|editor)[_-][\w-]+"
    r"|[\w-]+[_-](?:reminder|notification|hook|event|context|instructions|metadata))(?: [^<>]{0,300})?>"
)
_GENERATED = re.compile(
    r"This session is being continued from|Caveat: The messages|\[Request interrupted|Operation stopped by hook"
    r"|\w+ hook feedback|Base directory for this skill|Another language model started to solve|Warmup\Z"
    r"|# AGENTS\.md instructions|The conversation history before this point was compacted"
)
_SESSION_COMMANDS = word_set("""
    clear compact compress new reset exit quit resume continue rewind undo model effort fast mcp ide login logout
    plugin plugins config settings status cost usage context stats help memory permissions hooks agents theme vim
    doctor rename export add-dir remote-env terminal-setup reload-plugins
""")
_RESUMING = word_set("continue proceed resume yes weiter continuez continúa continua continuar sigue продолжай 继续")
_GOING_ON = _RESUMING | word_set("""
    retry go going carry keep try again on ahead next do it that this so now then and just please
    pls yeah yep yup y ok okay k sure fine good great perfect right correct lgtm looks sounds thanks thank you sorry
    let lets s done finish approved confirm confirmed hi hello hey where left off from with the rest task work option
    both all ja oui sí да 続けて 계속
""")


def typed_part(text: str) -> str:
    """A prompt without the tagged blocks that the agent or an editor put around the user's words."""
    kept, done = [], 0
    unclosed: set[str] = set()
    for tag in _ADDED_TAG.finditer(text):
        if tag.start() < done or tag[1] in unclosed:
            continue
        end = text.find(f"</{tag[1]}>", tag.end())
        if end < 0:
            unclosed.add(tag[1])
        else:
            kept.append(text[done : tag.start()])
            done = end + len(tag[1]) + 3
    return "".join([*kept, text[done:]]).strip()


def is_request(prompt: str) -> bool:
    """Whether a prompt says what to do, unlike `/clear`, "yes, continue" or the summary of a compacted session."""
    # A lone digit or letter picks one of the agent's options.
    goes_on = all(word in _GOING_ON or (len(word) == 1 and word.isascii()) for word in _words(prompt))
    return _is_said(prompt) and not goes_on


def title_among(texts: Sequence[str]) -> str:
    """The first request, else the first greeting or other remark that does not point at an earlier one, else ""."""
    remarks = (text for text in texts if _is_said(text) and _RESUMING.isdisjoint(_words(text)))
    return headline(next(chain(filter(is_request, texts), remarks), ""))


def headline(request: str) -> str:
    """A request from where it starts to say what it is about: past a pasted image, or the line that opens a plan."""
    opening = r"(?:\[Image[^\]]{0,200}\]\s*)*(?:Implement the following plan:\s*(?:#+ *)?(?:Plan: *)?)?"
    return re.sub(rf"\A{opening}", "", request) or request


def _is_said(prompt: str) -> bool:
    """Whether the user said it to the model: it is no text of the agent's, and no command about the session."""
    command = re.match(r"/([\w-]+)(?:\s|\Z)", prompt)
    return bool(prompt) and not _GENERATED.match(prompt) and not (command and command[1] in _SESSION_COMMANDS)


def _words(prompt: str) -> Iterator[str]:
    return (word[0].lower() for word in re.finditer(r"[^\W_]+", prompt))
