"""Follows a script from its text: which requests it made, and what it printed around them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.transcripts.shell import grammar
from reelier_tui.transcripts.shell.filters import Filtered, through
from reelier_tui.transcripts.shell.grammar import Pipeline, Statement
from reelier_tui.transcripts.shell.model import Command, Program, Request
from reelier_tui.transcripts.shell.programs import program_of
from reelier_tui.transcripts.shell.words import Unknowable, expand, expand_here_document, has_variable

_SETTERS = ("export", "local", "declare", "readonly", "typeset")
_QUIET = ("cd", "sleep", "set", "true", ":", "source", ".", "unset", *_SETTERS)
"""Commands that only prepare, and print nothing."""
_SHELLS = ("bash", "sh", "zsh", "dash")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?=|\[)(.*)", re.DOTALL)


class Sent(NamedTuple):
    """A request that was made, if the script went well."""

    program: Program
    request: Request
    filtered: Filtered
    shown: bool
    """Whether its output reached the agent, and not a file."""
    fallback: str = ""
    """What the script prints if the request fails, as in `|| echo down`."""
    checked: bool = False
    """Whether the program's exit code would have been the script's, had it failed."""

    @property
    def prints(self) -> bool:
        return self.shown and (self.request.prints_body or self.request.prints_head or bool(self.request.trailer))


class Refused(NamedTuple):
    """A request that the text does not give."""

    reason: str


Part = Sent | Refused | str | None
"""A request, text that is printed as it stands, or None for output that cannot be foreseen."""


@dataclass
class Script:
    parts: list[Part] = field(default_factory=list)
    does_more: bool = False
    """Whether it does work besides its requests."""
    secrets: dict[str, str] = field(default_factory=dict)
    """The values that it gives to variables with a secret's name, each with that name."""


def follow(text: str) -> Script:
    follower = _Follower()
    follower.script(text)
    return follower.found


