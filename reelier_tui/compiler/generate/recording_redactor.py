"""A redactor that knows all the secrets of one recording."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from reelier_tui.base.values import Json, Location, dump_json, leaves, value_at
from reelier_tui.compiler.extractors.snapshots import Snapshot
from reelier_tui.safety.recorded_secrets import GivenSecrets, is_issued
from reelier_tui.safety.secret_cookies import is_secret_cookie, names_credential
from reelier_tui.safety.secret_names import (
    MASK,
    Naming,
    is_password_field,
    is_placeholder,
    is_weak,
    looks_random,
    naming,
)
from reelier_tui.safety.secret_requests import request_keys
from reelier_tui.safety.secrets import Redactor, find_secrets, masked_words, secret_numbers, variable_for
from reelier_tui.transcripts.offered_values import offered_by
from reelier_tui.transcripts.recording import Call, Kind, Recording
from reelier_tui.transcripts.request_fields import sent_fields


class RecordingRedactor(Redactor):
    def __init__(self, recording: Recording, steps: Sequence[Call], known: Iterable[str]) -> None:
        """`steps` are the calls that are replayed, whose results can issue a value."""
        super().__init__(known)
        calls = [call for call in recording.calls if call.kind in (Kind.MCP, Kind.HTTP)]
        self.given = GivenSecrets((task.prompt for task in recording.tasks), [call.args for call in calls])
        self.typed = {calls[n].id: typed for n, typed in self.given.typed.items()}
        """By call, the arguments that are a password though no name says so."""
        for call, at, password in _typed_by_reference(calls):
            self.typed.setdefault(call.id, {})[at] = password
        self.suggested = {**dict(_keys_from_outside(calls, steps)), **self.given.names}
        self.suggested |= {value: name for call in recording.calls for value, name in call.secrets.items()}
        self.suggested |= dict(_passwords_in_parts(calls))
        self.suggested |= {value: "PASSWORD" for typed in self.typed.values() for value in typed.values()}
        """By secret, the environment variable to suggest."""
        self._learn_recording(recording, steps)
        sent = (value_at(call.args, at)[a:b] for call in steps for at, a, b, _ in find_secrets(call.args))
        numbers = (str(value_at(call.args, one.location)) for call in steps for one in secret_numbers(call.args))
        self._weak_in_use = {value for value in (*sent, *numbers, *self.suggested) if len(value) > 2 and is_weak(value)}

    def _learn_recording(self, recording: Recording, steps: Sequence[Call]) -> None:
        for value in self.suggested:
            self.learn(value)
        self.learn_from([[task.prompt, task.closing] for task in recording.tasks])
        for call in recording.calls:
            for name, value in (*call.cookies.items(), *call.result.cookies.items()):
                if is_secret_cookie(name, value):
                    self.learn(value)
                    self.learn(unquote(value))
            self.learn_from([call.args, call.said])
            for secret in secret_numbers(call.args):
                self.learn(str(value_at(call.args, secret.location)))
        fields = (sent for call in steps if call.kind is Kind.HTTP for sent in sent_fields(call.args))
        used_as_tokens = {sent.value for sent in fields if names_credential(sent.name)}
        for call in steps:
            result = call.result
            self.learn_from_result(result)
            for offered in offered_by(call):
                if (offered.is_token or offered.value in used_as_tokens) and looks_random(offered.value):
                    self.learn(offered.value)
            if printed := result.printed:
                # `jq -r .access_token` prints a secret without the name that tells it.
                self.learn_from([printed.program, [{printed.field: output} for output in printed.outputs or ()]])

    def prose(self, text: str) -> str:
        """A prompt or an agent's words. These can give a weak password away in any wording, so each use is masked."""
        return masked_words(self.text(text), self._weak_in_use)

    def call_arguments(self, call: Call, *, first: int | None = None) -> Json:
        """A call's arguments for showing, or only the `first` so many."""
        typed = {at: [value] for at, value in self.typed.get(call.id, {}).items()}
        return self.arguments(dict(list(call.args.items())[:first]), typed)

    def call(self, call: Call) -> Call:
        args, result = self._masked_keys(self.call_arguments(call)), self.result(call.result)
        jq = call.jq and call.jq._replace(program=self.text(call.jq.program))
        result = replace(result, route=call.result.route, cookies=dict.fromkeys(call.result.cookies, MASK))
        if result == call.result and not (result.cookies or call.result.blocks or call.result.media):
            # Its body may have been parsed already.
            result = call.result
        return replace(call, args=args, result=result, said=self.prose(call.said), jq=jq, cookies={})

    def _masked_keys(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.value(key): self._masked_keys(item) for key, item in value.items()}
        return list(map(self._masked_keys, value)) if isinstance(value, list) else value


def _typed_by_reference(calls: Sequence[Call]) -> Iterator[tuple[Call, Location, str]]:
    """What was typed into an element that a call names only by reference, and a snapshot shows as a password field."""
    fields: set[str] = set()
    for call in calls:
        for at, leaf in leaves(call.args) if fields else ():
            if leaf in fields and at[-1] in ("ref", "uid", "target"):
                holder = value_at(call.args, at[:-1])
                for key in ("text", "value"):
                    if isinstance(typed := holder.get(key), str) and not is_placeholder(typed):
                        yield call, (*at[:-1], key), typed
        if "textbox" in (page := call.result.body or "") and (fields or re.search("(?i)pass|pin|secret|key", page)):
            for ref, element in Snapshot(page).elements.items():
                is_field = element.role == "textbox" and is_password_field(element.name)
                (fields.add if is_field else fields.discard)(ref)


def _passwords_in_parts(calls: Sequence[Call]) -> Iterator[tuple[str, str]]:
    """The passwords in multipart forms, where a field's name is not next to its value, each with a variable's name."""
    for call in calls:
        if call.kind is Kind.HTTP and isinstance(body := call.args.get("body"), str) and body.startswith("--"):
            for sent in sent_fields({"body": body}):
                if naming(sent.name) is Naming.PASSWORD and sent.value and not is_placeholder(sent.value):
                    yield sent.value, variable_for(sent.name)


def _keys_from_outside(calls: Sequence[Call], steps: Sequence[Call]) -> Iterator[tuple[str, str]]:
    """The random keys in headers and queries that no earlier step's result gave, each with a variable's name."""
    replayed, seen = {step.id for step in steps}, set()
    results: list[str] = []
    for call in calls:
        for at, (start, end, name) in request_keys(call.args):
            if (value := value_at(call.args, at)[start:end]) not in seen and not is_issued(value, results):
                yield value, variable_for(name)
            seen.add(value)
        if call.id in replayed:
            result = call.result
            results += [result.body or "", *result.headers.values(), *map(unquote, result.cookies.values())]
            results += [dump_json(part) for part in (result.structured, result.attached) if part]
            results += [result.excerpt] if result.printed else []
