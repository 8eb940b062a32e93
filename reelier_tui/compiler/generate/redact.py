"""Keeps a recording's secrets out of its skill and its evidence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from reelier_tui.base.values import Json, Location, leaves, map_strings
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.generate.cookies import COOKIE_HEADER
from reelier_tui.compiler.generate.issued import Issuers, TokenBind
from reelier_tui.compiler.generate.recording_redactor import RecordingRedactor
from reelier_tui.safety.secret_cookies import cookie_pairs, is_secret_cookie
from reelier_tui.safety.secrets import MASK, Secret, find_secrets, secret_numbers
from reelier_tui.skill.holes import with_filter
from reelier_tui.skill.language.plain_holes import HOLE
from reelier_tui.transcripts.recording import Call, Kind, Recording
from reelier_tui.transcripts.request_fields import is_form, sent_fields


class SecretHider(RecordingRedactor):
    """Masks secrets in the evidence, and replaces them in arguments with `env` holes or binds."""

    def __init__(
        self, recording: Recording, steps: Sequence[Call], known: Mapping[str, str], spelling: Spelling
    ) -> None:
        super().__init__(recording, steps, known.values())
        self._known = {_variable(name): value for name, value in known.items()}
        self._spelling, self._steps = spelling, steps
        self._names = {value: name for name, value in self._known.items()}
        self._issuers = Issuers(steps)
        self._stored_redacted = recording.agent == "trace"
        self.variables: dict[str, None] = {}
        """The environment variables that the skill reads, in order."""
        self.binds: dict[TokenBind, None] = {}
        """The binds that fetch a secret from the step that issued it, in order."""
        self.plain_cookies: set[int] = set()
        """The steps whose Cookie header holds only settings."""

    def step_arguments(self, n: int) -> dict[str, Json]:
        """Step `n`'s arguments as a skill writes them: a hole for each secret, and anything like a hole escaped."""
        call = self._steps[n - 1]
        args, sent_back = call.args, self._sent_back(n)
        spans: dict[Location, list[tuple[int, int, str]]] = {}
        for location, start, end, name in find_secrets(args, self._known):
            spans.setdefault(location, []).append((start, end, name))

        for location, password in self.typed.get(self._steps[n - 1].id, {}).items():
            spans[location] = [(0, len(password), "PASSWORD")]

        if self._stored_redacted:
            for location, start, end, name in _masked(args):
                spans.setdefault(location, []).append((start, end, name))

        numbers = {secret.location: secret.name for secret in secret_numbers(args)}

        def written(value: Json, at: Location) -> Json:
            if at in numbers:
                return with_filter(self._hole(n, str(value), numbers[at]), "json")
            if isinstance(value, dict):
                return {self.value(key): written(item, (*at, key)) for key, item in value.items()}
            if isinstance(value, list):
                return [written(item, (*at, index)) for index, item in enumerate(value)]
            if at == COOKIE_HEADER and call.cookies:
                return self._cookie_header(n, value)
            if not isinstance(value, str):
                return value
            return self._with_holes(n, value, spans.get(at, []), at, sent_back.get(at, {}))

        found: dict[str, Json] = written(args, ())
        return found

    def _sent_back(self, n: int) -> dict[Location, dict[tuple[int, int], TokenBind]]:
        """By argument and span, the binds of the fields that an earlier response gave by name."""
        call = self._steps[n - 1]
        found: dict[Location, dict[tuple[int, int], TokenBind]] = {}
        for sent in sent_fields(call.args):
            is_own = sent.value in self._names or sent.value in self.given.names
            if not is_own and (bind := self._issuers.of_field(n, sent)):
                found.setdefault(sent.location, {})[sent.start, sent.end] = bind
        return found

    def call(self, call: Call) -> Call:
        """The call for the evidence, with a browser's cookies masked one by one, as its step has them."""
        shown = super().call(call)
        if not (call.cookies and (header := call.args.get("headers", {}).get("cookie"))):
            return shown
        pairs = (f"{name}={MASK if self._is_secret(name, value) else value}" for name, value in cookie_pairs(header))
        return replace(shown, args={**shown.args, "headers": {**shown.args["headers"], "cookie": "; ".join(pairs)}})

    def _is_secret(self, cookie: str, value: str) -> bool:
        return is_secret_cookie(cookie, value) or self.value(value) != value

    def _cookie_header(self, n: int, header: str) -> str:
        """A browser's cookies from before the recording. Each is given by itself, so none displaces the jar's."""
        pairs = cookie_pairs(header)
        secret = [pair for pair in pairs if self._is_secret(*pair)]
        if not secret:
            self.plain_cookies.add(n)
        holes = {name: self._hole(n, value, snake(f"cookie {name}").upper()) for name, value in secret}
        return "; ".join(f"{name}={holes.get(name) or self._spelling.escape(value)}" for name, value in pairs)

    def _with_holes(
        self,
        n: int,
        text: str,
        spans: list[tuple[int, int, str]],
        at: Location,
        binds: dict[tuple[int, int], TokenBind],
    ) -> str:
        spans = sorted(
            [*(part for span in spans for part in _outside(span, binds, text)), *((*one, "") for one in binds)]
        )
        edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            spans = [
                *spans,
                *((start + a, start + b, snake(str(at[-1])).upper()) for a, b in self._learned_in(text[start:end])),
            ]
        if spans and not binds and spans[0][:2] != (0, len(text)) and (bind := self._issuers.of_value(n, text)):
            # A signed link, say, is taken whole: the rest of it changes with its signature.
            return self._bound(bind)
        risky = bool(HOLE.search(text) or spans or self._steps[n - 1].holes)
        call, pieces, done = self._steps[n - 1], [], 0
        for start, end, name in [*sorted(spans), (len(text), len(text), "")]:
            pieces.append(self._escaped(text[done:start], call.holes) if risky else text[done:start])
            if start < end:
                secret = text[start:end]
                name = self.suggested.get(secret) or name or "SECRET"
                bind = binds.get((start, end))
                hole = self._bound(bind) if bind else self._hole(n, _decoded(secret, call, at), name)
                pieces.append(placed(hole, call.args, at, start, end, http=call.kind is Kind.HTTP))
            done = end
        return "".join(pieces)

    def _escaped(self, text: str, holes: Sequence[str]) -> str:
        """The text with all that looks like a hole escaped, but for the holes of a shell's variables."""
        pieces = re.split(f"({'|'.join(map(re.escape, holes))})", text) if holes else [text]
        self.variables |= dict.fromkeys(re.split(r"[.|}]", hole)[1] for hole in pieces[1::2])
        return "".join(
            self._spelling.hole(piece[2:-2]) if n % 2 else self._spelling.escape(piece)
            for n, piece in enumerate(pieces)
        )

    def _learned_in(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of secrets that are known only from another place in the recording."""
        hidden = self.value(text, nulls=False)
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
        is_own = secret in self._names or secret in self.given.names
        if not is_own and (bind := self._issuers.of_secret(n, secret, name)):
            # A token that a login step gave is fetched again, since today's will have expired.
            return self._bound(bind)
        if secret not in self._names:
            taken = set(self._names.values())
            self._names[secret] = next(
                new for new in (name, *(f"{name}_{k}" for k in range(2, len(taken) + 3))) if new not in taken
            )
        self.variables[self._names[secret]] = None
        return self._spelling.hole(f"env.{self._names[secret]}")

    def _bound(self, bind: TokenBind) -> str:
        names = (bind.name, *(f"{bind.name}_{k}" for k in range(bind.step, bind.step + len(self.binds) + 1)))
        taken = {other.name for other in self.binds if (other.step, other.path) != (bind.step, bind.path)}
        bind = bind._replace(name=next(name for name in names if name not in taken))
        self.binds[bind] = None
        return self._spelling.hole(bind.name)


def _outside(span: tuple[int, int, str], taken: Iterable[tuple[int, int]], text: str) -> Iterator[tuple[int, int, str]]:
    """What is left of a secret's span beside those that are taken."""
    start, end, name = span
    for first, last in sorted(taken):
        if first < end and start < last:
            if text[start:first].strip() and first > start:
                yield start, first, name
            start = last
    if start < end:
        yield start, end, name


def _decoded(secret: str, call: Call, at: Location) -> str:
    """A secret as it was before a URL or a form encoded it."""
    is_encoded = call.kind is Kind.HTTP and (at == ("url",) or (at == ("body",) and is_form(call.args)))
    return unquote(secret) if is_encoded else secret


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