class _Follower:
    def __init__(self) -> None:
        self.found = Script()
        self.assigned: dict[str, str | None] = {}
        self.may_have_ended = False

    def script(self, text: str) -> None:
        pipelines = grammar.parse(text)
        if pipelines is None:
            self.found.parts.append(Refused("it cannot be read as Bash"))
            return
        starts = [n for n, pipeline in enumerate(pipelines) if pipeline.before == ";"]
        for start, end in pairwise([*starts, len(pipelines)]):
            self.chain(pipelines[start:end], is_last=end == len(pipelines))

    def chain(self, chain: list[Pipeline], *, is_last: bool) -> None:
        """Follow pipelines that `&&` and `||` join."""
        # The script's exit code vouches for the whole of its last chain, unless `||` hides a failure.
        vouched = is_last and all(pipeline.before != "||" for pipeline in chain)
        first, sure = len(self.found.parts), not self.may_have_ended
        for pipeline in chain:
            if pipeline.before == "||" and pipeline is chain[-1] and self.fallback(pipeline, first):
                return
            sure = sure and pipeline.before != "||"
            doubt = "" if sure else "whether it ran depends on another command"
            doubt = "it ran in the background" if chain[-1].background else doubt
            is_plain = self.pipeline(pipeline, doubt, vouched=vouched)
            sure = sure and (vouched or is_plain)

    def fallback(self, pipeline: Pipeline, first: int) -> bool:
        """Take a closing `|| true` or `|| echo …`, if that is what the pipeline is."""
        stage, parts = pipeline.stages[0], self.found.parts
        text = "" if stage.words in (["true"], [":"]) else self.echoed(stage)
        if text is None or has_variable(text) or len(pipeline.stages) > 1:
            return False
        parts[first:] = [p._replace(fallback=text.strip()) if isinstance(p, Sent) else p for p in parts[first:]]
        return True

    def pipeline(self, pipeline: Pipeline, doubt: str, *, vouched: bool) -> bool:
        """Follow one pipeline. Returns whether it is a request or a preparation, whose failure would show."""
        stages, parts = pipeline.stages, self.found.parts
        for nested in (nested for stage in stages for nested in stage.nested):
            self.may_have_ended = self.may_have_ended or nested.words[:1] == ["exit"]
            if program_of(_unwrapped(nested.words)):
                parts.append(Refused(f"it is inside {nested.inside}"))
        makers = [(n, program) for n, stage in enumerate(stages) if (program := program_of(_unwrapped(stage.words)))]
        for n, program in makers:
            try:
                if doubt:
                    raise Unknowable(doubt)
                parts += self.requests(program, stages, n, checked=vouched and n == len(stages) - 1)
            except Unknowable as error:
                parts.append(Refused(str(error)))
        return bool(makers) or self.other(stages, sure=not doubt)

    def requests(self, program: Program, stages: list[Statement], n: int, *, checked: bool) -> list[Sent]:
        stage = stages[n]
        words, environment = _unwrapped(stage.words), dict(self.assigned)
        for assignment in (*stage.assignments, *stage.words[: -len(words)]):
            environment |= self.assignment(assignment)
        args = [expand(word, self.assigned) for word in words[len(program.words) :]]
        requests = program.read(Command(args, self.stdin(stages[: n + 1]), environment))
        later = [[self.loosely(word) for word in after.words] or [""] for after in stages[n + 1 :]]
        shown = not any(map(_is_diverted, stages[n:]))
        sent = [Sent(program, request, through(later, request.jq), shown, checked=checked) for request in requests]
        self.found.does_more |= any(one.filtered.reworked for one in sent)
        return sent

    def other(self, stages: list[Statement], *, sure: bool) -> bool:
        """Follow a pipeline that makes no request itself."""
        stage = stages[0]
        words = _unwrapped(stage.words)
        name = words[0] if words else ""
        for assignment in stage.words[1:] if name in _SETTERS else () if words else stage.assignments:
            self.assigned |= {key: value if sure else None for key, value in self.assignment(assignment).items()}
        read = stage.words[1:] if name in ("read", "unset", "mapfile") or words[:2] == ["printf", "-v"] else []
        self.assigned |= dict.fromkeys([*stage.sets, *read])
        self.may_have_ended = self.may_have_ended or name in ("exit", "return", "exec")
        is_alone = len(stages) == 1 and not stage.compound
        if is_alone and (not words or name in _QUIET):
            return True
        if is_alone and sure and (text := self.echoed(stage)) is not None and not _is_diverted(stage):
            self.found.parts.append(None if has_variable(text) else text)
            return True
        if is_alone and sure and name in _SHELLS and len(words) == 3 and re.fullmatch(r"-[le]*c", words[1]):
            is_bare = not (stage.redirections or stage.assignments or self.assigned)
            if is_bare and not has_variable(inner := self.loosely(words[2])):
                self.script(inner)
                return False
        self.found.does_more = True
        if not _is_diverted(stages[-1]):
            self.found.parts.append(None)
        return False

    def assignment(self, source: str) -> dict[str, str | None]:
        if not (found := _ASSIGNMENT.fullmatch(source)):
            return {}
        try:
            is_plain = found[2] == "=" and not found[3].startswith(("(", "~"))
            value = expand(found[3], self.assigned, splits=False) if is_plain else None
        except Unknowable:
            value = None
        if value and not has_variable(value) and naming(found[1]) in (Naming.TOKEN, Naming.PASSWORD):
            self.found.secrets[value] = found[1]
        return {found[1]: value}

    def stdin(self, stages: list[Statement]) -> str | None:
        """What the last of these stages reads, if the text gives it."""
        for operator, target in reversed(stages[-1].redirections):
            if operator == "<<<":
                return expand(target, self.assigned, splits=False) + "\n"
            if operator.startswith("<<"):
                return expand_here_document(target, self.assigned) if operator == "<<" else target
            if operator in ("<", "0<"):
                return None
        if len(stages) < 2 or _is_diverted(stages[-2]):
            return None
        return self.stdin(stages[:-1]) if stages[-2].words == ["cat"] else self.echoed(stages[-2])

    def echoed(self, stage: Statement) -> str | None:
        """What an `echo` or a `printf` prints, if every shell prints the same."""
        try:
            name, *args = [expand(word, self.assigned) for word in stage.words] or [""]
        except Unknowable:
            return None
        if name == "printf" and len(args) == 2 and args[0] in ("%s", "%s\\n"):
            return args[1] + ("" if args[0] == "%s" else "\n")
        if name == "printf" and len(args) == 1 and not re.search(r"%|\\[^n]", args[0]):
            return args[0].replace("\\n", "\n")
        option = args.pop(0) if args and re.fullmatch(r"-[neE]+", args[0]) else ""
        text = " ".join(args).replace("\\n", "\n") if "e" in option else " ".join(args)
        return text + ("" if "n" in option else "\n") if name == "echo" and "\\" not in text else None

    def loosely(self, word: str) -> str:
        """A word that is no part of a request. One that cannot be known reads as a variable."""
        try:
            return expand(word, self.assigned)
        except Unknowable:
            return "\0_\0"


def _unwrapped(words: list[str]) -> list[str]:
    """A command without what only launches it, such as `timeout 5`, and without its program's folder."""
    at = 0
    while at < len(words):
        if words[at] == "timeout" and re.fullmatch(r"[\d.]+[smh]?", "".join(words[at + 1 : at + 2])):
            at += 2
        elif words[at] in ("command", "env", "time") or (at and _ASSIGNMENT.match(words[at])):
            at += 1
        else:
            return [re.sub(r"^(?:/[\w/.-]*/bin/|/bin/|\\)", "", words[at]), *words[at + 1 :]]
    return words


def _is_diverted(stage: Statement) -> bool:
    return any(
        re.fullmatch(r"[1&]?>[>|&]?", operator) and target not in ("1", "2", "/dev/stdout", "/dev/stderr")
        for operator, target in stage.redirections
    )
