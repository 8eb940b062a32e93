"""The secrets that only a whole recording shows: given in a prompt, or sent in a request and issued by nothing."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from reelier_tui.base.values import Json, Location, leaves
from reelier_tui.safety.secret_names import is_weak, is_word
from reelier_tui.safety.secret_prompts import given_secrets
from reelier_tui.safety.secrets import Redactor, find_secrets, masked_words
from reelier_tui.safety.words import word_set

_TYPED = word_set("text value input keys")


class GivenSecrets:
    """The passwords and keys of some prompts, and the arguments that took the weak ones."""

    def __init__(self, prompts: Iterable[str], arguments: Sequence[Json]) -> None:
        self.names: dict[str, str] = {}
        """By secret, the environment variable to suggest."""
        self.typed: dict[int, dict[Location, str]] = {}
        """By index into `arguments`, the weak secrets that no name gives away."""
        given = [one for prompt in prompts for one in given_secrets(prompt)]
        uses = _uses({one.value for one in given}, arguments) if given else {}
        for value, name, is_certain in given:
            found = uses.get(value, [])
            in_place = any(secret.location == at for n, at in found for secret in find_secrets(arguments[n]))
            # `admin` may be a role as well as the password, but `hunter2` is not.
            is_plain = is_word(value) or value.isdigit() or not (is_certain or len(value) >= 6)
            typed = [(n, at) for n, at in found if not is_plain or str(at[-1]).lower() in _TYPED]
            if not (is_certain or in_place or typed):
                continue
            self.names.setdefault(value, name)
            # Where the user's name is the same word, it is typed first.
            for n, at in () if in_place or not is_weak(value) else typed[-1:] if is_plain else typed:
                self.typed.setdefault(n, {})[at] = value

    def teach(self, redactor: Redactor) -> None:
        for value in self.names:
            redactor.learn(value)

    def masked(self, prose: str) -> str:
        """A prompt or an agent's words with the weak secrets masked. Nothing is sent from there."""
        return masked_words(prose, filter(is_weak, self.names))


def is_issued(value: str, results: Iterable[str]) -> bool:
    """Whether one of these texts holds a value, which may since have been percent-encoded."""
    plain = unquote(value)
    spellings = {value, plain, plain.replace("/", "\\/")}
    return any(spelling in text for text in results for spelling in spellings)


def _uses(values: set[str], arguments: Sequence[Json]) -> dict[str, list[tuple[int, Location]]]:
    uses: dict[str, list[tuple[int, Location]]] = {}
    for n, at, text in _texts(arguments):
        if text in values:
            uses.setdefault(text, []).append((n, at))
    return uses


def _texts(arguments: Sequence[Json]) -> Iterator[tuple[int, Location, str]]:
    for n, args in enumerate(arguments):
        yield from ((n, at, leaf) for at, leaf in leaves(args) if at and isinstance(leaf, str))
