"""Keeps a recording's secrets out of its skill and its evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, leaves, map_strings, value_at
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.analysis.value_index import views
from reelier_tui.safety.secrets import MASK, Redactor, Secret, find_secrets, secret_numbers
from reelier_tui.skill.holes import with_filter
from reelier_tui.skill.language.plain_holes import HOLE
from reelier_tui.skill.paths import path_text
from reelier_tui.transcripts.recording import Call, Kind, Recording


class TokenBind(NamedTuple):
    step: int
    name: str
    path: str


class SecretHider:
    """Masks secrets in the evidence, and replaces them in arguments with `env` holes or binds."""

    def __init__(
        self, recording: Recording, steps: Sequence[Call], known: Mapping[str, str], spelling: Spelling
    ) -> None:
        self._redactor = Redactor(known.values())
        self._known = {_variable(name): value for name, value in known.items()}
        self._spelling, self._steps = spelling, steps
        self._names = {value: name for name, value in self._known.items()}
        self._issued: dict[str, tuple[int, str, str]] = {}
        self._searched = 0
        self._stored_redacted = recording.agent == "trace"
        self.variables: dict[str, None] = {}
        """The environment variables that the skill reads, in order."""
        self.binds: dict[TokenBind, None] = {}
        """The binds that fetch a secret from the step that issued it, in order."""
        self._redactor.learn_from([[task.prompt, task.closing] for task in recording.tasks])
        for call in recording.calls:
            self._redactor.learn_from([call.args, call.said])
            for secret in secret_numbers(call.args):
                self._redactor.learn(str(value_at(call.args, secret.location)))
        for call in steps:
            result = call.result
            self._redactor.learn_from([result.body, result.structured, dict(result.headers), result.attached])

    def text(self, text: str) -> str:
        return self._redactor.text(text)

    def call(self, call: Call) -> Call:
        args, result = self._masked_keys(self._redactor.value(call.args)), self._redactor.result(call.result)
        return replace(call, args=args, result=result, said=self.text(call.said))

    def arguments(self, n: int) -> dict[str, Json]:
        """Step `n`'s arguments as a skill writes them: a hole for each secret, and anything like a hole escaped."""
        args = self._steps[n - 1].args
        spans: dict[Location, list[tuple[int, int, str]]] = {}
        for location, start, end, name in find_secrets(args, self._known):
            spans.setdefault(location, []).append((start, end, name))

        if self._stored_redacted:
            for location, start, end, name in _masked(args):
                spans.setdefault(location, []).append((start, end, name))

        numbers = {secret.location: secret.name for secret in secret_numbers(args)}

        def written(value: Json, at: Location) -> Json:
            if at in numbers:
                return with_filter(self._hole(n, str(value), numbers[at]), "json")
            if isinstance(value, dict):
                return {self.text(key): written(item, (*at, key)) for key, item in value.items()}
            if isinstance(value, list):
                return [written(item, (*at, index)) for index, item in enumerate(value)]
            return self._with_holes(n, value, spans.get(at, []), at) if isinstance(value, str) else value

        found: dict[str, Json] = written(args, ())
        return found

    def _with_holes(self, n: int, text: str, spans: list[tuple[int, int, str]], at: Location) -> str:
        edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            spans = [
                *spans,
                *((start + a, start + b, snake(str(at[-1])).upper()) for a, b in self._learned_in(text[start:end])),
            ]
        risky = bool(HOLE.search(text) or spans)
        call, pieces, done = self._steps[n - 1], [], 0
        for start, end, name in [*sorted(spans), (len(text), len(text), "")]:
            pieces.append(self._spelling.escape(text[done:start]) if risky else text[done:start])
            if start < end:
                hole = self._hole(n, text[start:end], name or "SECRET")
                pieces.append(placed(hole, call.args, at, start, end, http=call.kind is Kind.HTTP))
            done = end
        return "".join(pieces)

    def _learned_in(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of secrets that are known only from another place in the recording."""
        hidden = self.text(text)
        if hidden == text or MASK in text:
            return
        first, *rest = hidden.split(MASK)
        at = len(first)
        for index, piece in enumerate(rest, 1):
            end = len(text) - len(piece) if index == len(rest) else text.find(piece, at + 1)
            yield at, max(end, at)
            at = end + len(piece)

    def _hole(self, n: int, secret: str, name: str) -> str:
        if secret == MASK:
            self.variables[name] = None
            return self._spelling.hole(f"env.{name}")
        if secret not in self._names and (issued := self._issuer(n, secret)):
            # A token that a login step gave is fetched again, since today's will have expired.
            step, path, key = issued
            clash = any(bind.name == key and bind != (step, key, path) for bind in self.binds)
            variable = f"{key}_{step}" if clash else key
            self.binds[TokenBind(step, variable, path)] = None
            return self._spelling.hole(variable)
        if secret not in self._names:
            taken = set(self._names.values())
            self._names[secret] = next(
                new for new in (name, *(f"{name}_{k}" for k in range(2, len(taken) + 3))) if new not in taken
            )
        self.variables[self._names[secret]] = None
        return self._spelling.hole(f"env.{self._names[secret]}")

    def _issuer(self, n: int, secret: str) -> tuple[int, str, str] | None:
        """The step before `n` whose result holds the secret, with the path to it and a name for it."""
        for step, call in enumerate(self._steps[self._searched : n - 1], self._searched + 1):
            for root, value, _ in views(call.result):
                for at, leaf in leaves(value):
                    if at and isinstance(leaf, str) and len(leaf) >= 6 and all(isinstance(part, str) for part in at):
                        self._issued.setdefault(leaf, (step, path_text(root, at), snake(str(at[-1])) or "token"))
        self._searched = max(self._searched, n - 1)
        return self._issued.get(secret)

    def _masked_keys(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.text(key): self._masked_keys(item) for key, item in value.items()}
        return list(map(self._masked_keys, value)) if isinstance(value, list) else value


def _masked(args: Json) -> Iterator[Secret]:
    """The secrets that Reelier's own recorder masked. Each is named by trying a made-up secret in the mask's place."""
    stood_in = find_secrets(map_strings(args, lambda text: text.replace(MASK, "Zx9Qw7Er5T")))
    names = {(secret.location, secret.start): secret.name for secret in stood_in}
    for at, leaf in leaves(args):
        for found in re.finditer(re.escape(MASK), leaf) if isinstance(leaf, str) else ():
            yield Secret(at, *found.span(), names.get((at, found.start())) or snake(key_of(at)).upper())


def _variable(name: str) -> str:
    """The name as an environment variable: `X_API_KEY` for the header `X-Api-Key`."""
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else snake(name).upper() or "SECRET"
